"""The real libraries as backends of `verify`, and their calls in a running job as captures.

The adapter of an exchange library imports it, or takes a module with the same names, such as its
stand-in. Those of Megatron-Core, torchtitan and transformers take only the real one, and do not record.
"""

from tokenyard.adapters._deep_ep import DeepEP, DeepEPV2
from tokenyard.adapters._deep_gemm import DeepGEMM
from tokenyard.adapters._flashinfer import FlashInfer
from tokenyard.adapters._megatron import (
    MegatronAllGather,
    MegatronAllToAll,
    MegatronRouter,
)
from tokenyard.adapters._mindspeed import MindSpeed
from tokenyard.adapters._mscclpp import MSCCLPP
from tokenyard.adapters._token_switch import TokenSwitch
from tokenyard.adapters._torchtitan import TorchTitan
from tokenyard.adapters._transformers import Transformers

__all__ = [
    "MSCCLPP",
    "DeepEP",
    "DeepEPV2",
    "DeepGEMM",
    "FlashInfer",
    "MegatronAllGather",
    "MegatronAllToAll",
    "MegatronRouter",
    "MindSpeed",
    "TokenSwitch",
    "TorchTitan",
    "Transformers",
]
