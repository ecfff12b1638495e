"""What needs PyTorch: the reference as a layer, and a recorder of real routers' logits."""

from tokenyard.torch._moe import MoE
from tokenyard.torch._record import record_logits

__all__ = ["MoE", "record_logits"]
