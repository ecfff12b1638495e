import re
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
from ranks import on_ranks, routing

from tokenyard import compat
from tokenyard.compat.token_switch import Routing, TokenSwitch, TokenSwitchNCCL


def switch(experts=16, tokens=4, room=16, row_bytes=16):
    return TokenSwitchNCCL(dist.group.WORLD, experts, tokens, room, row_bytes)


def rows_of(*values):
    return torch.tensor(values)[:, None].repeat(1, 8).bfloat16()


@on_ranks
def test_a_token_arrives_once_with_its_local_ids_packed_to_the_left(rank):
    ours = switch()
    counts = torch.full([5], 9, dtype=torch.int32)
    plan = ours.create_routing(torch.tensor([[7, 2, 5]]), counts)
    rows, weights, ids = ours.dispatch(
        plan, rows_of(rank + 1), torch.tensor([[0.5, 0.25, 0.125]]), 16
    )
    assert (
        counts.tolist()
        == [[0, 0, 4, 0, 9], [0, 4, 0, 4, 9], [0, 0, 0, 0, 9], [0, 0, 0, 0, 9]][rank]
    )
    assert rows[:, 0].tolist() == ([1, 2, 3, 4] if rank < 2 else [0] * 4) + [0] * 12
    assert ids[0].tolist() == [[2, -1, -1], [1, 3, -1], [-1] * 3, [-1] * 3][rank]
    assert (
        weights[0].tolist() == [[0.25, 0, 0], [0.125, 0.5, 0], [0] * 3, [0] * 3][rank]
    )
    assert ours.combine(plan, rows * (rank + 1))[0, 0] == 3 * (rank + 1)


@on_ranks
def test_tokens_get_a_gradient_from_each_rank_and_weights_get_none(rank):
    ours = switch()
    ids, weights = routing(rank, 16, 3)
    tokens = torch.ones(rank, 8, dtype=torch.bfloat16, requires_grad=True)
    plan = ours.create_routing(ids)
    rows, own_weights, _ = ours.dispatch(plan, tokens, weights.requires_grad_(), 16)
    (ours.combine(plan, rows * (rank + 1)).sum() + own_weights.sum()).backward()
    assert tokens.grad[:, 0].tolist() == [
        sum({own // 4 + 1 for own in token}) for token in ids.tolist()
    ]
    assert weights.grad is None


@on_ranks
def test_given_buffers_are_returned_and_keep_their_spare_rows_but_from_an_adversary(
    rank,
):
    ours = switch()
    plan = ours.create_routing(torch.tensor([[4 * rank]]))
    out = torch.ones(16, 8).bfloat16(), torch.ones(16, 1), torch.ones(16, 1).long()
    arguments = plan, rows_of(5.0).requires_grad_(), torch.ones(1, 1)
    assert ours.dispatch(*arguments, out=out) is out
    assert out[0][:, 0].tolist() == [5] + [1] * 15 and not out[0].requires_grad
    compat.settings.adversarial = True
    rows, weights, ids = ours.dispatch(*arguments, 16)
    assert rows[0, 0] == 5 and rows[1:].isnan().all()
    assert (weights[1:] == 0).all() and (ids[1:] == -1).all()


@pytest.mark.parametrize(("node", "total"), [(None, 1.5), (2, 1.0)])
@on_ranks
def test_another_nodes_sum_is_rounded_before_it_is_added(rank, node, total):
    compat.settings.ranks_per_node = node
    ours = switch()
    plan = ours.create_routing(torch.tensor([[0, 4, 8, 12]])[: int(rank == 0)])
    found = ours.combine(plan, rows_of([256.0, 1.0, -256.0, 0.5][rank]))
    assert found[:, 0].tolist() == [total][: int(rank == 0)]


@on_ranks
def test_the_switch_has_the_librarys_errors_and_limits(rank):
    for sizes, cause in (
        ({"experts": 6}, "do not divide"),
        ({"tokens": 8196, "room": 9000}, "8192"),
        ({"room": 3}, "max_recv"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            switch(**sizes)
    ours = switch(room=4)
    with pytest.raises(RuntimeError, match="rank 0 receives 8 rows"):
        ours.create_routing(torch.zeros(2, 1).long())
    with pytest.raises(RuntimeError, match="5 tokens"):
        ours.create_routing(torch.full([5, 1], -1))
    plan, weights = ours.create_routing(torch.tensor([[rank]])), torch.ones(1, 1)
    with pytest.raises(ValueError, match="max_recv_tokens is required"):
        ours.dispatch(plan, rows_of(1), weights)
    with pytest.raises(ValueError, match="contiguous"):
        ours.dispatch(plan, torch.ones(1, 16).bfloat16()[:, ::2], weights, 4)
    with pytest.raises(RuntimeError, match="bfloat16"):
        ours.dispatch(plan, torch.ones(1, 8), weights, 4)
    with pytest.raises(RuntimeError, match="max_token_bytes"):
        ours.dispatch(plan, torch.ones(1, 16).bfloat16(), weights, 4)
    with pytest.raises(RuntimeError, match="^nccl_ep error"):
        ours.dispatch(plan, rows_of(1), weights, 3)


@on_ranks
def test_ranks_that_make_different_calls_are_told_so(rank):
    ours = switch()
    plan = ours.create_routing(torch.tensor([[0]]))
    with pytest.raises(
        RuntimeError,
        match="rank 2 called nccl-ep.combine .* and rank 0 nccl-ep.dispatch",
    ):
        ours.combine(plan, rows_of(1)) if rank == 2 else ours.dispatch(
            plan, rows_of(1), torch.ones(1, 1), 16
        )


def test_a_subclass_gets_autograd_from_its_two_methods():
    class Reversing(TokenSwitch):
        _max_recv_tokens_per_rank = 3

        def create_routing(self, topk_idx, per_expert_token_counts=None):
            return Routing(None, topk_idx)

        def _dispatch(self, routing, tokens, weights, rows, *others):
            rows[:2] = tokens.flip(0)

        def _combine(self, routing, rows, tokens):
            tokens.copy_(rows[:2].flip(0))

    with pytest.raises(TypeError, match="abstract"):
        TokenSwitch()
    ours, tokens = Reversing(), torch.ones(2, 1, requires_grad=True)
    plan = ours.create_routing(torch.zeros(2, 1).long())
    rows = ours.dispatch(plan, tokens, torch.ones(2, 1), 3)[0][:2] * torch.tensor(
        [[2.0], [3.0]]
    )
    ours.combine(plan, rows).backward(torch.tensor([[1.0], [10.0]]))
    assert tokens.grad.flatten().tolist() == [3, 20]


def test_the_example_trains_on_four_processes_as_one_process_does(
    torchrun, monkeypatch
):
    monkeypatch.setenv("TOKENYARD_ADVERSARIAL", "1")
    example = Path(__file__).parents[2] / "examples/train_token_switch.py"
    done = torchrun(4, example)
    assert done.returncode == 0, done.stderr
    printed = done.stdout
    losses = [
        tuple(map(float, own))
        for own in re.findall(r"loss (\S+), and in one process (\S+)", printed)
    ]
    assert "step 50" in printed and losses[-1][0] < losses[0][0] / 10
    assert all(ours == pytest.approx(alone, rel=0.05) for ours, alone in losses)
    assert re.search(r"all +250 ", printed)
