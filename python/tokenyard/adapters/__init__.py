"""The real libraries as backends of `verify`, and their calls in a running job as captures.

Each adapter imports its library, or takes a module with the same names, such as its stand-in.
"""

from tokenyard.adapters._deep_ep import DeepEP, DeepEPV2
from tokenyard.adapters._deep_gemm import DeepGEMM
from tokenyard.adapters._flashinfer import FlashInfer
from tokenyard.adapters._mindspeed import MindSpeed
from tokenyard.adapters._mscclpp import MSCCLPP
from tokenyard.adapters._token_switch import TokenSwitch

__all__ = [
    "MSCCLPP",
    "DeepEP",
    "DeepEPV2",
    "DeepGEMM",
    "FlashInfer",
    "MindSpeed",
    "TokenSwitch",
]
