import re
from pathlib import Path
from unittest import mock

import pytest
import torch
import torch.distributed as dist
from ranks import on_ranks, routing

import tokenyard
from tokenyard import adapters, compat
from tokenyard.compat import token_switch
from tokenyard.compat.token_switch import Routing, TokenSwitch, TokenSwitchNCCL


def switch(experts=16, tokens=4, room=16, row_bytes=16):
    return TokenSwitchNCCL(dist.group.WORLD, experts, tokens, room, row_bytes)


def rows_of(*values):
    return torch.tensor(values)[:, None].repeat(1, 8).bfloat16()


@pytest.mark.parametrize("dtype", [torch.int64, torch.int32])
@on_ranks
def test_a_token_arrives_once_with_its_local_ids_packed_to_the_left(rank, dtype):
    ours = switch()
    counts = torch.full([4], 9, dtype=torch.int32)
    plan = ours.create_routing(
        torch.tensor([[7, 2, 5]], dtype=dtype), counts, layout="flat"
    )
    rows, weights, ids = ours.dispatch(
        plan, rows_of(rank + 1), torch.tensor([[0.5, 0.25, 0.125]]), 16
    )
    assert counts.tolist() == [[0, 0, 4, 0], [0, 4, 0, 4], [0] * 4, [0] * 4][rank]
    assert plan.handle.get_num_recv_tokens() == [4, 4, 0, 0][rank]
    assert rows[:, 0].tolist() == ([1, 2, 3, 4] if rank < 2 else [0] * 4) + [0] * 12
    assert ids[0].tolist() == [[2, -1, -1], [1, 3, -1], [0] * 3, [0] * 3][rank]
    assert (
        weights[0].tolist() == [[0.25, 0, 0], [0.125, 0.5, 0], [0] * 3, [0] * 3][rank]
    )
    assert ours.combine(plan, rows * (rank + 1))[0, 0] == 3 * (rank + 1)


@on_ranks
def test_expert_major_has_a_row_for_each_expert_and_rounds_each_ranks_sum(rank):
    ours, counts = switch(), torch.zeros(4, dtype=torch.int32)
    plan = ours.create_routing(torch.tensor([[7, 2, 5]]), counts, layout="expert_major")
    rows, weights, ids = ours.dispatch(
        plan, rows_of(rank + 1), torch.tensor([[0.5, 0.25, 0.125]]), 16
    )
    used = [4, 8, 0, 0][rank]
    assert ids is None and counts.sum() == plan.handle.get_num_recv_tokens() == used
    assert rows[:used, 0].tolist() == [1, 2, 3, 4, 1, 2, 3, 4][:used]
    assert (
        weights[:used].tolist() == [[0.25] * 4, [0.125] * 4 + [0.5] * 4, [], []][rank]
    )
    # Rank 1's 256 + 1 is 256 in BF16.
    results = rows_of(*[-256] * 4) if rank == 0 else rows_of(*[256] * 4, *[1] * 4)
    assert ours.combine(plan, results)[0, 0] == 0


@pytest.mark.parametrize("layout", ["flat", "expert_major"])
@on_ranks
def test_tokens_and_weights_get_the_gradients_of_a_layer_in_one_process(rank, layout):
    compat.settings.adversarial = True
    ours, (ids, weights) = switch(room=48, row_bytes=32), routing(rank, 16, 3)
    tokens = torch.randn(rank, 8)
    leaves = tokens.requires_grad_(), weights.requires_grad_()
    counts = torch.zeros(4, dtype=torch.int32)
    plan = ours.create_routing(ids, counts, layout=layout)
    used = plan.handle.get_num_recv_tokens()
    rows, own_weights, own_ids = ours.dispatch(plan, tokens, weights, 50)
    if layout == "flat":
        factors = (own_weights * (own_ids + 4 * rank))[:used].sum(1)
    else:
        factors = own_weights[:used] * (torch.repeat_interleave(counts) + 4 * rank)
    found = ours.combine(plan, rows[:used] * factors[:, None])
    wanted = tokens * (weights * ids).sum(1, keepdim=True)
    torch.testing.assert_close(
        *(torch.autograd.grad(own.square().sum(), leaves) for own in (found, wanted))
    )


