"""Stands in for MindSpeed-MM's `ep_dispatcher` (Ascend/MindSpeed-MM@57069cd5), as it runs on an NPU.

Rows follow the splits and the indices that the steps are given, and each step has its gradient.
"""

import os
import random
from typing import Any

import torch
import torch.distributed as dist

from tokenyard.compat._cost import Exchange, pairs_in_row
from tokenyard.compat._gradient import differentiable
from tokenyard.compat._group import ALONE, Group, require
from tokenyard.compat._settings import next_seed

__all__ = [
    "FORCE_EP_BALANCE",
    "all_to_all",
    "alltoall_combine",
    "alltoall_dispatch",
    "clamp_swiglu",
    "dispatch_preprocess",
    "ep_forward",
    "ep_mc2_forward",
    "force_ep_balance",
    "grouped_matmul",
    "swiglu",
]

FORCE_EP_BALANCE = int(os.environ.get("MM_FORCE_EP_BALANCE", "0")) == 1

_Splits = list[int] | None
_ProcessGroup = dist.ProcessGroup | None


def _computed(
    operation: str, inputs: dict[str, torch.Tensor], result: str, **params: Any
) -> torch.Tensor:
    """An operation of this rank alone, with gradients for its floating-point inputs."""
    names = [name for name, tensor in inputs.items() if tensor.is_floating_point()]

    def run(**more: torch.Tensor) -> Any:
        return ALONE.run(f"mindspeed.{operation}", {**inputs, **more}, **params)

    def backward(gradient: torch.Tensor) -> list[torch.Tensor]:
        found = run(**{f"grad_{result}": gradient})
        return [found[f"grad_{name}"] for name in names]

    value: torch.Tensor = differentiable(
        lambda: run()[result], backward, *map(inputs.__getitem__, names), rereads=True
    )
    return value


def grouped_matmul(
    x: torch.Tensor, weight: torch.Tensor, group_list: torch.Tensor, fused: bool = True
) -> torch.Tensor:
    """`group_list` has each expert's rows. The unfused one also takes transposed matrices."""
    matrices = weight.mT if not fused and weight.shape[1] != x.shape[1] else weight
    return _computed(
        "grouped_matmul",
        {"x": x, "weight": matrices, "group_list": group_list.long()},
        "y",
    )


def clamp_swiglu(
    inputs: torch.Tensor, dim: int = -1, fused: bool = True, limit: float = 0.0
) -> torch.Tensor:
    if dim % inputs.dim() != inputs.dim() - 1:
        raise NotImplementedError("the stand-in splits the last axis alone")
    rows = {"x": inputs.reshape(-1, inputs.shape[-1])}
    values = _computed("swiglu", rows, "y", fused=bool(fused), swiglu_limit=limit)
    return values.view(*inputs.shape[:-1], values.shape[1])


def swiglu(inputs: torch.Tensor, dim: int = -1, fused: bool = True) -> torch.Tensor:
    return clamp_swiglu(inputs, dim, fused)


def force_ep_balance(num_experts: int, selected_experts: torch.Tensor) -> torch.Tensor:
    found = ALONE.run(
        "mindspeed.force_balance",
        {"selected_experts": selected_experts.long()},
        num_experts=num_experts,
    )
    ids: torch.Tensor = found.selected_experts
    return ids.to(selected_experts.dtype)


