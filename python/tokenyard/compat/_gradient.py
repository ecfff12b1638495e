"""Two closures as a step of `torch.autograd`."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

Backward = Callable[..., Sequence[torch.Tensor | None]]


class _Step(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        forward: Callable[[], Any],
        backward: Backward,
        rereads: bool,
        *inputs: torch.Tensor,
    ) -> Any:
        ctx.way_back = backward
        ctx.save_for_backward(*(inputs if rereads else ()))
        return forward()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(
        ctx: Any, *gradients: torch.Tensor | None
    ) -> tuple[torch.Tensor | None, ...]:
        # Fails if one of them has since been changed in place.
        _ = ctx.saved_tensors
        given = (own.contiguous() for own in gradients if own is not None)
        return None, None, None, *ctx.way_back(*given)


def differentiable(
    forward: Callable[[], Any],
    backward: Backward,
    *inputs: torch.Tensor,
    rereads: bool = False,
) -> Any:
    """`backward` takes the outputs' gradients to one for each input. `rereads` says that it
    looks at the inputs' values."""
    return _Step.apply(forward, backward, rereads, *inputs)  # type: ignore[no-untyped-call]
