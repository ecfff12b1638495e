"""V2's buffer, for the token exchange alone."""

import math
from typing import Any

import torch
import torch.distributed as dist

from tokenyard import _core
from tokenyard._result import Fields
from tokenyard.compat._cost import Exchange
from tokenyard.compat._group import Group, require, require_tensor, round_up
from tokenyard.compat._settings import unspecified
from tokenyard.compat.deep_ep._domains import (
    Domains,
    get_logical_domain_size,
    get_physical_domain_size,
)
from tokenyard.compat.deep_ep._events import EventHandle, EventOverlap, OnStream
from tokenyard.compat.deep_ep._handle import (
    EPHandle,
    Sizes,
    combine_params,
    dispatch_params,
    row_order,
    sizes_of,
)
from tokenyard.compat.deep_ep._normal import as_sent, unpacked_bias, width_and_type

_Rows = torch.Tensor | tuple[torch.Tensor, torch.Tensor]
_PAGE = 1 << 21
# What upstream finds on an H100 with a NIC of 400 Gb/s, in GB/s.
_NVLINK, _RDMA = 0.9 * 18 * 26.562, 50


class ElasticBuffer(OnStream):
    """What upstream's C++ asserts raises RuntimeError."""

    def __init__(
        self,
        group: dist.ProcessGroup,
        num_bytes: int | None = None,
        num_cpu_bytes: int = 0,
        num_max_tokens_per_rank: int = 0,
        hidden: int = 0,
        num_topk: int = 0,
        use_fp8_dispatch: bool = False,
        deterministic: bool = False,
        allow_hybrid_mode: bool = True,
        allow_multiple_reduction: bool = True,
        prefer_overlap_with_compute: bool = True,
        sl_idx: int = 3,
        num_allocated_qps: int = 0,
        num_cpu_timeout_secs: int = 300,
        num_gpu_timeout_secs: int = 100,
        explicitly_destroy: bool = False,
    ) -> None:
        if num_cpu_bytes:
            raise NotImplementedError("the stand-in has no Engram storage")
        if num_bytes is None:
            num_bytes = self.get_buffer_size_hint(
                group,
                num_max_tokens_per_rank,
                hidden,
                num_topk,
                use_fp8_dispatch,
                allow_hybrid_mode,
                allow_multiple_reduction,
            )
        require(
            num_bytes > 0 and num_bytes % _PAGE == 0,
            f"num_bytes must be a positive multiple of {_PAGE}, not {num_bytes}",
        )
        self.group, self.rank_idx, self.num_ranks = group, group.rank(), group.size()
        self.num_bytes = num_bytes
        self.num_max_tokens_per_rank = num_max_tokens_per_rank
        self.deterministic = deterministic
        self.allow_hybrid_mode = allow_hybrid_mode
        self.allow_multiple_reduction = allow_multiple_reduction
        self.prefer_overlap_with_compute = prefer_overlap_with_compute
        self.num_allocated_qps = num_allocated_qps or (129 if allow_hybrid_mode else 17)
        self.explicitly_destroy = explicitly_destroy
        self.num_rdma_ranks, self.num_nvlink_ranks = get_physical_domain_size(group)
        self.num_scaleout_ranks, self.num_scaleup_ranks = get_logical_domain_size(
            group, allow_hybrid_mode
        )
        self.scaleout_rank_idx, self.scaleup_rank_idx = divmod(
            self.rank_idx, self.num_scaleup_ranks
        )
        self._domains = Domains(
            self.num_rdma_ranks, self.num_nvlink_ranks, bool(allow_hybrid_mode)
        )
        self._join(group, "ElasticBuffer")

    def destroy(self) -> None:
        assert self.explicitly_destroy, "the buffer was made without explicitly_destroy"
        if self.runtime is not None:
            self.barrier()
            self.runtime = None

    @staticmethod
    def get_buffer_size_hint(
        group: dist.ProcessGroup,
        num_max_tokens_per_rank: int,
        hidden: int,
        num_topk: int = 0,
        use_fp8_dispatch: bool = False,
        allow_hybrid_mode: bool = True,
        allow_multiple_reduction: bool = True,
    ) -> int:
        tokens, top_k = num_max_tokens_per_rank, num_topk or 32
        require(
            tokens > 0 and hidden > 0,
            "num_max_tokens_per_rank and hidden must be positive",
        )
        domains = Domains(*get_physical_domain_size(group), bool(allow_hybrid_mode))
        row = (hidden, -(-hidden // 32)) if use_fp8_dispatch else (2 * hidden, 0)
        most = max(
            domains.dispatch_bytes(tokens, *row, top_k),
            domains.combine_bytes(tokens, hidden, top_k, allow_multiple_reduction),
        )
        return round_up(most, _PAGE)

    def barrier(
        self,
        use_comm_stream: bool = True,
        with_cpu_sync: bool = False,
        sequential: bool = True,
    ) -> None:
        self._begin().gather("barrier", None)

    @staticmethod
    def capture() -> EventHandle:
        return EventHandle()

    def get_physical_domain_size(self) -> tuple[int, int]:
        return self.num_rdma_ranks, self.num_nvlink_ranks

    def get_logical_domain_size(self) -> tuple[int, int]:
        return self.num_scaleout_ranks, self.num_scaleup_ranks

    def get_theoretical_num_sms(
        self,
        num_experts: int,
        num_topk: int,
        num_scaleout_topk: int = 0,
        rdma_gbs: float = 0,
        nvlink_gbs: float = 0,
        sm_read_gbs: float = 200,
        sm_write_gbs: float = 50,
    ) -> int:
        assert num_scaleout_topk == 0
        rates = rdma_gbs or _RDMA, nvlink_gbs or _NVLINK, sm_read_gbs, sm_write_gbs
        busy = self._domains.busy_sms(num_experts, num_topk, *rates)
        least = 4 if self.prefer_overlap_with_compute else 64
        return min(max(round_up(math.ceil(1.25 * busy), 2), least), _core.GPU_SMS)

    def get_theoretical_num_qps(self, num_sms: int) -> int:
        wanted = 16 * num_sms + 1 if self.allow_hybrid_mode else min(num_sms, 9)
        return min(wanted, self.num_allocated_qps)

    def dispatch(
        self,
        x: _Rows,
        topk_idx: torch.Tensor | None = None,
        topk_weights: torch.Tensor | None = None,
        cumulative_local_expert_recv_stats: torch.Tensor | None = None,
        num_experts: int | None = None,
        num_max_tokens_per_rank: int | None = None,
        expert_alignment: int | None = None,
        num_sms: int = 0,
        num_qps: int = 0,
        previous_event: EventHandle | None = None,
        previous_event_before_epilogue: EventHandle | None = None,
        async_with_compute_stream: bool = False,
        allocate_on_comm_stream: bool = False,
        handle: EPHandle | None = None,
        do_handle_copy: bool = True,
        do_cpu_sync: bool | None = None,
        do_expand: bool = False,
        do_zero_padding: bool = False,
        use_tma_aligned_col_major_sf: bool = False,
    ) -> tuple[_Rows, torch.Tensor | None, torch.Tensor | None, EPHandle, EventOverlap]:
        """The rows, their ids unless expanded, their weights, a handle and an event.

        With a handle it sends other rows the same way.
        """
        stats = cumulative_local_expert_recv_stats
        assert (handle is None) != (topk_idx is None), "give topk_idx or a handle"
        ids: Any = topk_idx if handle is None else handle.topk_idx
        # As upstream, this fails for a handle alone: give it `num_sms` or `num_experts`.
        num_sms = num_sms or self.get_theoretical_num_sms(num_experts, ids.shape[1])  # type: ignore[arg-type]
        group = self._begin_on_stream(
            num_sms,
            num_qps,
            allocate_on_comm_stream,
            previous_event,
            previous_event_before_epilogue,
        )
        sizes = num_experts, num_max_tokens_per_rank, expert_alignment
        if handle is not None:
            assert not do_cpu_sync, "a dispatch with a handle has no CPU sync"
            self._check_reuse(handle, sizes, num_sms, do_expand, stats)
        elif num_experts is None:
            raise TypeError("a dispatch without a handle needs num_experts")
        params = dispatch_params(
            self, handle, sizes, do_cpu_sync, do_expand, do_zero_padding
        )
        rows, scales = x if isinstance(x, tuple) else (x, None)
        inputs = self._sent(rows, scales, ids, topk_weights, params.max_tokens)
        if stats is not None:
            require_tensor(
                "cumulative_local_expert_recv_stats",
                stats,
                torch.int32,
                params.num_experts // group.size,
            )
        fresh: tuple[torch.Tensor, ...] = ()
        if handle is None:
            found = group.run("deepep.dispatch", inputs, **params)
            kept = ids.clone() if do_handle_copy else ids
            handle = self._new_handle(found, params, kept, num_sms)
            fresh = (
                handle.recv_src_metadata,
                handle.psum_num_recv_tokens_per_scaleup_rank,
                handle.psum_num_recv_tokens_per_expert,
                handle.num_unaligned_recv_tokens_per_expert,
            )
            if stats is not None:
                stats.data += handle.num_unaligned_recv_tokens_per_expert
        else:
            inputs.update(row_order(handle, do_expand))
            found = group.run("deepep.cached_dispatch", inputs, **params)
        part = "prepared_dispatch" if fresh else "dispatch"
        self._charge(group, "dispatch", part, handle, rows, scales is not None, num_sms)
        received, recv_sf = found.recv_x.view(rows.dtype), None
        if scales is not None:
            recv_sf = found.recv_sf.view(scales.dtype)
            recv_sf = _by_column(recv_sf) if use_tma_aligned_col_major_sf else recv_sf
        routing = found.get("recv_topk_idx"), found.get("recv_topk_weights")
        event = self._end(
            async_with_compute_stream, received, recv_sf, *routing, *fresh
        )
        return (
            received if recv_sf is None else (received, recv_sf),
            *routing,
            handle,
            event,
        )

    def combine(
        self,
        x: torch.Tensor,
        handle: EPHandle,
        topk_weights: torch.Tensor | None = None,
        bias: Any = None,
        num_sms: int = 0,
        num_qps: int = 0,
        previous_event: EventHandle | None = None,
        previous_event_before_epilogue: EventHandle | None = None,
        async_with_compute_stream: bool = False,
        allocate_on_comm_stream: bool = False,
    ) -> tuple[torch.Tensor, torch.Tensor | None, EventOverlap]:
        """Each token's rows summed without weights, its weights as the experts' ranks hold them, and an event."""
        num_sms = num_sms or handle.num_sms
        group = self._begin_on_stream(
            num_sms,
            num_qps,
            allocate_on_comm_stream,
            previous_event,
            previous_event_before_epilogue,
        )
        require_tensor("x", x, torch.bfloat16, None, None)
        most, in_stages = handle.num_max_tokens_per_rank, self.allow_multiple_reduction
        self._check_room(
            self._domains.combine_bytes(
                most, x.shape[1], handle.topk_idx.shape[1], in_stages
            )
        )
        beside = dict(zip(("bias_0", "bias_1"), unpacked_bias(bias), strict=True))
        beside["topk_weights"] = topk_weights
        for name, own in beside.items():
            require(own is None or own.is_contiguous(), f"{name} must be contiguous")
        found = group.run(
            "deepep.combine",
            {
                "x": x,
                "topk_idx": handle.topk_idx,
                **row_order(handle, handle.do_expand),
                **beside,
            },
            **combine_params(self, handle),
        )
        self._charge(group, "combine", "combine", handle, x, False, num_sms)
        results = found.combined_x, found.get("combined_topk_weights")
        return *results, self._end(async_with_compute_stream, *results)

    def _begin_on_stream(
        self, sms: int, queue_pairs: int, allocates: bool, *events: EventHandle | None
    ) -> Group:
        assert queue_pairs <= self.num_allocated_qps, (
            f"num_qps is {queue_pairs}, and {self.num_allocated_qps} are allocated"
        )
        if not all(isinstance(own, EventHandle | None) for own in events):
            raise TypeError("V2 takes an EventHandle, such as that of `capture`")
        require(0 < sms <= _core.GPU_SMS, f"num_sms is {sms}, of {_core.GPU_SMS}")
        require(
            allocates or events[0] is None,
            "previous_event needs allocate_on_comm_stream",
        )
        return self._begin(*events)

    def _check_reuse(
        self,
        handle: EPHandle,
        sizes: Sizes,
        sms: int,
        expands: bool,
        stats: torch.Tensor | None,
    ) -> None:
        assert all(
            own in (None, kept)
            for own, kept in zip(sizes, sizes_of(handle), strict=True)
        ), "the experts, the most tokens and the alignment must be the handle's"
        require(handle.do_expand or not expands, "the handle has no expanded rows")
        require(stats is None, "a dispatch with a handle takes no statistics")
        require(
            sms == handle.num_sms or not self._domains.is_hybrid,
            f"the handle was made with {handle.num_sms} SMs, and num_sms is {sms}",
        )

    def _check_room(self, needed: int) -> None:
        require(
            needed <= self.num_bytes,
            f"the call needs {needed} bytes, and num_bytes is {self.num_bytes}",
        )

    def _sent(
        self,
        rows: torch.Tensor,
        scales: torch.Tensor | None,
        ids: torch.Tensor,
        weights: torch.Tensor | None,
        most: int,
    ) -> dict[str, torch.Tensor | None]:
        """A dispatch's inputs, once they are found to suit."""
        require_tensor("x", rows, None, None, None)
        require_tensor("topk_idx", ids, torch.int64, len(rows), None)
        if weights is not None:
            require_tensor("topk_weights", weights, torch.float32, *ids.shape)
        if scales is not None:
            require_tensor("sf", scales, None, len(rows), None, contiguous=False)
            require(scales.element_size() == 4, "a scale must have four bytes")
        self._check_room(
            self._domains.dispatch_bytes(
                most,
                rows.shape[1] * rows.element_size(),
                0 if scales is None else scales.shape[1],
                ids.shape[1],
            )
        )
        return {
            "x": as_sent(rows, scales),
            "sf": scales,
            "topk_idx": ids,
            "topk_weights": weights,
        }

    def _new_handle(
        self, found: Fields, params: Fields, ids: torch.Tensor, sms: int
    ) -> EPHandle:
        alignment, ends = params.expert_alignment, found.psum_expert
        metadata = unspecified(torch.int32, len(found.recv_src), 2 + ids.shape[1])
        metadata[:, 0] = found.recv_src
        if params.do_expand:
            metadata[:, 2:] = found.recv_slots
            counts = ends.clone()
            counts[1:] -= round_up(ends[:-1], alignment)
        else:
            local = found.recv_topk_idx[: found.psum_rank[-1]]
            counts = local[local >= 0].bincount(minlength=len(ends)).int()
        listed = found.num_recv_tokens_per_expert.tolist()
        slots = len(metadata) * min(ids.shape[1], len(ends))
        worst = round_up(slots + (alignment - 1) * len(ends), alignment)
        queues = unspecified(torch.int32, 0, 0, 0) if self._domains.is_hybrid else None
        return EPHandle(
            params.do_expand,
            params.num_experts,
            alignment,
            params.max_tokens,
            sms,
            ids,
            len(metadata),
            sum(listed) if listed else worst,
            listed,
            found.psum_rank,
            ends,
            counts,
            metadata,
            unspecified(torch.int32, *ids.shape),
            queues,
            queues,
        )

    def _charge(
        self,
        group: Group,
        name: str,
        part: str,
        handle: EPHandle,
        rows: torch.Tensor,
        has_scales: bool,
        sms: int,
    ) -> None:
        hidden, dtype = width_and_type(rows, has_scales)
        Exchange(
            "deepep-v2",
            handle.num_experts,
            hidden,
            dispatch_dtype=dtype,
            sms=sms if group.size > 1 else None,
            most_tokens=handle.num_max_tokens_per_rank,
        ).charge(group, name, part, handle.topk_idx)


def _by_column(scales: torch.Tensor) -> torch.Tensor:
    """Each column starts at a multiple of 16 bytes."""
    strides = 1, round_up(len(scales), 4)
    return torch.empty_strided(scales.shape, strides, dtype=scales.dtype).copy_(scales)