def _exchanged(
    group: Group, rows: torch.Tensor, sent: _Splits, received: _Splits
) -> torch.Tensor:
    def deal(ranks: list[tuple[torch.Tensor, _Splits, _Splits]]) -> list[torch.Tensor]:
        even = [[len(own) // group.size] * group.size for own, _, _ in ranks]
        parts = [
            torch.split(own, sizes or even[rank])
            for rank, (own, sizes, _) in enumerate(ranks)
        ]
        for rank, (_, _, sizes) in enumerate(ranks):
            arriving = [len(own[rank]) for own in parts]
            expected = list(sizes or even[rank])
            require(
                arriving == expected,
                f"rank {rank} expects {expected} rows from the ranks, and is sent {arriving}",
            )
        return [torch.cat([own[rank] for own in parts]) for rank in range(group.size)]

    moved: torch.Tensor = differentiable(
        lambda: group.collect("all_to_all", (rows, sent, received), deal),
        lambda gradient: [_exchanged(group, gradient, received, sent)],
        rows,
    )
    return moved


def all_to_all(
    input_: torch.Tensor,
    process_group: _ProcessGroup,
    scatter_dim: int = 2,
    gather_dim: int = 1,
    scatter_sizes: _Splits = None,
    gather_sizes: _Splits = None,
) -> torch.Tensor:
    """Of rows: upstream ignores the two axes too. It is not timed."""
    return _exchanged(
        Group(process_group or dist.group.WORLD), input_, scatter_sizes, gather_sizes
    )


def _unsorted(rows: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """`rows[places]`, with a gradient that is copied and not summed, and so keeps a -0."""
    if len(rows) != places.numel():
        raise AssertionError(
            f"there are {len(rows)} rows, and {places.numel()} indices"
        )
    return torch.empty_like(rows).index_copy(0, places.flatten().argsort(), rows)


def _weighted_sum(
    rows: torch.Tensor, places: torch.Tensor, weights: torch.Tensor, fused: bool
) -> torch.Tensor:
    """By the combine of one rank with one expert, whose rows are in the order of their slots."""
    order = list(range(weights.shape[1]))
    if (seed := next_seed()) is not None:
        random.Random(seed).shuffle(order)
    inputs = {
        "expert_output": _unsorted(rows, places.view(weights.shape)[:, order]),
        "routing_weights": weights[:, order],
        "selected_experts": torch.zeros(weights.shape, dtype=torch.int64),
    }
    return _computed("combine", inputs, "output", num_experts=1, fused=bool(fused))


def _sorted(
    tokens: torch.Tensor, ids: torch.Tensor, experts: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """A row for each slot, by id, and where each went: the dispatch of one rank."""
    found = ALONE.run(
        "mindspeed.dispatch",
        {"hidden_states": tokens, "selected_experts": ids.long()},
        num_experts=experts,
    )
    places = found.unpermute_indices

    def backward(gradient: torch.Tensor) -> list[torch.Tensor]:
        if ids.shape[1] == 1:
            return [gradient[places]]
        return [_weighted_sum(gradient, places, gradient.new_ones(ids.shape), True)]

    return differentiable(lambda: found.pop("expert_input"), backward, tokens), places


def _as_matrix(ids: torch.Tensor) -> torch.Tensor:
    return ids[:, None] if ids.dim() == 1 else ids.flatten(0, -2)


def _local_experts(experts: int, group: Group) -> int:
    if experts % group.size:
        raise ValueError(
            f"Number of experts ({experts}) must be divisible by expert parallel size ({group.size})."
        )
    return experts // group.size


def _charged(
    result: torch.Tensor,
    exchange: Exchange,
    group: Group,
    ids: torch.Tensor,
    name: str,
    parts: tuple[str, str],
) -> torch.Tensor:
    """`parts` are what is timed now, and for the result's gradient."""
    ids = ids.clamp(max=exchange.experts - 1)
    exchange.charge(group, name, parts[0], ids)
    if result.requires_grad:
        result.register_hook(
            lambda _: exchange.charge(group, f"{name}, backward", parts[1], ids, True)
        )  # type: ignore[no-untyped-call]
    return result


def dispatch_preprocess(
    selected_experts: torch.Tensor,
    num_global_experts: int,
    ep_group: _ProcessGroup = None,
) -> tuple[list[int], list[int], torch.Tensor, torch.Tensor]:
    """The rows to and from each rank, and those for each local expert: by sender, and in all."""
    group, experts, ids = (
        Group(ep_group),
        num_global_experts,
        _as_matrix(selected_experts),
    )
    _local_experts(experts, group)
    found = group.run(
        "mindspeed.preprocess", {"selected_experts": ids.long()}, num_experts=experts
    )
    Exchange("mindspeed", experts, 8).charge(
        group, "dispatch_preprocess", "prepare", ids.clamp(max=experts - 1)
    )
    splits = found.input_splits.tolist(), found.output_splits.tolist()
    return *splits, found.recv_counts.to(ids.dtype), found.tokens_per_expert


def alltoall_dispatch(
    hidden_states: torch.Tensor,
    selected_experts: torch.Tensor,
    input_splits: list[int],
    output_splits: list[int],
    num_global_experts: int,
    num_global_tokens_per_local_expert: torch.Tensor,
    ep_group: _ProcessGroup = None,
    fused: bool = True,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor | None]:
    """The experts' rows, and the indices of the sorts before and after the exchange."""
    group, experts, ids = (
        Group(ep_group),
        num_global_experts,
        _as_matrix(selected_experts),
    )
    local = _local_experts(experts, group)
    rows, places = _sorted(hidden_states, ids, experts)
    rows, later_places = _exchanged(group, rows, input_splits, output_splits), None
    if len(rows) > 0:
        counts = num_global_tokens_per_local_expert.flatten()
        arrived_for = torch.arange(local).repeat(group.size).repeat_interleave(counts)
        rows, later_places = _sorted(rows, arrived_for[:, None], local)
    exchange = Exchange("mindspeed", experts, pairs_in_row(rows))
    return (
        _charged(
            rows, exchange, group, ids, "alltoall_dispatch", ("dispatch", "combine")
        ),
        places,
        later_places,
    )


def alltoall_combine(
    hidden_states: torch.Tensor,
    routing_weights: torch.Tensor,
    post_dispatch_unpermute_indices: torch.Tensor | None,
    unpermute_indices: torch.Tensor,
    input_splits: list[int],
    output_splits: list[int],
    num_global_experts: int,
    num_global_tokens_per_local_expert: torch.Tensor,
    ep_group: _ProcessGroup = None,
    fused: bool = True,
) -> torch.Tensor:
    """Each token's rows times their weights, summed, in the type of the weights."""
    group = Group(ep_group)
    local = _local_experts(num_global_experts, group)
    rows = hidden_states
    if len(rows) > 0:
        assert post_dispatch_unpermute_indices is not None, (
            "rows arrived, so their indices are needed"
        )
        rows = _unsorted(rows, post_dispatch_unpermute_indices)
    rows = _exchanged(group, rows, output_splits, input_splits)
    tokens = _weighted_sum(rows, unpermute_indices, routing_weights, fused)
    # The time depends on each slot's rank alone.
    ids = (local * torch.arange(group.size)).repeat_interleave(
        torch.tensor(input_splits)
    )[unpermute_indices]
    exchange = Exchange("mindspeed", num_global_experts, pairs_in_row(hidden_states))
    return _charged(
        tokens,
        exchange,
        group,
        ids.view(routing_weights.shape),
        "alltoall_combine",
        ("combine", "dispatch"),
    )


def _ids_in_use(num_experts: int, selected: torch.Tensor) -> torch.Tensor:
    return force_ep_balance(num_experts, selected) if FORCE_EP_BALANCE else selected


def ep_forward(
    num_experts: int,
    routing_weights: torch.Tensor,
    selected_experts: torch.Tensor,
    hidden_states: torch.Tensor,
    fc1_weight: torch.Tensor,
    fc2_weight: torch.Tensor,
    ep_group: _ProcessGroup = None,
    fused: bool = True,
    swiglu_limit: float = 0.0,
) -> torch.Tensor:
    """The whole layer, as [tokens, hidden]. The weights may have a column for every expert."""
    ids = _ids_in_use(num_experts, selected_experts)
    weights = (
        routing_weights
        if routing_weights.shape == ids.shape
        else routing_weights.gather(1, ids)
    )
    tokens = hidden_states.view(-1, hidden_states.shape[-1])
    sent, received, counts, loads = dispatch_preprocess(ids, num_experts, ep_group)
    shared = sent, received, num_experts, counts, ep_group
    rows, places, later_places = alltoall_dispatch(tokens, ids, *shared, fused)
    inner = clamp_swiglu(
        grouped_matmul(rows, fc1_weight, loads, fused), -1, fused, swiglu_limit
    )
    rows = grouped_matmul(inner, fc2_weight, loads, fused)
    exchange = Exchange(
        "mindspeed", num_experts, tokens.shape[1], intermediate=fc2_weight.shape[1]
    )
    _charged(rows, exchange, Group(ep_group), ids, "experts", ("experts", "experts"))
    # Upstream does not pass `fused` on to this step.
    return alltoall_combine(rows, weights, later_places, places, *shared)


def ep_mc2_forward(
    num_experts: int,
    routing_weights: torch.Tensor,
    selected_experts: torch.Tensor,
    hidden_states: torch.Tensor,
    fc1_weight: torch.Tensor,
    fc2_weight: torch.Tensor,
    ep_group: _ProcessGroup = None,
    fused: bool = True,
    swiglu_limit: float = 0.0,
) -> torch.Tensor:
    """The same layer, with the exchange fused into the products, and within that operator's limits."""
    if not fused:
        raise ValueError("ep mc2 only support fused = True")
    ids = _ids_in_use(num_experts, selected_experts)
    group = Group(ep_group or dist.group.WORLD)
    inputs = {
        "hidden_states": hidden_states.view(-1, hidden_states.shape[-1]),
        "routing_weights": routing_weights,
        "fc1_weight": fc1_weight,
        "fc2_weight": fc2_weight,
    }

    def run(operation: str, **more: torch.Tensor) -> Any:
        params: dict[str, Any] = {
            "num_experts": num_experts,
            "dispatcher": "mc2",
            "swiglu_limit": swiglu_limit,
        }
        return group.run(
            f"mindspeed.{operation}",
            {**inputs, **more, "selected_experts": ids.long()},
            **params,
        )

    def backward(gradient: torch.Tensor) -> list[torch.Tensor]:
        found = run("backward", grad_output=gradient)
        return [found[f"grad_{name}"] for name in inputs]

    tokens = differentiable(
        lambda: run("forward").output, backward, *inputs.values(), rereads=True
    )
    exchange = Exchange(
        "mindspeed-mc2", num_experts, tokens.shape[1], intermediate=fc2_weight.shape[1]
    )
    return _charged(tokens, exchange, group, ids, "ep_mc2_forward", ("layer", "layer"))
