"""Stand-ins for six libraries, on CPU tensors over `torch.distributed`, with the reference's bits.

They are the modules `token_switch`, `flashinfer`, `deep_gemm`, `mindspeed`, `mscclpp` and `deep_ep`.
"""

from tokenyard.compat._cost import Cost, timed
from tokenyard.compat._settings import settings

__all__ = ["Cost", "settings", "timed"]
