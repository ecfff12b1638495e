"""V1 of `deep_ep`, as of deepseek-ai/DeepEP@dd758ca."""

from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._recorder import Member, Seen, Tap
from tokenyard.compat.deep_ep._normal import (
    as_sent,
    handle_parts,
    ranks_as_ids,
    unpacked_bias,
)

_LAYOUT = (
    "num_tokens_per_rank",
    "num_tokens_per_rdma_rank",
    "num_tokens_per_expert",
    "is_token_in_rank",
)
_FP8 = "use_fp8", "round_scale", "use_ue8m0"


def _rows(name: str, scales_name: str, value: Any) -> dict[str, Any]:
    rows, scales = value if isinstance(value, tuple) else (value, None)
    return {name: as_sent(rows, scales), scales_name: scales}


def _dispatched(result: Any) -> dict[str, Any]:
    return {
        **_rows("recv_x", "recv_sf", result[0]),
        "recv_topk_idx": result[1],
        "recv_topk_weights": result[2],
    }


def _combined(result: Any) -> dict[str, Any]:
    return {"combined_x": result[0], "combined_topk_weights": result[1]}


def _dispatched_at_once(result: Any) -> dict[str, Any]:
    rows, counts, handle = result[:3]
    return {
        **_rows("recv_x", "recv_sf", rows),
        "recv_count": counts,
        "src_info": handle[0],
        "layout_range": handle[1],
    }


class DeepEP(Adapter):
    _modules = ("deep_ep",)
    operations = tuple(
        f"deepep.{name}"
        for name in ("layout", "v1_dispatch", "v1_combine", "ll_dispatch", "ll_combine")
    )

    def refuse(self, params: Fields) -> str | None:
        return (
            None
            if params.variant.startswith(("deepep/normal", "deepep/ll"))
            else "it has V1's two modes alone"
        )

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

    def close(self) -> None:
        self._buffer.destroy()

    def layout(self, call: Call) -> dict[str, Any]:
        results = self._buffer.get_dispatch_layout(
            call.inputs.topk_idx, call.params.num_experts
        )
        return dict(zip(_LAYOUT, results, strict=False))

    def v1_dispatch(self, call: Call) -> dict[str, Any]:
        given = call.inputs
        result = self._buffer.dispatch(
            (given.x, given.sf) if "sf" in given else given.x,
            **self.layout(call),
            topk_idx=given.topk_idx,
            topk_weights=given.topk_weights,
            expert_alignment=call.params.expert_alignment,
        )
        self._handles[call.handle] = result[4]
        return {
            **_dispatched(result),
            "num_recv_tokens_per_expert": torch.tensor(result[3], dtype=torch.int32),
        }

    def v1_combine(self, call: Call) -> dict[str, Any]:
        given = call.inputs
        bias = given.get("bias_0"), given.get("bias_1")
        return _combined(
            self._buffer.combine(
                given.x, self._handles[call.handle], given.get("topk_weights"), bias
            )
        )

    def ll_dispatch(self, call: Call) -> dict[str, Any]:
        sizes = call.params.max_tokens, call.params.num_experts
        flags = {name: call.params.get(name, False) for name in _FP8}
        return _dispatched_at_once(
            self._buffer.low_latency_dispatch(
                call.inputs.x, call.inputs.topk_idx, *sizes, **flags
            )
        )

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
            given.topk_idx,
            given.topk_weights,
            handle,
            out=call.outputs.combined_x,
        )

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        taps: dict[str, Tap] = {
            "dispatch": _tap_dispatch,
            "combine": _tap_combine,
            "low_latency_dispatch": _tap_ll_dispatch,
            "low_latency_combine": _tap_ll_combine,
        }
        return [(self._library.Buffer, name, tap) for name, tap in taps.items()]


def _settled(result: Any) -> Any:
    """Waits for the event, and calls the hook in the caller's place."""
    for own in result:
        if getattr(own, "event", None) is not None:
            own.event.current_stream_wait()
    if hasattr(result[-1], "event") or result[-1] is None:
        return result
    result[-1]()
    return *result[:-1], lambda: None


