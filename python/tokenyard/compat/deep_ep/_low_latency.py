"""The low-latency mode, whose calls take turns on two buffers."""

from collections.abc import Callable
from typing import Any

import torch

from tokenyard import _core
from tokenyard.compat._cost import Exchange
from tokenyard.compat._group import Group, require, require_tensor
from tokenyard.compat._settings import unspecified
from tokenyard.compat.deep_ep._base import Base
from tokenyard.compat.deep_ep._events import EventOverlap, held_back
from tokenyard.compat.deep_ep._nvfp4 import tiled

_Hook = Callable[[], None] | None


class LowLatency(Base):
    _turn = 0
    _staged: tuple[int, torch.Tensor] | None = None
    """The rows for a combine without a copy, and the turn that they are for."""

    @staticmethod
    def get_low_latency_rdma_size_hint(
        num_max_dispatch_tokens_per_rank: int,
        hidden: int,
        num_ranks: int,
        num_experts: int,
    ) -> int:
        return _core.buffers(
            "deepep.low_latency",
            num_ranks,
            num_experts,
            hidden,
            num_max_dispatch_tokens_per_rank,
        )["rdma"]

    def clean_low_latency_buffer(
        self, num_max_dispatch_tokens_per_rank: int, hidden: int, num_experts: int
    ) -> None:
        require(self.low_latency_mode, "the buffer was made without low_latency_mode")
        self._begin().gather("clean_low_latency_buffer", None)

    def low_latency_dispatch(
        self,
        x: torch.Tensor,
        topk_idx: torch.Tensor,
        num_max_dispatch_tokens_per_rank: int,
        num_experts: int,
        cumulative_local_expert_recv_stats: torch.Tensor | None = None,
        dispatch_wait_recv_cost_stats: torch.Tensor | None = None,
        x_global_scale: torch.Tensor | None = None,
        use_fp8: bool = True,
        round_scale: bool = False,
        use_ue8m0: bool = False,
        use_nvfp4: bool = False,
        async_finish: bool = False,
        return_recv_hook: bool = False,
    ) -> tuple[Any, torch.Tensor, tuple[Any, ...], EventOverlap, _Hook]:
        """Each expert's rows, their counts, a handle, an event, and a hook without which nothing arrives."""
        most, stats = (
            num_max_dispatch_tokens_per_rank,
            cumulative_local_expert_recv_stats,
        )
        require_tensor("x", x, torch.bfloat16, None, None)
        require_tensor("topk_idx", topk_idx, torch.int64, len(x), None)
        if stats is not None:
            require_tensor(
                "cumulative_local_expert_recv_stats",
                stats,
                torch.int32,
                num_experts // self.group_size,
            )
        if not isinstance(x_global_scale, torch.Tensor | None):
            raise TypeError(f"x_global_scale must be a tensor, not {x_global_scale!r}")
        operation, global_scale = "deepep.ll_dispatch", None
        cast = {
            "use_fp8": bool(use_fp8),
            "round_scale": bool(round_scale),
            "use_ue8m0": bool(use_ue8m0),
        }
        if use_nvfp4:
            require(not use_fp8, "use_fp8 and use_nvfp4 exclude each other")
            require(not use_ue8m0, "NVFP4 with UE8M0 scales is not modelled")
            operation, cast = "deepep.nvfp4_ll_dispatch", {}
            if x_global_scale is not None:
                global_scale = x_global_scale.flatten()[:1]
        group = self._take_turn(
            most,
            x.shape[1],
            num_experts,
            dispatch_wait_recv_cost_stats,
            async_finish and return_recv_hook,
        )
        found = group.run(
            operation,
            {"x": x, "topk_idx": topk_idx, "x_global_scale": global_scale},
            _enforce,
            num_experts=num_experts,
            max_tokens=most,
            **cast,
        )
        exchange = Exchange(
            "deepep-low-latency",
            num_experts,
            x.shape[1],
            dispatch_dtype="fp8" if use_fp8 else "nvfp4" if use_nvfp4 else "bf16",
            most_tokens=most,
        )
        exchange.charge(group, "low_latency_dispatch", "prepared_dispatch", topk_idx)
        if use_fp8:
            found["recv_sf"] = found.recv_sf.mT.contiguous().mT
        if use_nvfp4:
            found["recv_x"], found["recv_sf"] = tiled(found.recv_x, found.recv_sf)
        if stats is not None:
            stats.data += found.recv_count
        rows = (found.recv_x, found.recv_sf) if "recv_sf" in found else found.recv_x
        handle = found.src_info, found.layout_range, most, x.shape[1], num_experts
        return (
            rows,
            found.recv_count,
            handle,
            *self._deliver(async_finish, return_recv_hook, *found.values()),
        )

    def low_latency_combine(
        self,
        x: torch.Tensor,
        topk_idx: torch.Tensor,
        topk_weights: torch.Tensor,
        handle: tuple[Any, ...],
        use_logfmt: bool = False,
        zero_copy: bool = False,
        async_finish: bool = False,
        return_recv_hook: bool = False,
        out: torch.Tensor | None = None,
        combine_wait_recv_cost_stats: torch.Tensor | None = None,
        overlap: bool = False,
        src_signals: torch.Tensor | None = None,
        src_signal_expect_value: int = 0,
    ) -> tuple[torch.Tensor, EventOverlap, _Hook]:
        """Each token's rows times their weights, summed; an event; and a hook."""
        if use_logfmt:
            raise NotImplementedError("the stand-in has no LogFMT")
        src_info, layout_range, most, hidden, experts = handle
        require_tensor(
            "x",
            x,
            torch.bfloat16,
            experts // self.group_size,
            self.group_size * most,
            hidden,
        )
        require_tensor("topk_idx", topk_idx, torch.int64, None, None)
        require_tensor("topk_weights", topk_weights, torch.float32, *topk_idx.shape)
        if out is not None:
            require_tensor("out", out, torch.bfloat16, len(topk_idx), hidden)
        if overlap:
            require(topk_idx.shape[1] <= 9, "with overlap, top-k is at most 9")
            require(
                src_signals is None
                or src_signals.flatten().tolist()[: len(x)]
                == [src_signal_expect_value] * len(x),
                f"the call waits for each expert's signal to be {src_signal_expect_value}, and nothing runs beside it",
            )
        rows = self.get_next_low_latency_combine_buffer(handle) if zero_copy else x
        group = self._take_turn(
            most,
            hidden,
            experts,
            combine_wait_recv_cost_stats,
            async_finish and return_recv_hook,
        )
        inputs = {
            "x": rows,
            "topk_idx": topk_idx,
            "topk_weights": topk_weights,
            "src_info": src_info,
            "layout_range": layout_range,
        }
        tokens = group.run(
            "deepep.ll_combine", inputs, _enforce, num_experts=experts, max_tokens=most
        ).combined_x
        Exchange("deepep-low-latency", experts, hidden, most_tokens=most).charge(
            group, "low_latency_combine", "combine", topk_idx
        )
        if out is not None:
            out.data.copy_(tokens)
            tokens = out
        return tokens, *self._deliver(async_finish, return_recv_hook, tokens)

    def get_next_low_latency_combine_buffer(self, handle: Any) -> torch.Tensor:
        """Good for the very next call alone. As upstream's, its rows have gaps between them."""
        _, _, most, hidden, experts = handle
        shape = experts // self.group_size, self.group_size * most, hidden
        if self._staged is None or (self._staged[0], self._staged[1].shape) != (
            self._turn,
            shape,
        ):
            rows = unspecified(torch.bfloat16, *shape[:2], hidden + hidden // 64)
            self._staged = self._turn, rows[..., :hidden]
        return self._staged[1]

    def low_latency_update_mask_buffer(
        self, rank_to_mask: int, mask: bool = False
    ) -> None:
        self.low_latency_clean_mask_buffer()

    def low_latency_query_mask_buffer(self, mask_status: torch.Tensor) -> None:
        self.low_latency_clean_mask_buffer()

    def low_latency_clean_mask_buffer(self) -> None:
        raise RuntimeError("Shrink mode must be enabled")

    def _take_turn(
        self,
        most: int,
        hidden: int,
        experts: int,
        waits: torch.Tensor | None,
        is_late_twice: bool,
    ) -> Group:
        group = self._begin()
        require(self.low_latency_mode, "the buffer was made without low_latency_mode")
        assert self.nvshmem_qp_depth >= 2 * (most + 1), (
            f"{most} tokens need a larger NVSHMEM_QP_DEPTH"
        )
        require(
            not is_late_twice, "async_finish and return_recv_hook exclude each other"
        )
        require(
            self._queue_pairs >= experts // group.size,
            f"num_qps_per_rank is {self._queue_pairs}, and each local expert needs one",
        )
        if waits is not None:
            require_tensor("the statistics of waits", waits, torch.int64, group.size)
        needed = self.get_low_latency_rdma_size_hint(most, hidden, group.size, experts)
        require(
            needed <= self.num_rdma_bytes,
            f"the call needs {needed} bytes, and num_rdma_bytes is {self.num_rdma_bytes}",
        )
        self._turn += 1
        return group

    def _deliver(
        self, async_finish: bool, has_hook: bool, *results: torch.Tensor
    ) -> tuple[EventOverlap, _Hook]:
        if not has_hook:
            return self._end(async_finish, *results), None
        arrive, turn = held_back(results), self._turn

        def hook() -> None:
            require(
                self._turn < turn + 2,
                "the hook is too late: there are two buffers, and a later call has taken this one",
            )
            arrive()

        return EventOverlap(), hook


def _enforce(limit: str) -> None:
    """The first depends on the environment, and has been checked. This is SGLang's build."""
    require("NVSHMEM_QP_DEPTH" in limit or "outside SGLang's build" in limit, limit)