@on_ranks
def test_given_buffers_are_returned_and_keep_their_spare_rows_but_from_an_adversary(
    rank,
):
    ours = switch()
    plan = ours.create_routing(torch.tensor([[4 * rank]]), layout="flat")
    out = torch.ones(16, 8).bfloat16(), torch.ones(16, 1), torch.ones(16, 1).long()
    arguments = plan, rows_of(5.0).requires_grad_(), torch.full([1, 1], 3.0)
    assert ours.dispatch(*arguments, out=out) is out and not out[0].requires_grad
    assert [own[:, 0].tolist() for own in out] == [
        [own] + [1] * 15 for own in (5, 3, 0)
    ]
    compat.settings.adversarial = True
    rows, weights, ids = ours.dispatch(*arguments, 16)
    assert rows[0, 0] == 5 and rows[1:].isnan().all()
    assert weights[1:].isnan().all() and (ids[1:] > 16).all()


@on_ranks
def test_with_no_room_given_the_caller_sizes_each_flat_output(rank):
    ours, ids = switch(room=0), torch.tensor([[0]])
    plan = ours.create_routing(ids, layout="flat")
    used = plan.handle.get_num_recv_tokens()
    rows, _, _ = ours.dispatch(plan, rows_of(rank), torch.ones(1, 1), used)
    assert rows[:, 0].tolist() == ([0, 1, 2, 3] if rank == 0 else [])
    with pytest.raises(RuntimeError, match="expert_major needs"):
        ours.create_routing(ids, layout="expert_major")


@pytest.mark.parametrize(("node", "total"), [(None, 1.5), (2, 1.0)])
@on_ranks
def test_another_nodes_sum_is_rounded_before_it_is_added(rank, node, total):
    compat.settings.ranks_per_node = node
    ours = switch()
    plan = ours.create_routing(
        torch.tensor([[0, 4, 8, 12]])[: int(rank == 0)], layout="flat"
    )
    found = ours.combine(plan, rows_of([256.0, 1.0, -256.0, 0.5][rank]))
    assert found[:, 0].tolist() == [total][: int(rank == 0)]


