import subprocess
import sys

import pytest
import torch
import torch.distributed as dist
from ranks import WORLD, on_ranks, routing

from tokenyard import adapters, compat
from tokenyard._result import Fields
from tokenyard.compat import flashinfer
from tokenyard.compat.flashinfer import NVLinkOneSidedConfig, QuantFormat, kernels

EXPERTS, TOP_K, MOST = 16, 3, 12


def communication(
    rank, backend, ranks=WORLD, top_k=TOP_K, hidden=8, group=None, **options
):
    return flashinfer.create_communication(
        flashinfer.BootstrapConfig(ranks, rank, process_group=group),
        flashinfer.MoEEpCommParams(EXPERTS, top_k, MOST, hidden, **options),
        backend,
    )


def layer(own, x, ids, weights):
    """Expert e multiplies by e."""
    received = own.dispatch(x, ids, weights)
    is_local = received.topk_ids // own.num_local_experts == own.ep_rank
    factors = (received.topk_weights * received.topk_ids).where(is_local, 0)
    return own.combine(
        (received.hidden_states * factors.sum(1, keepdim=True)).to(x.dtype)
    )


@pytest.mark.parametrize("adversarial", [0, 1])
@pytest.mark.parametrize("backend", ["nvlink_two_sided", "nvlink_one_sided"])
@on_ranks
def test_a_layer_gives_each_token_its_weighted_experts(rank, backend, adversarial):
    compat.settings.adversarial = adversarial
    pair, _ = dist.new_subgroups(2)
    for own in (
        communication(rank, backend),
        communication(rank % 2, backend, 2, group=pair),
    ):
        for _ in range(2):
            ids = routing(4 * rank, EXPERTS, TOP_K)[0]
            weights = torch.randint(1, 3, ids.shape).float()
            x = torch.randint(-2, 3, [4 * rank, 8]).bfloat16()
            right = x * (weights * ids).sum(1, keepdim=True)
            assert torch.equal(layer(own, x, ids, weights).float(), right)


@pytest.mark.parametrize("backend", ["nvlink_two_sided", "nvlink_one_sided"])
@on_ranks
def test_an_adversary_shuffles_the_rows_and_poisons_what_is_unspecified(rank, backend):
    ids, weights = torch.tensor([[0, 4, EXPERTS]] * MOST), torch.ones(MOST, TOP_K)
    x = torch.arange(MOST)[:, None].repeat(1, 8).bfloat16()
    for adversarial in (False, True):
        compat.settings.adversarial = adversarial
        own = communication(rank, backend)
        received = own.dispatch(x, ids, weights)
        rows = received.hidden_states[:MOST, 0]
        if rank < 2:
            assert sorted(rows.tolist()) == list(range(MOST))
            assert (rows.tolist() != list(range(MOST))) == adversarial
        assert rows.isnan().all() == (adversarial and rank >= 2)
        own.combine(received.hidden_states)
        if backend == "nvlink_one_sided":
            assert rows.isnan().all() == adversarial
        else:
            assert received.topk_weights[:, 2].isnan().all() == adversarial


def test_a_sentinel_step_leaves_gaps_and_an_adversary_takes_turns(monkeypatch):
    x, ids = torch.ones(2, 8).bfloat16(), torch.tensor([[-1], [5]])

    def rows_taken(protocol):
        own = communication(0, NVLinkOneSidedConfig(sync_protocol=protocol), 1, 1)
        for _ in range(2):
            received = own.dispatch(x, ids)
            yield received.topk_ids.flatten().tolist().index(5)
            own.combine(received.hidden_states)

    assert [*rows_taken("fence"), *rows_taken("auto"), *rows_taken("sentinel")] == [
        0,
        0,
        0,
        0,
        1,
        1,
    ]
    monkeypatch.setattr(compat.settings, "adversarial", 1)
    assert list(rows_taken("auto")) == [0, 1]


