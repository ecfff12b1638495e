"""`NVLinkTwoSidedAlltoAll` and its kernels, in the terms of `flashinfer-mnnvl`."""

from typing import Any

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._recorder import Member, Seen

_PREPARED = (
    *("local_expert_ids", "local_scales", "send_cumsum", "send_indices"),
    *("recv_cumsum", "recv_indices", "backward_indices", "gathered_expert_statics"),
)
_SIZES = "max_token_count_per_rank", "expert_count", "slot_count", "top_k"


def run(communication: Any, kernels: Any, call: Call) -> dict[str, Any] | None:
    """The class keeps its plan to itself, so its kernels are called on its workspaces."""
    given, operation = call.inputs, call.operation.partition(".")[2]
    place = communication.ep_rank, communication.ep_size
    if operation == "prepare":
        most, *sizes = (call.params[name] for name in _SIZES)
        routing = given.expert_ids, given.get("scales"), given.get("expert_statics")
        results = kernels.prepare(
            *routing, communication._prepare_workspace, most, *place, *sizes
        )
        return dict(zip(_PREPARED, results, strict=True))
    if operation == "combine":
        communication._state = {
            **{
                own: given[own]
                for own in ("send_cumsum", "recv_cumsum", "recv_indices")
            },
            "backward_recv_indices": given.backward_indices,
            "local_num_tokens": call.params.token_counts[place[0]],
        }
        return {"output": communication.combine(given.x)}
    output = call.outputs.output
    if operation == "comm":
        output.copy_(given.output)
    kernels.alltoallv(
        given.input if operation == "comm" else given.x,
        given.send_cumsum,
        given.send_indices,
        output,
        given.recv_cumsum,
        given.recv_indices,
        communication._workspace,
        *place,
    )
    return None


def seen_prepare(given: Fields) -> Seen:
    return Seen(
        "flashinfer-mnnvl.prepare",
        Member(given.ep_rank, given.ep_size),
        {name: given[name] for name in _SIZES},
        lambda: {
            "expert_ids": given.expert_ids,
            "scales": given.scales,
            "expert_statics": given.expert_statistics,
        },
        lambda results: dict(zip(_PREPARED, results, strict=True)),
    )


def seen_alltoallv(given: Fields) -> Seen:
    """The class moves rows both ways by it."""
    inputs = {
        own: given[own] for own in ("input", "output", "send_indices", "recv_indices")
    }
    inputs.update(
        send_cumsum=given.send_rank_cum_sum, recv_cumsum=given.recv_rank_cum_sum
    )
    return Seen(
        "flashinfer-mnnvl.comm",
        Member(given.ep_rank, given.ep_size),
        {},
        lambda: inputs,
        lambda _: {"output": given.output},
    )