def _seen(
    operation: str,
    given: Fields,
    params: dict[str, Any],
    inputs: Callable[[], Any],
    outputs: Callable[[Any], Any],
) -> Seen:
    buffer = given.self
    is_torch = isinstance(buffer.group, dist.ProcessGroup)
    member = (
        Member.of(buffer.group) if is_torch else Member(buffer.rank, buffer.group_size)
    )

    def arrived() -> Any:
        if (event := getattr(given.get("previous_event"), "event", None)) is not None:
            event.current_stream_wait()
        return inputs()

    return Seen(f"deepep.{operation}", member, params, arrived, outputs, _settled)


def _tap_dispatch(given: Fields) -> Seen:
    """Without top-k, it is saved as a call with one expert on each rank."""
    has_ids = given.topk_idx is not None
    params = {
        "num_experts": len(given.num_tokens_per_expert)
        if has_ids
        else given.self.group_size
    }
    if has_ids:
        params.update(
            expert_alignment=given.expert_alignment,
            num_worst_tokens=given.num_worst_tokens,
        )

    def inputs() -> dict[str, Any]:
        goes = (
            given.is_token_in_rank
            if given.handle is None
            else handle_parts(given.handle)[0]
        )
        ids = given.topk_idx if has_ids else ranks_as_ids(goes.cpu())
        return {
            **_rows("x", "sf", given.x),
            "topk_idx": ids.long(),
            "topk_weights": given.topk_weights,
        }

    def outputs(result: Any) -> dict[str, Any]:
        found = _dispatched(result)
        if has_ids:
            found["num_recv_tokens_per_expert"] = torch.tensor(
                result[3], dtype=torch.int32
            )
            return {**found, "recv_topk_idx": result[1].long()}
        # The handle of a call with `num_worst_tokens` has spare rows.
        handle = given.handle or result[4]
        rows = int(handle[0][-1, given.self.rank]) if len(handle) == 6 else None
        return {name: own[:rows] for name, own in found.items() if own is not None}

    return _seen("v1_dispatch", given, params, inputs, outputs)


def _tap_combine(given: Fields) -> Seen:
    def inputs() -> dict[str, Any]:
        weights = given.topk_weights
        ids = ranks_as_ids(
            handle_parts(given.handle)[0].cpu(),
            None if weights is None else weights.shape[1],
        )
        return {
            "x": given.x,
            "topk_idx": ids,
            "topk_weights": weights,
            **dict(zip(("bias_0", "bias_1"), unpacked_bias(given.bias), strict=True)),
        }

    return _seen(
        "v1_combine", given, {"num_experts": given.self.group_size}, inputs, _combined
    )


def _tap_ll_dispatch(given: Fields) -> Seen:
    params = {
        "num_experts": given.num_experts,
        "max_tokens": given.num_max_dispatch_tokens_per_rank,
    }
    params.update({name: bool(given[name]) for name in _FP8})
    return _seen(
        "ll_dispatch",
        given,
        params,
        lambda: {"x": given.x, "topk_idx": given.topk_idx.long()},
        _dispatched_at_once,
    )


def _tap_ll_combine(given: Fields) -> Seen | None:
    if given.use_logfmt:
        return None
    src_info, layout_range, most, _, experts = given.handle

    def inputs() -> dict[str, Any]:
        rows = (
            given.self.get_next_low_latency_combine_buffer(given.handle)
            if given.zero_copy
            else given.x
        )
        routing = {
            "topk_idx": given.topk_idx.long(),
            "topk_weights": given.topk_weights,
        }
        return {
            "x": rows,
            **routing,
            "src_info": src_info,
            "layout_range": layout_range,
        }

    return _seen(
        "ll_combine",
        given,
        {"num_experts": experts, "max_tokens": most},
        inputs,
        lambda result: {"combined_x": result[0]},
    )