def test_the_one_sided_workspace_limits_the_payloads_and_is_shared():
    ids, x = torch.zeros(1, TOP_K), torch.ones(1, 512).bfloat16()
    small = communication(
        0, "nvlink_one_sided", 1, hidden=512, dispatch_format=QuantFormat.NVFP4
    )
    with pytest.raises(RuntimeError, match="capacity"):
        small.dispatch(x, ids)
    own, twin = (communication(0, "nvlink_one_sided", 1, hidden=512) for _ in range(2))
    with pytest.raises(RuntimeError, match="eplb_stats_num_experts"):
        own.dispatch(x, ids, eplb_local_stats=torch.ones(4, dtype=torch.int32))
    rows = own.dispatch(x, ids).hidden_states
    with pytest.raises(RuntimeError, match="shares this workspace"):
        twin.dispatch(x, ids)
    with pytest.raises(RuntimeError, match="capacity"):
        own.combine(rows.float())
    assert torch.equal(own.combine(rows), x)
    with pytest.raises(ValueError, match="top-k"):
        communication(0, "nvlink_one_sided", 1, 5)


@on_ranks
def test_an_adversary_changes_the_order_of_a_long_sum(rank):
    own = communication(rank, "nvlink_two_sided", top_k=5)
    ids, x = torch.tensor([[0, 4, 8, 12, 1]]), torch.ones(1, 4)

    def sums():
        for _ in range(12):
            rows = own.dispatch(x, ids).hidden_states
            yield own.combine(rows.fill_([2**24, 1, 1, -(2**24)][rank]))[0, 0].item()

    assert set(sums()) == {0}
    compat.settings.adversarial = 1
    assert len(set(sums())) > 1


def prepared(ids, workspace, rank, ranks, scales=None):
    return kernels.prepare(
        ids, scales, None, workspace, MOST, rank, ranks, EXPERTS, EXPERTS, TOP_K
    )


def test_ranks_in_one_process_finish_when_the_last_has_called():
    space = torch.zeros(1, dtype=torch.uint64).expand(2, 1 << 30)
    rooms = torch.zeros(2, 2, 4)
    for rank, value in enumerate([1.0, 5.0]):
        assert not rooms.any()
        plan = prepared(torch.tensor([[0, 1, 8]]).int(), space, rank, 2)[2:6]
        x = torch.full([1, 4], value)
        kernels.alltoallv(x, *plan[:2], rooms[rank], *plan[2:], space, rank, 2)
    assert rooms[..., 0].tolist() == [[1, 5], [1, 5]]


def test_the_two_sided_exchange_has_the_librarys_errors_and_limits():
    own, (ids, weights) = (
        communication(0, "nvlink_two_sided", 1),
        routing(2, EXPERTS, TOP_K),
    )
    with pytest.raises(RuntimeError, match="multiple of 16"):
        own.dispatch(torch.ones(2, 3), ids)
    with pytest.raises(RuntimeError, match="scales must be contiguous"):
        own.dispatch(torch.ones(2, 4), ids, weights.repeat(1, 2)[:, :TOP_K])
    with pytest.raises(RuntimeError, match="ranks need"):
        prepared(ids.int(), torch.zeros(1, 8, dtype=torch.uint64), 0, 1)
    with pytest.raises(RuntimeError, match="i32"):
        prepared(ids, torch.zeros(1, 1 << 18, dtype=torch.uint64), 0, 1)


def test_the_sm_count_sizes_the_workspace_and_is_fixed_by_its_first_use():
    assert kernels.comm_workspace_size_per_rank(8) == 553_715_712
    assert kernels.prepare_workspace_size_per_rank(72) == 75_515_904
    with pytest.raises(RuntimeError, match="before it is used"):
        kernels.set_max_usable_sm_count(16)
    fresh = "from tokenyard.compat.flashinfer.kernels import *; set_max_usable_sm_count(16); print(comm_workspace_size_per_rank(8))"
    assert int(subprocess.check_output([sys.executable, "-c", fresh])) == 8 * 4 * (
        2**21 + 256
    )


@pytest.mark.parametrize(("ranks", "hidden"), [(72, 32), (4, 36)])
def test_the_adapter_skips_a_sentinel_case_that_would_take_the_fence(ranks, hidden):
    def refused(protocol, ranks, hidden):
        params = Fields(sync_protocol=protocol, ranks=ranks, hidden=hidden)
        return adapters.FlashInfer(flashinfer).refuse(params)

    assert refused("sentinel", ranks, hidden)
    assert not refused("fence", ranks, hidden) and not refused("sentinel", 64, 32)
