"""DeepEP's calls in a running job, in the contract's terms."""

import warnings
from collections.abc import Callable
from typing import Any

import torch.distributed as dist

from tokenyard._result import Fields
from tokenyard.adapters._deep_ep_results import (
    FP8_FLAGS,
    as_counts,
    combined,
    dispatched,
    dispatched_at_once,
    dispatched_with_handle,
    named_rows,
)
from tokenyard.adapters._recorder import Member, Seen, Tap
from tokenyard.compat.deep_ep._handle import combine_params, dispatch_params, row_order
from tokenyard.compat.deep_ep._normal import handle_parts, ranks_as_ids, unpacked_bias

_UNMODELLED: dict[str, Callable[[Fields], object]] = {
    "use_logfmt": lambda given: given.get("use_logfmt"),
    # Its rows are still being written as the call begins.
    "overlap": lambda given: given.get("overlap"),
    "NVFP4 with UE8M0 scales": lambda given: (
        given.get("use_nvfp4") and (given.use_ue8m0 or given.get("use_ue8m0_for_sf"))
    ),
    "NVFP4 in the normal mode": lambda given: (
        isinstance(given.x, tuple) and len(given.x) == 3
    ),
    "the normal mode without NVLink": lambda given: (
        "config" in given
        and getattr(given.self, "disable_nvlink_for_normal_mode", False)
    ),
    "defer_epilogue": lambda given: given.get("defer_epilogue"),
}
"""Ways to call some build for which the contract has no answer."""


def _if_modelled(tap: Tap) -> Tap:
    def checked(given: Fields) -> Seen | None:
        for way, is_used in _UNMODELLED.items():
            if is_used(given):
                warnings.warn(
                    f"DeepEP's calls with {way} are not recorded", stacklevel=3
                )
                return None
        return tap(given)

    return checked


def _settled(result: Any) -> Any:
    """Waits for the event, which sorts V2's rows, and calls the hook in the caller's place."""
    has_hook = not hasattr(result[-1], "event")
    event = result[-2 if has_hook else -1]
    if event.event is not None:
        event.current_stream_wait()
    if not has_hook or result[-1] is None:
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
        # V1 takes the event in a wrapper, and V2 without.
        previous = given.get("previous_event")
        if (event := getattr(previous, "event", previous)) is not None:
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
            **named_rows("x", "sf", given.x),
            "topk_idx": ids.long(),
            "topk_weights": given.topk_weights,
        }

    def outputs(result: Any) -> dict[str, Any]:
        found = dispatched(result)
        if has_ids:
            return {**found, "num_recv_tokens_per_expert": as_counts(result[3])}
        # The handle of a call with `num_worst_tokens` has spare rows.
        handle = given.handle or result[4]
        rows = int(handle[0][-1, given.self.rank]) if len(handle) == 6 else None
        return {name: own[:rows] for name, own in found.items() if own is not None}

    return _seen("v1_dispatch", given, params, inputs, outputs)


def _summed(given: Fields) -> dict[str, Any]:
    biases = zip(("bias_0", "bias_1"), unpacked_bias(given.bias), strict=True)
    return {"x": given.x, "topk_weights": given.topk_weights, **dict(biases)}


def _tap_combine(given: Fields) -> Seen:
    def inputs() -> dict[str, Any]:
        weights = given.topk_weights
        ids = ranks_as_ids(
            handle_parts(given.handle)[0].cpu(),
            None if weights is None else weights.shape[1],
        )
        return {**_summed(given), "topk_idx": ids}

    return _seen(
        "v1_combine", given, {"num_experts": given.self.group_size}, inputs, combined
    )


def _tap_ll_dispatch(given: Fields) -> Seen:
    params = {
        "num_experts": given.num_experts,
        "max_tokens": given.num_max_dispatch_tokens_per_rank,
    }
    is_nvfp4 = bool(given.get("use_nvfp4"))
    if not is_nvfp4:
        params.update({name: bool(given[name]) for name in FP8_FLAGS})

    def inputs() -> dict[str, Any]:
        return {
            "x": given.x,
            "topk_idx": given.topk_idx.long(),
            "topk_weights": given.get("topk_weights"),
            "x_global_scale": given.x_global_scale.flatten()[:1] if is_nvfp4 else None,
        }

    return _seen(
        "nvfp4_ll_dispatch" if is_nvfp4 else "ll_dispatch",
        given,
        params,
        inputs,
        lambda result: dispatched_at_once(result, is_nvfp4),
    )


def _tap_ll_combine(given: Fields) -> Seen:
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


def _tap_v2_dispatch(given: Fields) -> Seen:
    handle = given.handle
    params = dispatch_params(
        given.self,
        handle,
        (given.num_experts, given.num_max_tokens_per_rank, given.expert_alignment),
        given.do_cpu_sync,
        given.do_expand,
        given.do_zero_padding,
    )

    def inputs() -> dict[str, Any]:
        return {
            **named_rows("x", "sf", given.x),
            "topk_idx": (given if handle is None else handle).topk_idx.long(),
            "topk_weights": given.topk_weights,
            **({} if handle is None else row_order(handle, given.do_expand)),
        }

    if handle is None:
        return _seen("dispatch", given, params, inputs, dispatched_with_handle)
    return _seen("cached_dispatch", given, params, inputs, dispatched)


def _tap_v2_combine(given: Fields) -> Seen:
    handle = given.handle

    def inputs() -> dict[str, Any]:
        return {
            **_summed(given),
            "topk_idx": handle.topk_idx.long(),
            **row_order(handle, handle.do_expand),
        }

    return _seen("combine", given, combine_params(given.self, handle), inputs, combined)


V1_TAPS = {
    "dispatch": _if_modelled(_tap_dispatch),
    "combine": _if_modelled(_tap_combine),
    "low_latency_dispatch": _if_modelled(_tap_ll_dispatch),
    "low_latency_combine": _if_modelled(_tap_ll_combine),
}
V2_TAPS = {
    "dispatch": _if_modelled(_tap_v2_dispatch),
    "combine": _if_modelled(_tap_v2_combine),
}
