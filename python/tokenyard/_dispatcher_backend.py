"""A `Dispatcher` as a backend of the contract `dispatcher`."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from tokenyard._backend import Call, Declined
from tokenyard._own_backend import OwnBackend
from tokenyard._own_code import Dispatcher
from tokenyard._result import Fields


@dataclass
class _Trip:
    x: torch.Tensor
    weights: torch.Tensor
    rows: torch.Tensor
    real: torch.Tensor
    """The rows that are no padding."""
    handle: Any
    y: Any = None
    grad_rows: torch.Tensor | None = None
    grad_results: torch.Tensor | None = None

    def padded(self, values: torch.Tensor, filler: float) -> torch.Tensor:
        whole = values.new_full(self.rows.shape, filler)
        whole[self.real] = values[: len(self.real)]
        return whole


class _Experts(torch.autograd.Function):
    """Gives the case's values both ways, so that each half of the exchange is judged alone."""

    @staticmethod
    def forward(ctx: Any, _: torch.Tensor, given: torch.Tensor, trip: _Trip) -> Any:
        ctx.trip = trip
        return given.clone()

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> Any:
        ctx.trip.grad_results = gradient[ctx.trip.real]
        return ctx.trip.grad_rows, None, None


def _strided(values: torch.Tensor) -> torch.Tensor:
    """Every other column of a wider tensor, which starts at an odd element."""
    wide = values.new_ones(len(values), 2 * values.shape[1] + 3)
    wide[:, 1:-2:2] = values
    return wide[:, 1:-2:2]


def _put(output: torch.Tensor, values: torch.Tensor) -> None:
    output[: len(values)] = values.detach()[: len(output)]


class DispatcherBackend(OwnBackend[Dispatcher]):
    def __init__(self, first: Dispatcher, make: Callable[[], Dispatcher]) -> None:
        super().__init__(first, make)
        names = ("wire", "wire_block", "accumulator", "output", "placement")
        self.stated_params = {name: getattr(first, name) for name in names}
        self._trips: dict[int, _Trip] = {}

    def close(self) -> None:
        self._trips.clear()

    def call(self, call: Call) -> Any:
        try:
            with torch.set_grad_enabled(self.params.gradients):
                return super().call(call)
        except (RuntimeError, ValueError, AssertionError) as error:
            if not self.params.strided:
                raise
            raise Declined(
                f"it refuses tensors that are not contiguous ({str(error)[:80]})"
            ) from None

    def dispatch(self, call: Call) -> Any:
        given = call.inputs.x, call.inputs.ids, call.inputs.weights
        x, ids, weights = map(_strided, given) if self.params.strided else given
        if self.params.gradients:
            self.require_gradients(lambda: self._gradient_crosses(x))
            x, weights = x.requires_grad_(), weights.requires_grad_()
        rows, experts, handle = self.own.dispatch(x, ids, weights)
        experts = torch.as_tensor(experts, device=x.device)
        if experts.dim() != 1 or rows.shape != (len(experts), x.shape[1]):
            raise TypeError(
                f"dispatch must return rows [n, {x.shape[1]}] and their experts [n],"
                f" not {list(rows.shape)} and {list(experts.shape)}"
            )
        is_quantized = self.own.wire != "none"
        if rows.dtype not in (x.dtype, torch.float32 if is_quantized else None):
            return {"rows": rows.new_empty(call.outputs.rows.shape)}
        real = (experts >= 0).nonzero()[:, 0]
        self._trips[call.handle] = _Trip(x, weights, rows, real, handle)
        _put(call.outputs.experts.fill_(-1), experts[real])
        _put(call.outputs.rows, rows[real])
        return None

    def combine(self, call: Call) -> Any:
        trip = self._trips[call.handle]
        results = trip.padded(call.inputs.results, torch.nan)
        if self.params.gradients:
            results = _Experts.apply(trip.rows, results, trip)  # type: ignore[no-untyped-call]
        results = _strided(results) if self.params.strided else results
        trip.y = self.own.combine(results, trip.handle)
        if trip.y is None:
            raise TypeError("combine must return the sums")
        return {"y": trip.y}

    def backward(self, call: Call) -> Any:
        trip = self._trips.pop(call.handle)
        trip.grad_rows = trip.padded(call.inputs.grad_rows, 0)
        if trip.y.requires_grad:
            trip.y.backward(call.inputs.grad_y.clone())
        for name, gradient in (
            ("grad_x", trip.x.grad),
            ("grad_weights", trip.weights.grad),
            ("grad_results", trip.grad_results),
        ):
            call.outputs[name].zero_()
            if gradient is not None:
                _put(call.outputs[name], gradient)

    def _gradient_crosses(self, like: torch.Tensor) -> bool:
        """Sends every token to the next rank, as one that stays needs no collective."""
        params: Fields = self.params
        theirs = self.own.expert_rank == (self.own.rank + 1) % params.ranks
        if int(theirs.sum()) < params.top_k:
            theirs = torch.ones_like(theirs)
        ids = theirs.nonzero()[: params.top_k, 0].repeat(params.max_tokens, 1)
        x = like.new_ones(params.max_tokens, params.hidden, requires_grad=True)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                rows, _, handle = self.own.dispatch(
                    x, ids, torch.ones_like(ids).float()
                )
                self.own.combine(rows.to(x.dtype) * 1, handle).sum().backward()
        except (RuntimeError, TypeError):
            return False
        return x.grad is not None and bool(x.grad.any())
