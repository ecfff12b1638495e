import os
import subprocess
import sys

import pytest
import torch
import torch.distributed as dist
from ranks import WORLD, of_every_rank, on_ranks, routing, same_bits

from tokenyard import reference
from tokenyard.compat import mindspeed

EXPERTS = 8
NAMES = "routing_weights", "hidden_states", "fc1_weight", "fc2_weight"


def layer_inputs(tokens, dtype, reached=EXPERTS, local=2):
    ids, weights = routing(tokens, reached, 3)
    values = (
        weights,
        torch.randn(tokens, 16),
        torch.randn(local, 16, 8) / 2,
        torch.randn(local, 4, 16),
    )
    return ids, [own.to(dtype).requires_grad_() for own in values]


@pytest.mark.parametrize(
    ("forward", "params"),
    [
        ("ep_forward", {"fused": True}),
        ("ep_forward", {"fused": True, "swiglu_limit": 0.5}),
        ("ep_mc2_forward", {"fused": True}),
    ],
)
@on_ranks
def test_the_layer_and_its_gradients_have_the_references_bits(rank, forward, params):
    # Rank 0 has no tokens, and rank 3 gets none.
    ids, leaves = layer_inputs(3 * rank, torch.bfloat16, reached=6)
    y = getattr(mindspeed, forward)(
        EXPERTS, leaves[0], ids, *leaves[1:], dist.group.WORLD, **params
    )
    gradient = torch.randn_like(y)
    y.backward(gradient)
    own = {
        "selected_experts": ids,
        "grad_output": gradient,
        **dict(zip(NAMES, leaves, strict=True)),
    }
    expected = reference.call(
        "mindspeed.backward", of_every_rank(own), num_experts=EXPERTS, **params
    )[rank]
    assert same_bits(y, expected["output"])
    for name, leaf in zip(NAMES, leaves, strict=True):
        assert same_bits(leaf.grad, expected[f"grad_{name}"]), name


def test_without_a_group_it_is_a_plain_layer_with_dense_weights():
    ids, (_, x, fc1, fc2) = layer_inputs(6, torch.float32, local=EXPERTS)
    dense = torch.rand(6, EXPERTS, requires_grad=True)
    gate, up = (x @ fc1).chunk(2, -1)
    chosen = dense * torch.zeros(6, EXPERTS).scatter(1, ids, 1)
    expected = torch.einsum(
        "eth,te->th", torch.nn.functional.silu(gate) * up @ fc2, chosen
    )
    found = mindspeed.ep_forward(EXPERTS, dense, ids, x.view(2, 3, 16), fc1, fc2)
    results = [
        (y, *torch.autograd.grad(y.square().sum(), (dense, x, fc1, fc2)))
        for y in (found, expected)
    ]
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-3)


@on_ranks
def test_the_steps_follow_the_splits_that_they_are_given(rank):
    world, ids = dist.group.WORLD, torch.tensor([[7, 0], [1, 0]])
    sent, received, counts, loads = mindspeed.dispatch_preprocess(ids, EXPERTS, world)
    assert (sent, received) == ([3, 0, 0, 1], [[3, 0, 0, 1][rank]] * WORLD)
    assert loads.tolist() == [[8, 4], [0, 0], [0, 0], [0, 4]][rank]
    x = torch.tensor([[10.0 * rank], [10.0 * rank + 1]])
    rows, places, later = mindspeed.alltoall_dispatch(
        x, ids, sent, received, EXPERTS, counts, world
    )
    assert places.tolist() == [3, 0, 2, 1] and (later is None) == (rank in (1, 2))
    assert rank != 0 or rows.flatten().tolist() == [
        0,
        1,
        10,
        11,
        20,
        21,
        30,
        31,
        1,
        11,
        21,
        31,
    ]
    with pytest.raises(RuntimeError, match=r"rank 0 expects \[3, 3, 3, 3\] rows"):
        mindspeed.alltoall_dispatch(
            x, ids, sent[::-1], received, EXPERTS, counts, world
        )
    assert mindspeed.all_to_all(torch.arange(4.0) + 10 * rank, world).tolist() == [
        rank + 10 * own for own in range(4)
    ]


@on_ranks
def test_mindspeed_has_the_librarys_errors_and_limits(rank):
    ids, (weights, *others) = layer_inputs(2, torch.float32)
    with pytest.raises(ValueError, match="divisible"):
        mindspeed.ep_forward(6, weights, ids, *others, dist.group.WORLD)
    with pytest.raises(ValueError, match="fused"):
        mindspeed.ep_mc2_forward(
            EXPERTS, weights, ids, *others, dist.group.WORLD, fused=False
        )
    with pytest.raises(RuntimeError, match="MC2.*f32"):
        mindspeed.ep_mc2_forward(EXPERTS, weights, ids, *others, dist.group.WORLD)


def test_the_variable_forces_balance():
    assert mindspeed.force_ep_balance(
        4, torch.zeros(3, 2, dtype=torch.int32)
    ).tolist() == [[0, 1], [2, 3], [0, 1]]
    script = """
import torch
from tokenyard.compat.mindspeed import ep_forward
fc2 = torch.tensor([1.0, 0.0]).view(2, 1, 1)
y = ep_forward(2, torch.ones(2, 1), torch.zeros(2, 1).long(), torch.ones(2, 1), torch.ones(2, 1, 2), fc2)
assert y[0] > 0 and y[1] == 0
"""
    subprocess.run(
        [sys.executable, "-c", script],
        env={**os.environ, "MM_FORCE_EP_BALANCE": "1"},
        check=True,
    )


def test_the_unfused_layer_still_sums_as_the_fused_one():
    ids, (weights, x, fc1, fc2) = layer_inputs(64, torch.bfloat16, local=EXPERTS)
    sent, received, counts, loads = mindspeed.dispatch_preprocess(ids, EXPERTS)
    rows, places, later = mindspeed.alltoall_dispatch(
        x, ids, sent, received, EXPERTS, counts
    )
    inner = mindspeed.swiglu(mindspeed.grouped_matmul(rows, fc1, loads), fused=False)
    steps = (
        mindspeed.grouped_matmul(inner, fc2, loads),
        weights,
        later,
        places,
        sent,
        received,
        EXPERTS,
        counts,
    )
    found = mindspeed.ep_forward(EXPERTS, weights, ids, x, fc1, fc2, fused=False)
    assert same_bits(found, mindspeed.alltoall_combine(*steps))
    assert not same_bits(found, mindspeed.alltoall_combine(*steps, fused=False))
