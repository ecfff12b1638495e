"""`NVLinkOneSidedAlltoAll`, in the terms of `nvlink-one-sided`."""

from typing import Any

import torch

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._recorder import Member, Seen

_PAYLOADS = "hidden_states", "hidden_states_scale", "topk_ids", "topk_weights"


def config_for(library: Any, params: Fields) -> Any:
    return library.NVLinkOneSidedConfig(
        eplb_stats_num_experts=params.num_experts,
        use_low_precision_combine=params.get("low_precision_combine", False),
        sync_protocol=params.sync_protocol,
    )


def _tables(communication: Any) -> dict[str, torch.Tensor]:
    """Where the last dispatch sent each token, from the workspace."""
    step, index = communication._round, communication._index
    fields = {"topk_target_ranks": index.TOPK_TARGET_RANKS_OFFSET_INDEX}
    if not step["sentinel"]:
        fields["topk_target_indices"] = index.TOPK_TARGET_INDICES_OFFSET_INDEX
    shape = step["local_num_tokens"], communication.params.top_k
    return {
        name: communication._workspace_view(
            int(communication.metainfo[field]), torch.int32, shape
        )
        for name, field in fields.items()
    }


def _dispatched(communication: Any, result: Any) -> dict[str, Any]:
    return {
        **{f"recv_{name}": getattr(result, name) for name in _PAYLOADS},
        "eplb_gathered_stats": result.eplb_gathered_stats,
        **_tables(communication),
    }


def run(communication: Any, call: Call) -> dict[str, Any]:
    if call.operation.endswith(".combine"):
        return {"output": communication.combine(call.inputs.expert_output)}
    return _dispatched(communication, communication.dispatch(**call.inputs))


def _member(given: Fields) -> Member | None:
    """None if a rank is masked: it makes no call, and a capture needs all."""
    own, mask = given["self"], given.active_rank_mask
    if mask is not None and (
        mask.tolist() != own.active_rank_mask(range(own.ep_size)).tolist()
    ):
        return None
    group = own.bootstrap.process_group
    return Member(own.ep_rank, own.ep_size) if group is None else Member.of(group)


def _step(communication: Any) -> dict[str, Any]:
    step = communication._round
    return {
        "max_tokens": step["tokens_per_rank"],
        "sync_protocol": "sentinel" if step["sentinel"] else "fence",
    }


def seen_dispatch(given: Fields) -> Seen | None:
    own, member = given["self"], _member(given)
    if member is None:
        return None
    params = {
        "num_experts": own.params.num_experts,
        "invalid_expert_id": own.params.invalid_expert_id,
    }

    def inputs() -> dict[str, Any]:
        named = {name: given[name] for name in (*_PAYLOADS, "eplb_local_stats")}
        return {**named, "topk_ids": given.topk_ids.int()}

    def note(_: Any) -> None:
        # The call itself chooses the protocol.
        params.update(_step(own))
        if own._round["sentinel"]:
            params["dispatch_format"] = getattr(
                own.params.dispatch_format, "name", "BF16"
            )

    return Seen(
        "nvlink-one-sided.dispatch",
        member,
        params,
        inputs,
        lambda result: _dispatched(own, result),
        note=note,
    )


def seen_combine(given: Fields) -> Seen | None:
    own, member = given["self"], _member(given)
    if member is None or own._round is None:
        return None
    is_fp8 = bool(own.config.use_low_precision_combine)
    return Seen(
        "nvlink-one-sided.combine",
        member,
        {**_step(own), "low_precision_combine": is_fp8},
        lambda: {"expert_output": given.expert_output.flatten(0, -2), **_tables(own)},
        lambda sums: {"output": sums},
    )
