"""`deep_ep`: V1's `Buffer`, and V2's `ElasticBuffer`, which is `EPBuffer` in 2.5."""

import inspect
from collections.abc import Mapping
from typing import Any

import torch
import torch.distributed as dist

from tokenyard._backend import Call
from tokenyard._errors import InputError
from tokenyard._result import Fields
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._deep_ep_results import (
    FP8_FLAGS,
    as_counts,
    combined,
    dispatched,
    dispatched_at_once,
    dispatched_with_handle,
)
from tokenyard.adapters._deep_ep_taps import V1_TAPS, V2_TAPS
from tokenyard.adapters._nodes import OnNodes
from tokenyard.adapters._recorder import Tap

_LAYOUT = (
    "num_tokens_per_rank",
    "num_tokens_per_rdma_rank",
    "num_tokens_per_expert",
    "is_token_in_rank",
)
# V2's own choice asks `ibstat` for the NIC's rate, and divides by zero without it.
_V2_SMS = 16


class _AnyDeepEP(Adapter):
    """Either records all calls, whichever buffer the job has."""

    _buffer: Any

    @property
    def _v2_buffer(self) -> Any:
        library = self._library
        return getattr(library, "ElasticBuffer", getattr(library, "EPBuffer", None))

    def _ids(self, call: Call) -> Any:
        return call.inputs.topk_idx.to(
            getattr(self._library, "topk_idx_t", torch.int64)
        )

    def close(self) -> None:
        self._buffer.destroy()

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        owners = getattr(self._library, "Buffer", None), self._v2_buffer
        return [
            (owner, name, tap)
            for owner, taps in zip(owners, (V1_TAPS, V2_TAPS), strict=True)
            if owner is not None
            for name, tap in taps.items()
        ]


def _payload(call: Call) -> Any:
    return (call.inputs.x, call.inputs.sf) if "sf" in call.inputs else call.inputs.x


def _combine(buffer: Any, handle: Any, call: Call) -> dict[str, Any]:
    given = call.inputs
    bias = given.get("bias_0"), given.get("bias_1")
    return combined(buffer.combine(given.x, handle, given.get("topk_weights"), bias))


class DeepEP(_AnyDeepEP):
    known_versions: Mapping[str, tuple[str, str]] = {
        "sgl-deep-ep": ("0.1.0", "0.1.2"),
        "deep_ep": ("1.2.1", "2.1"),
    }
    _modules = ("deep_ep:Buffer",)
    operations = tuple(
        f"deepep.{name}"
        for name in (
            *("layout", "v1_dispatch", "v1_combine"),
            *("ll_dispatch", "nvfp4_ll_dispatch", "ll_combine"),
        )
    )

    def refuse(self, params: Fields) -> str | None:
        if not params.variant.startswith(("deepep/normal", "deepep/ll")):
            return "it has V1's two modes alone"
        arguments = inspect.signature(self._library.Buffer.low_latency_dispatch)
        if params.variant.endswith("nvfp4") and "use_nvfp4" not in arguments.parameters:
            return "this build has no NVFP4"
        is_low_latency = params.variant != "deepep/normal"
        if is_low_latency and params.hidden == 3072 and self._v2_buffer is None:
            return "not all builds without V2 have low-latency kernels for this hidden size"
        return None

    def open(self, params: Fields) -> None:
        make, ranks, row = self._library.Buffer, params.ranks, 2 * params.hidden
        if params.variant == "deepep/normal":
            configs = make.get_dispatch_config(ranks), make.get_combine_config(ranks)
            sizes = {
                "num_nvl_bytes": max(
                    own.get_nvl_buffer_size_hint(row, ranks) for own in configs
                ),
                "num_rdma_bytes": max(
                    own.get_rdma_buffer_size_hint(row, ranks) for own in configs
                ),
            }
        else:
            sizes = {
                "num_rdma_bytes": make.get_low_latency_rdma_size_hint(
                    params.max_tokens, params.hidden, ranks, params.num_experts
                ),
                "low_latency_mode": True,
                "num_qps_per_rank": params.num_experts // ranks,
            }
        self._buffer = make(dist.group.WORLD, **sizes, explicitly_destroy=True)
        self._handles: dict[int, Any] = {}

    def layout(self, call: Call) -> dict[str, Any]:
        results = self._buffer.get_dispatch_layout(
            self._ids(call), call.params.num_experts
        )
        return dict(zip(_LAYOUT, results, strict=False))

    def v1_dispatch(self, call: Call) -> dict[str, Any]:
        result = self._buffer.dispatch(
            _payload(call),
            **self.layout(call),
            topk_idx=self._ids(call),
            topk_weights=call.inputs.topk_weights,
            expert_alignment=call.params.expert_alignment,
        )
        self._handles[call.handle] = result[4]
        return {
            **dispatched(result),
            "num_recv_tokens_per_expert": as_counts(result[3]),
        }

    def v1_combine(self, call: Call) -> dict[str, Any]:
        return _combine(self._buffer, self._handles[call.handle], call)

    def _at_once(self, call: Call, **cast: Any) -> Any:
        sizes = call.params.max_tokens, call.params.num_experts
        return self._buffer.low_latency_dispatch(
            call.inputs.x, self._ids(call), *sizes, **cast
        )

    def ll_dispatch(self, call: Call) -> dict[str, Any]:
        flags = {name: call.params.get(name, False) for name in FP8_FLAGS}
        return dispatched_at_once(self._at_once(call, **flags))

    def nvfp4_ll_dispatch(self, call: Call) -> dict[str, Any]:
        scale = call.inputs.x_global_scale
        result = self._at_once(
            call, use_fp8=False, use_nvfp4=True, x_global_scale=scale
        )
        return dispatched_at_once(result, is_nvfp4=True)

    def ll_combine(self, call: Call) -> None:
        given = call.inputs
        handle = (
            given.src_info,
            given.layout_range,
            call.params.max_tokens,
            given.x.shape[2],
            call.params.num_experts,
        )
        self._buffer.low_latency_combine(
            given.x,
            self._ids(call),
            given.topk_weights,
            handle,
            out=call.outputs.combined_x,
        )


