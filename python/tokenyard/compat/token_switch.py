"""Stands in for `torch.distributed._token_switch` of PyTorch 2.16, over NCCL EP 0.2."""

import abc
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as dist

from tokenyard.compat._cost import Exchange, pairs_in_row
from tokenyard.compat._gradient import differentiable
from tokenyard.compat._group import Group, require, require_tensor
from tokenyard.compat._settings import domain_size, poison

__all__ = ["Routing", "TokenSwitch", "TokenSwitchNCCL"]

_Received = tuple[torch.Tensor, torch.Tensor | None, torch.Tensor | None]
_LAYOUTS = ["flat", "expert_major"]


@dataclass(frozen=True, slots=True)
class Routing:
    handle: object
    topk_idx: torch.Tensor
    layout: str = "flat"


class TokenSwitch(abc.ABC):
    """A subclass moves rows into buffers that it is given, and gets autograd from here."""

    @property
    @abc.abstractmethod
    def max_recv_tokens_per_rank(self) -> int: ...

    @property
    def max_expert_major_slots_per_rank(self) -> int:
        return self.max_recv_tokens_per_rank

    @abc.abstractmethod
    def create_routing(
        self,
        topk_idx: torch.Tensor,
        per_expert_token_counts: torch.Tensor | None = None,
        *,
        layout: str,
    ) -> Routing:
        """Collective. The counts, if given, are filled with the tokens of each local expert."""

    @abc.abstractmethod
    def _alloc_dispatch_outputs(
        self,
        routing: Routing,
        tokens: torch.Tensor,
        topk_weights: torch.Tensor,
        max_recv_tokens: int,
        H: int,
        K: int,
    ) -> _Received: ...

    @abc.abstractmethod
    def _dispatch(
        self,
        routing: Routing,
        tokens: torch.Tensor,
        topk_weights: torch.Tensor,
        out_tokens: torch.Tensor,
        out_topk_weights: torch.Tensor | None,
        out_topk_idx: torch.Tensor | None,
    ) -> None: ...

    @abc.abstractmethod
    def _combine(
        self, routing: Routing, expert_tokens: torch.Tensor, out_tokens: torch.Tensor
    ) -> None: ...

    @abc.abstractmethod
    def _combine_backward(
        self,
        routing: Routing,
        grad_tokens: torch.Tensor,
        out_expert_grads: torch.Tensor,
    ) -> None: ...

    @abc.abstractmethod
    def _dispatch_backward(
        self,
        routing: Routing,
        grad_recv_tokens: torch.Tensor,
        grad_recv_topk_weights: torch.Tensor,
        out_token_grads: torch.Tensor,
        out_topk_weight_grads: torch.Tensor,
    ) -> None: ...

    def dispatch(
        self,
        routing: Routing,
        tokens: torch.Tensor,
        topk_weights: torch.Tensor,
        max_recv_tokens: int | None = None,
        *,
        out: _Received | None = None,
    ) -> _Received:
        """The received rows, weights and, in the flat layout, local ids. **Spare rows may hold
        anything.** Without `out` both the tokens and the weights get a gradient."""
        if out is not None:
            self._dispatch(routing, tokens, topk_weights, *out)
            return out
        if max_recv_tokens is None:
            raise ValueError("max_recv_tokens is required when out= is not provided")
        (count, hidden), top_k = tokens.shape, topk_weights.shape[1]

        def forward() -> _Received:
            made = self._alloc_dispatch_outputs(
                routing, tokens, topk_weights, max_recv_tokens, hidden, top_k
            )
            self._dispatch(routing, tokens, topk_weights, *made)
            return made

        def backward(
            rows: torch.Tensor, weights: torch.Tensor, *_ids: torch.Tensor
        ) -> list[torch.Tensor]:
            gradients = [rows.new_zeros(count, hidden), weights.new_zeros(count, top_k)]
            self._dispatch_backward(routing, rows, weights, *gradients)
            return gradients

        received: _Received = differentiable(forward, backward, tokens, topk_weights)
        return received

    def combine(
        self,
        routing: Routing,
        expert_tokens: torch.Tensor,
        *,
        out: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """Each token's rows, summed without weights. Without `out` it has a gradient."""
        if out is not None:
            self._combine(routing, expert_tokens, out)
            return out
        rows, hidden = len(expert_tokens), expert_tokens.shape[-1]

        def forward() -> torch.Tensor:
            made = expert_tokens.new_zeros(len(routing.topk_idx), hidden)
            self._combine(routing, expert_tokens, made)
            return made

        def backward(gradient: torch.Tensor) -> list[torch.Tensor]:
            room = (
                self.max_expert_major_slots_per_rank
                if routing.layout == "expert_major"
                else self.max_recv_tokens_per_rank
            )
            spread = gradient.new_zeros(max(room, rows), hidden)
            self._combine_backward(routing, gradient, spread)
            return [spread[:rows]]

        summed: torch.Tensor = differentiable(forward, backward, expert_tokens)
        return summed


@dataclass(frozen=True)
class _Handle:
    ids: torch.Tensor
    layout: str
    received: int

    def get_num_recv_tokens(self) -> int:
        return self.received


class TokenSwitchNCCL(TokenSwitch):
    """NCCL EP's high-throughput mode. Where that aborts, this raises RuntimeError."""

    def __init__(
        self,
        process_group: dist.ProcessGroup,
        num_experts: int,
        max_dispatch_tokens_per_rank: int,
        max_recv_tokens_per_rank: int,
        max_token_bytes: int,
    ) -> None:
        require(
            max_token_bytes > 0 and max_token_bytes % 16 == 0,
            f"max_token_bytes must be a positive multiple of 16, not {max_token_bytes}",
        )
        self._max_recv_tokens_per_rank = max_recv_tokens_per_rank
        self.__row_bytes = max_token_bytes
        self.__group = Group(process_group)
        ranks = self.__group.size
        self.__params: dict[str, Any] = {
            "version": "0.2",
            "num_experts": num_experts,
            "max_tokens": max_dispatch_tokens_per_rank,
            "max_recv": max_recv_tokens_per_rank
            or ranks * max_dispatch_tokens_per_rank,
            "ranks_per_node": domain_size(ranks),
        }
        self.__counted(torch.zeros(0, 1, dtype=torch.int64), "flat")

    @property
    def max_recv_tokens_per_rank(self) -> int:
        return self._max_recv_tokens_per_rank

    def create_routing(
        self,
        topk_idx: torch.Tensor,
        per_expert_token_counts: torch.Tensor | None = None,
        *,
        layout: str,
    ) -> Routing:
        if layout not in _LAYOUTS:
            raise ValueError(f"layout must be one of {_LAYOUTS}; got {layout!r}")
        if topk_idx.dtype not in (torch.int32, torch.int64):
            raise TypeError(
                f"topk_idx must have dtype int32 or int64, got {topk_idx.dtype}"
            )
        _require_contiguous(topk_idx)
        require_tensor("topk_idx", topk_idx, None, None, None)
        require(
            layout == "flat" or self.max_recv_tokens_per_rank > 0,
            "nccl_ep error: invalid usage: expert_major needs a max_recv_tokens_per_rank above 0",
        )
        counts = per_expert_token_counts
        local = self.__params["num_experts"] // self.__group.size
        require(
            counts is None
            or (counts.dtype, counts.shape, counts.device)
            == (torch.int32, (local,), topk_idx.device),
            f"per_expert_token_counts must be a 1D int32 tensor with {local} elements, beside topk_idx",
        )
        ids = topk_idx.to(torch.int64, copy=True)
        found = self.__counted(ids, layout)
        if counts is not None:
            _fill("per_expert_token_counts", counts, found.expert_counts)
        self.__charge("create_routing", "prepare", ids, self.__row_bytes // 2)
        return Routing(_Handle(ids, layout, int(found.recv_total)), topk_idx, layout)

    def _alloc_dispatch_outputs(
        self,
        routing: Routing,
        tokens: torch.Tensor,
        topk_weights: torch.Tensor,
        max_recv_tokens: int,
        H: int,
        K: int,
    ) -> _Received:
        is_flat = routing.layout == "flat"
        slots = (max_recv_tokens, K) if is_flat else (max_recv_tokens,)
        return (
            tokens.new_zeros(max_recv_tokens, H),
            topk_weights.new_zeros(slots),
            tokens.new_zeros(slots, dtype=torch.int64) if is_flat else None,
        )

    def _dispatch(
        self,
        routing: Routing,
        tokens: torch.Tensor,
        topk_weights: torch.Tensor,
        out_tokens: torch.Tensor,
        out_topk_weights: torch.Tensor | None,
        out_topk_idx: torch.Tensor | None,
    ) -> None:
        given = {
            "tokens": out_tokens,
            "topk_weights": out_topk_weights,
            "topk_idx": out_topk_idx,
        }
        outs = {name: out for name, out in given.items() if out is not None}
        room = self.max_recv_tokens_per_rank
        if (least := min(map(len, outs.values()))) < room:
            raise ValueError(
                f"dispatch's outputs require at least {room} rows, and one has {least}"
            )
        require(
            out_topk_weights is not None
            and (out_topk_idx is not None) == (routing.layout == "flat"),
            "nccl_ep error: invalid argument: weights are an output in both layouts, and ids in flat alone",
        )
        found = self.__move(
            "dispatch", routing, tokens=tokens, topk_weights=topk_weights
        )
        for name, out in outs.items():
            self.__receive(f"out_{name}", out, found[f"recv_{name}"])

    def _combine(
        self, routing: Routing, expert_tokens: torch.Tensor, out_tokens: torch.Tensor
    ) -> None:
        found = self.__move("combine", routing, expert_tokens=self.__cut(expert_tokens))
        _fill("out_tokens", out_tokens, found.tokens)

    def _combine_backward(
        self,
        routing: Routing,
        grad_tokens: torch.Tensor,
        out_expert_grads: torch.Tensor,
    ) -> None:
        found = self.__move("combine_backward", routing, grad_tokens=grad_tokens)
        self.__receive("out_expert_grads", out_expert_grads, found.grad_expert_tokens)

    def _dispatch_backward(
        self,
        routing: Routing,
        grad_recv_tokens: torch.Tensor,
        grad_recv_topk_weights: torch.Tensor,
        out_token_grads: torch.Tensor,
        out_topk_weight_grads: torch.Tensor,
    ) -> None:
        found = self.__move(
            "dispatch_backward",
            routing,
            grad_recv_tokens=self.__cut(grad_recv_tokens),
            grad_recv_topk_weights=self.__cut(grad_recv_topk_weights),
        )
        _fill("out_token_grads", out_token_grads, found.grad_tokens)
        _fill("out_topk_weight_grads", out_topk_weight_grads, found.grad_topk_weights)

    def __cut(self, received: torch.Tensor) -> torch.Tensor:
        return received[: self.__params["max_recv"]]

    def __receive(self, name: str, out: torch.Tensor, values: torch.Tensor) -> None:
        # Spare rows are unspecified: under a CUDA graph, leftovers are copied into them.
        poison(self.__cut(out))
        require(
            len(out) >= len(values),
            f"nccl_ep error: invalid argument: {name} has {len(out)} rows, and needs {len(values)}",
        )
        _fill(name, out[: len(values)], values)

    def __counted(self, ids: torch.Tensor, layout: str) -> Any:
        """By a dispatch of the shortest rows, which also tries the limits."""
        inputs = {
            "topk_idx": ids,
            "tokens": torch.zeros(len(ids), 8, dtype=torch.bfloat16),
            "topk_weights": torch.zeros(ids.shape, dtype=torch.float32),
        }
        return self.__group.run(
            "nccl-ep.dispatch", inputs, layout=layout, **self.__params
        )

    def __move(self, way: str, routing: Routing, **inputs: torch.Tensor) -> Any:
        """The first input has the rows."""
        handle = routing.handle
        if not isinstance(handle, _Handle):
            raise TypeError("the routing must be from create_routing")
        for tensor in inputs.values():
            _require_contiguous(tensor)
        pairs = pairs_in_row(next(iter(inputs.values())))
        require(
            2 * pairs <= self.__row_bytes,
            f"a row has {2 * pairs} bytes, and max_token_bytes is {self.__row_bytes}",
        )
        found = self.__group.run(
            f"nccl-ep.{way}",
            {"topk_idx": handle.ids, **inputs},
            layout=handle.layout,
            **self.__params,
        )
        part = "dispatch" if way in ("dispatch", "combine_backward") else "combine"
        self.__charge(way.replace("_", ", "), part, handle.ids, pairs)
        return found

    def __charge(self, name: str, part: str, ids: torch.Tensor, hidden: int) -> None:
        Exchange(
            "nccl-ep-high-throughput",
            self.__params["num_experts"],
            hidden,
            most_tokens=self.__params["max_tokens"],
        ).charge(self.__group, name, part, ids)


def _require_contiguous(tensor: torch.Tensor) -> None:
    if not tensor.is_contiguous():
        raise ValueError("nccl_ep tensors must be contiguous; call .contiguous()")


def _fill(name: str, out: torch.Tensor, values: torch.Tensor) -> None:
    """As a kernel writes: past autograd."""
    _require_contiguous(out)
    require_tensor(name, out, values.dtype, *values.shape)
    out.data.copy_(values)
