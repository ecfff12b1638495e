"""The MoE blocks of Hugging Face's transformers."""

from collections.abc import Callable
from typing import Any

from tokenyard._errors import InputError
from tokenyard._own_code import Layer
from tokenyard._result import Fields
from tokenyard.adapters._adapter import Installed


class Transformers(Installed, Layer):
    """The block of the model that `like` names. Each rank runs all of it, on its own tokens."""

    _package = _distribution = "transformers"
    unsupported = ("no_tokens",)
    experts_implementation = "eager"

    def build(self, weights: Fields) -> Callable[[Any], Any]:
        import torch

        from tokenyard.torch._blocks import read_block
        from tokenyard.torch._templates import block_like

        if self.like is None:
            raise InputError("derive a class from Transformers, and set its `like`")

        class Batched(torch.nn.Module):
            def __init__(self, block: Any) -> None:
                super().__init__()
                self.block = block

            def forward(self, x: Any) -> Any:
                # In training, some add noise to the tokens or the logits.
                y = self.block.eval()(x[None])
                return (y[0] if isinstance(y, tuple) else y).reshape(x.shape)

        block = block_like(self.like, self.params, self.experts_implementation)
        read_block(block.to(weights.up.device, weights.up.dtype)).load(weights)
        return Batched(block)
