"""The reference's operations as one `torch.autograd.Function`."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from tokenyard import _core
from tokenyard._arrays import Raw, raw, wrap


class Reference(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        operation: Callable[[Sequence[Raw]], _core.Evaluated],
        *inputs: torch.Tensor,
    ) -> tuple[torch.Tensor, ...]:
        # The backward pass reads these bytes again.
        ctx.raws = [raw(own) for own in inputs]
        ctx.save_for_backward(*(own for own in inputs if isinstance(own, torch.Tensor)))
        ctx.evaluated = operation(ctx.raws)
        values = tuple(wrap(own, as_torch=True) for own in ctx.evaluated.take_values())
        ctx.mark_non_differentiable(
            *(own for own in values if not own.is_floating_point())
        )
        ctx.has_gradient = [own.is_floating_point() for own in values]
        return values

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        # Fails if an input has since been changed in place.
        _ = ctx.saved_tensors
        raws = [
            raw(own)
            for own, has in zip(gradients, ctx.has_gradient, strict=True)
            if has
        ]
        found = zip(ctx.evaluated.backward(raws), ctx.needs_input_grad[1:], strict=True)
        return None, *(
            wrap(own, as_torch=True) if needs else None for own, needs in found
        )