class DeepEPV2(_AnyDeepEP, OnNodes):
    known_versions: Mapping[str, tuple[str, str]] = {
        "sgl-deep-ep": ("0.1.1", "0.1.2"),
        "deep_ep": ("2.1", "2.5"),
    }
    _modules = ("deep_ep:EPHandle",)
    operations = ("deepep.dispatch", "deepep.cached_dispatch", "deepep.combine")

    def refuse(self, params: Fields) -> str | None:
        if not params.variant.startswith("deepep/v2"):
            return "it has V2 alone"
        size = self._node_size(range(params.ranks))
        if params.get("allow_hybrid_mode", True) and params.ranks_per_node != size:
            return f"its nodes have {size} ranks"
        return None

    def open(self, params: Fields) -> None:
        # The library borrows PyTorch's communicator, which only a collective makes.
        dist.all_reduce(torch.zeros(1, device=self.device))
        is_hybrid = params.get("allow_hybrid_mode", True)
        self._buffer = self._v2_buffer(
            dist.group.WORLD,
            num_max_tokens_per_rank=params.max_tokens,
            hidden=params.hidden,
            num_topk=params.top_k,
            deterministic=params.get("deterministic", False),
            allow_hybrid_mode=is_hybrid,
            allow_multiple_reduction=params.allow_multiple_reduction,
            explicitly_destroy=True,
        )
        self._handles: dict[int, Any] = {}
        size = self._buffer.num_nvlink_ranks
        if is_hybrid and size != params.ranks_per_node:
            raise InputError(
                f"DeepEP finds NVLink domains of {size} ranks, and not {params.ranks_per_node}; use DeepEPV2(ranks_per_node={size})"
            )

    def _dispatch(self, call: Call, **routing: Any) -> Any:
        expands = call.params.get("do_expand", False)
        return self._buffer.dispatch(
            _payload(call),
            topk_weights=call.inputs.get("topk_weights"),
            num_sms=_V2_SMS,
            do_expand=expands,
            do_zero_padding=call.params.get("do_zero_padding", False),
            use_tma_aligned_col_major_sf=expands,
            **routing,
        )

    def dispatch(self, call: Call) -> dict[str, Any]:
        result = self._dispatch(
            call,
            topk_idx=self._ids(call),
            num_experts=call.params.num_experts,
            expert_alignment=call.params.get("expert_alignment"),
            do_cpu_sync=call.params.get("do_cpu_sync"),
        )
        self._handles[call.handle] = result[3]
        return dispatched_with_handle(result)

    def cached_dispatch(self, call: Call) -> dict[str, Any]:
        return dispatched(self._dispatch(call, handle=self._handles[call.handle]))

    def combine(self, call: Call) -> dict[str, Any]:
        return _combine(self._buffer, self._handles[call.handle], call)