@on_ranks
def test_the_switch_has_the_librarys_errors_and_limits(rank):
    for sizes, cause in (
        ({"experts": 6}, "do not divide"),
        ({"row_bytes": 24}, "multiple of 16"),
        ({"room": 3}, "max_recv"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            switch(**sizes)
    ours = switch(room=4)
    with pytest.raises(RuntimeError, match="rank 0 receives 8 rows"):
        ours.create_routing(torch.zeros(2, 1).long(), layout="flat")
    with pytest.raises(RuntimeError, match="5 tokens"):
        ours.create_routing(torch.full([5, 1], -1), layout="flat")
    ids, weights = torch.tensor([[rank]]), torch.ones(1, 1)
    with pytest.raises(ValueError, match="layout must be one of"):
        ours.create_routing(ids, layout="rank_major")
    with pytest.raises(TypeError, match="int32 or int64"):
        ours.create_routing(ids.short(), layout="flat")
    with pytest.raises(RuntimeError, match="with 4 elements"):
        ours.create_routing(ids, torch.zeros(5, dtype=torch.int32), layout="flat")
    plan = ours.create_routing(ids, layout="flat")
    with pytest.raises(ValueError, match="max_recv_tokens is required"):
        ours.dispatch(plan, rows_of(1), weights)
    with pytest.raises(ValueError, match="contiguous"):
        ours.dispatch(plan, torch.ones(1, 16).bfloat16()[:, ::2], weights, 4)
    with pytest.raises(RuntimeError, match="f64"):
        ours.dispatch(plan, torch.ones(1, 2).double(), weights, 4)
    with pytest.raises(RuntimeError, match="max_token_bytes"):
        ours.dispatch(plan, torch.ones(1, 16).bfloat16(), weights, 4)
    with pytest.raises(ValueError, match="at least 4 rows"):
        ours.dispatch(plan, rows_of(1), weights, 3)
    with pytest.raises(RuntimeError, match="^nccl_ep error"):
        ours.dispatch(
            plan, rows_of(1), weights, out=(rows_of(*range(4)), torch.ones(4, 1), None)
        )


@on_ranks
def test_ranks_that_make_different_calls_are_told_so(rank):
    ours = switch()
    plan = ours.create_routing(torch.tensor([[0]]), layout="flat")
    with pytest.raises(
        RuntimeError,
        match="rank 2 called nccl-ep.combine .* and rank 0 nccl-ep.dispatch",
    ):
        ours.combine(plan, rows_of(1)) if rank == 2 else ours.dispatch(
            plan, rows_of(1), torch.ones(1, 1), 16
        )


def test_a_subclass_gets_autograd_from_its_four_methods():
    class Reversing(TokenSwitch):
        max_recv_tokens_per_rank = 3
        _alloc_dispatch_outputs = TokenSwitchNCCL._alloc_dispatch_outputs

        def create_routing(self, topk_idx, per_expert_token_counts=None, *, layout):
            return Routing(None, topk_idx, layout)

        def _combine_backward(self, routing, tokens, rows):
            rows[:2] = tokens.flip(0)

        def _combine(self, routing, rows, tokens):
            tokens.copy_(rows[:2].flip(0))

        def _dispatch(self, routing, tokens, weights, rows, own_weights, ids):
            rows[:2], own_weights[:2] = tokens.flip(0), weights.flip(0)

        def _dispatch_backward(self, routing, rows, own_weights, tokens, weights):
            tokens[:], weights[:] = rows[:2].flip(0), own_weights[:2].flip(0)

    with pytest.raises(TypeError, match="abstract"):
        TokenSwitch()
    tokens, weights = (
        torch.tensor(own, requires_grad=True) for own in ([[5.0], [7]], [[3.0], [2]])
    )
    ours = Reversing()
    plan = ours.create_routing(torch.zeros(2, 1).long(), layout="flat")
    rows, own_weights, _ = ours.dispatch(plan, tokens, weights, 3)
    ours.combine(plan, rows * own_weights).backward(torch.tensor([[1.0], [10.0]]))
    assert tokens.grad.flatten().tolist() == [3, 20]
    assert weights.grad.flatten().tolist() == [5, 70]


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
    assert all(ours == pytest.approx(alone, abs=2e-4) for ours, alone in losses)
    moved, apart = map(float, re.search(r"by (\S+), and is (\S+)", printed).groups())
    assert moved > 1 and apart < moved / 1000
    assert re.search(r"all +250 ", printed)


@pytest.mark.parametrize(
    ("launcher", "members", "node"),
    [
        ({"LOCAL_WORLD_SIZE": "2"}, [0, 1, 2, 3], 2),
        ({"SLURM_NTASKS_PER_NODE": "2", "SLURM_NTASKS": "4"}, [0, 1, 2, 3], 2),
        ({"SLURM_NTASKS_PER_NODE": "1", "SLURM_NTASKS": "1"}, [0, 1, 2, 3], 4),
        ({"LOCAL_WORLD_SIZE": "2"}, [0, 2], 1),
    ],
)
@on_ranks
def test_a_record_on_gpus_has_the_groups_ranks_on_one_machine_as_a_node(
    rank, launcher, members, node, tmp_path
):
    group = dist.new_group(members)
    compat.settings.ranks_per_node = node
    if rank in members:
        adapter = adapters.TokenSwitch(token_switch, device="cuda")
        with mock.patch.dict("os.environ", launcher), adapter.record(tmp_path):
            own = TokenSwitchNCCL(group, 16, 4, 16, 128)
            routed = own.create_routing(routing(4, 16, 8)[0], layout="flat")
            own.combine(routed, torch.randn(16, 64).bfloat16())
    dist.barrier()
    files = sorted(tmp_path.iterdir())
    assert tokenyard.check(*files)
    assert (
        re.search(rb"ranks_per_node\D+(\d+)", files[0].read_bytes())[1] == b"%d" % node
    )
