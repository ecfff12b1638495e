"""Stands in for `torch.distributed._token_switch` (pytorch/pytorch@c7b8dcd0)."""

import abc
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as dist

from tokenyard.compat._cost import Exchange
from tokenyard.compat._gradient import differentiable
from tokenyard.compat._group import Group, require, require_tensor
from tokenyard.compat._settings import poison, settings

__all__ = ["Routing", "TokenSwitch", "TokenSwitchNCCL"]

_Received = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


@dataclass(frozen=True, slots=True)
class Routing:
    handle: object
    topk_idx: torch.Tensor


class TokenSwitch(abc.ABC):
    """A subclass has the three abstract methods, and for combine's gradient `_max_recv_tokens_per_rank`."""

    _max_recv_tokens_per_rank: int

    @abc.abstractmethod
    def create_routing(
        self,
        topk_idx: torch.Tensor,
        per_expert_token_counts: torch.Tensor | None = None,
    ) -> Routing:
        """Collective. The counts, if given, are filled with the tokens of each local expert."""

    @abc.abstractmethod
    def _dispatch(
        self,
        routing: Routing,
        tokens: torch.Tensor,
        topk_weights: torch.Tensor,
        out_tokens: torch.Tensor,
        out_topk_weights: torch.Tensor,
        out_topk_idx: torch.Tensor,
    ) -> None: ...

    @abc.abstractmethod
    def _combine(
        self, routing: Routing, expert_tokens: torch.Tensor, out_tokens: torch.Tensor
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
        """The received rows, weights and local ids. Without `out` the tokens get a gradient, but
        **the weights never do**."""
        if out is not None:
            self._dispatch(routing, tokens, topk_weights, *out)
            return out
        if max_recv_tokens is None:
            raise ValueError("max_recv_tokens is required when out= is not provided")
        count = len(tokens)
        received: _Received = differentiable(
            lambda: self.__sent(routing, tokens, topk_weights, max_recv_tokens),
            lambda gradient: (self.__summed(routing, gradient, count), None),
            tokens,
            topk_weights,
        )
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
        rows, dtype = len(expert_tokens), expert_tokens.dtype

        def backward(gradient: torch.Tensor) -> list[torch.Tensor]:
            no_weights = gradient.new_zeros(routing.topk_idx.shape, dtype=torch.float32)
            room = self._max_recv_tokens_per_rank
            return [
                self.__sent(routing, gradient.to(dtype), no_weights, room)[0][:rows]
            ]

        summed: torch.Tensor = differentiable(
            lambda: self.__summed(routing, expert_tokens, len(routing.topk_idx)),
            backward,
            expert_tokens,
        )
        return summed

    def __sent(
        self, routing: Routing, tokens: torch.Tensor, weights: torch.Tensor, room: int
    ) -> _Received:
        rows, own_weights, ids = (
            sent.new_zeros(room, sent.shape[1])
            for sent in (tokens, weights, routing.topk_idx)
        )
        self._dispatch(routing, tokens, weights, rows, own_weights, ids)
        return rows, own_weights, ids

    def __summed(
        self, routing: Routing, rows: torch.Tensor, count: int
    ) -> torch.Tensor:
        tokens = rows.new_zeros(count, rows.shape[1])
        self._combine(routing, rows, tokens)
        return tokens


class TokenSwitchNCCL(TokenSwitch):
    """NCCL EP's high-throughput mode, in its flat layout. Where that aborts, this raises RuntimeError."""

    def __init__(
        self,
        process_group: dist.ProcessGroup,
        num_experts: int,
        max_dispatch_tokens_per_rank: int,
        max_recv_tokens_per_rank: int,
        max_token_bytes: int,
    ) -> None:
        require(
            max_token_bytes > 0,
            f"max_token_bytes must be positive, not {max_token_bytes}",
        )
        self._max_recv_tokens_per_rank = max_recv_tokens_per_rank
        self.__row_bytes = max_token_bytes
        self.__experts, self.__most_tokens = num_experts, max_dispatch_tokens_per_rank
        self.__group = Group(process_group)
        self.__params = {
            "num_experts": num_experts,
            "max_tokens": max_dispatch_tokens_per_rank,
            "max_recv": max_recv_tokens_per_rank,
            "ranks_per_node": min(
                settings.ranks_per_node or self.__group.size, self.__group.size
            ),
            "layout": "flat",
        }
        self.__counts(torch.zeros(0, 1, dtype=torch.int64))

    def create_routing(
        self,
        topk_idx: torch.Tensor,
        per_expert_token_counts: torch.Tensor | None = None,
    ) -> Routing:
        _require_contiguous(topk_idx)
        require_tensor("topk_idx", topk_idx, torch.int64, None, None)
        counts = self.__counts(topk_idx)
        if per_expert_token_counts is not None:
            _fill("per_expert_token_counts", per_expert_token_counts, counts)
        self.__charge(
            "create_routing", "prepare", topk_idx, max(self.__row_bytes // 16, 1) * 8
        )
        return Routing(topk_idx.clone(), topk_idx)

    def _dispatch(
        self,
        routing: Routing,
        tokens: torch.Tensor,
        topk_weights: torch.Tensor,
        out_tokens: torch.Tensor,
        out_topk_weights: torch.Tensor,
        out_topk_idx: torch.Tensor,
    ) -> None:
        _require_contiguous(topk_weights)
        found = self.__move(
            "dispatch", routing, "tokens", tokens, topk_weights=topk_weights
        )
        # Under a CUDA graph, leftovers are copied into the spare rows too.
        poison(out_tokens[: self._max_recv_tokens_per_rank])
        _fill("out_tokens", out_tokens, found.recv_tokens)
        _fill("out_topk_weights", out_topk_weights, found.recv_topk_weights)
        _fill("out_topk_idx", out_topk_idx, found.recv_topk_idx)

    def _combine(
        self, routing: Routing, expert_tokens: torch.Tensor, out_tokens: torch.Tensor
    ) -> None:
        _fill(
            "out_tokens",
            out_tokens,
            self.__move("combine", routing, "expert_tokens", expert_tokens).tokens,
        )

    def __counts(self, ids: torch.Tensor) -> Any:
        """By a dispatch of the shortest rows, which also tries the limits."""
        rows = torch.zeros(len(ids), 8, dtype=torch.bfloat16)
        inputs = {
            "topk_idx": ids,
            "tokens": rows,
            "topk_weights": torch.zeros(ids.shape, dtype=torch.float32),
        }
        return self.__run("dispatch", inputs).expert_counts

    def __move(
        self,
        way: str,
        routing: Routing,
        name: str,
        rows: torch.Tensor,
        **more: torch.Tensor,
    ) -> Any:
        ids = routing.handle
        if not isinstance(ids, torch.Tensor):
            raise TypeError("the routing must be from create_routing")
        _require_contiguous(rows)
        require_tensor(name, rows, torch.bfloat16, None, None)
        require(
            2 * rows.shape[1] <= self.__row_bytes,
            f"a row has {2 * rows.shape[1]} bytes, and max_token_bytes is {self.__row_bytes}",
        )
        found = self.__run(way, {"topk_idx": ids, name: rows, **more})
        self.__charge(way, way, ids, rows.shape[1])
        return found

    def __run(self, way: str, inputs: dict[str, torch.Tensor]) -> Any:
        params: dict[str, Any] = self.__params
        return self.__group.run(f"nccl-ep.{way}", inputs, **params)

    def __charge(self, name: str, part: str, ids: torch.Tensor, hidden: int) -> None:
        Exchange(
            "nccl-ep-high-throughput",
            self.__experts,
            hidden,
            most_tokens=self.__most_tokens,
        ).charge(self.__group, name, part, ids)


def _require_contiguous(tensor: torch.Tensor) -> None:
    if not tensor.is_contiguous():
        raise ValueError("nccl_ep tensors must be contiguous; call .contiguous()")


def _fill(name: str, out: torch.Tensor, values: torch.Tensor) -> None:
    """As a kernel writes: past autograd, and leaving later rows alone."""
    _require_contiguous(out)
    require_tensor(name, out, values.dtype, None, *values.shape[1:])
    require(
        len(out) >= len(values),
        f"nccl_ep error: invalid argument: {name} has {len(out)} rows, and needs {len(values)}",
    )
    out.data[: len(values)] = values
