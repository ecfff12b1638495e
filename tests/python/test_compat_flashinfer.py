import subprocess
import sys

import pytest
import torch
from ranks import WORLD, of_every_rank, on_ranks, routing

from tokenyard import compat
from tokenyard.compat import flashinfer
from tokenyard.compat.flashinfer import Mapping, MnnvlMoe

EXPERTS, TOP_K, MOST = 16, 3, 12


def workspaces(rank):
    mapping = Mapping(WORLD, rank, tp_size=WORLD, moe_ep_size=WORLD)
    return MnnvlMoe.get_moe_workspaces(mapping), MnnvlMoe.get_moe_prepare_workspace(
        mapping
    )


def prepared(rank, ids, weights, workspace, ranks=WORLD):
    return MnnvlMoe.mnnvl_moe_alltoallv_prepare_without_allgather(
        ids.int(), weights, None, workspace, MOST, rank, ranks, EXPERTS, EXPERTS, TOP_K
    )[:3]


@pytest.mark.parametrize("adversarial", [0, 1])
@pytest.mark.parametrize("gathers", [False, True])
@on_ranks
def test_a_layer_gives_each_token_its_weighted_experts(rank, gathers, adversarial):
    compat.settings.adversarial = adversarial
    rows_space, prepare_space = workspaces(rank)
    ids, weights = routing(4 * rank, EXPERTS, TOP_K)
    x = torch.randn(4 * rank, 8)
    if gathers:
        all_ids, all_weights = (
            torch.cat(of_every_rank(ids.int())),
            torch.cat(of_every_rank(weights)),
        )
        targets = MnnvlMoe.compute_target_rank_id(all_ids, EXPERTS, WORLD)
        totals = torch.tensor([0, 4, 12, 24], dtype=torch.int32)
        info, own_ids, scales = MnnvlMoe.mnnvl_moe_alltoallv_prepare(
            targets, totals, all_ids, all_weights, MOST, EXPERTS, TOP_K, rank, WORLD
        )
    else:
        info, own_ids, scales = prepared(rank, ids, weights, prepare_space)
    rows = MnnvlMoe.mnnvl_moe_alltoallv(x, info, rows_space, rank, WORLD)
    factors = torch.where(own_ids // 4 == rank, scales * own_ids, 0).sum(
        1, keepdim=True
    )
    y = MnnvlMoe.mnnvl_moe_alltoallv_combine(
        rows * factors, info, rows_space, rank, WORLD, TOP_K, len(x)
    )
    torch.testing.assert_close(y, x * (weights * ids).sum(1, keepdim=True))


@on_ranks
def test_an_adversary_shuffles_the_rows_and_poisons_what_is_unspecified(rank):
    rows_space, prepare_space = workspaces(rank)
    ids, weights = torch.tensor([[0, 4, EXPERTS]] * MOST), torch.ones(MOST, TOP_K)
    x = torch.arange(MOST * 1.0)[:, None].repeat(1, 4)
    for adversarial in (False, True):
        compat.settings.adversarial = adversarial
        info, _, scales = prepared(rank, ids, weights, prepare_space)
        rows = MnnvlMoe.mnnvl_moe_alltoallv(x, info, rows_space, rank, WORLD)[:MOST, 0]
        if rank < 2:
            assert sorted(rows.tolist()) == list(range(MOST))
            assert (rows.tolist() != list(range(MOST))) == adversarial
        assert rows.isnan().all() == (adversarial and rank >= 2)
        assert scales[:, 2].isnan().all() == adversarial


def test_an_adversary_changes_the_order_of_a_long_sum(monkeypatch):
    space = torch.zeros(1, dtype=torch.uint64).expand(1, 1 << 30)
    total, each = (
        torch.tensor([5], dtype=torch.int32),
        torch.arange(5, dtype=torch.int32),
    )
    info = flashinfer.MoEAlltoallInfo(None, total, each, total, each, each, 5)
    x = torch.tensor([2.0**24, 1, 1, 1, -(2.0**24)])[:, None].repeat(1, 4)

    def sums():
        return {
            MnnvlMoe.mnnvl_moe_alltoallv_combine(x, info, space, 0, 1, 5, 1)[
                0, 0
            ].item()
            for _ in range(20)
        }

    assert sums() == {3}
    monkeypatch.setattr(compat.settings, "adversarial", 1)
    assert len(sums()) > 1


def test_ranks_in_one_process_finish_when_the_last_has_called():
    space = torch.zeros(1, dtype=torch.uint64).expand(2, 1 << 30)
    tokens, results = [torch.full([1, 4], 1.0), torch.full([1, 4], 5.0)], []
    for rank, x in enumerate(tokens):
        assert all((own == 0).all() for own in results)
        info, _, _ = prepared(
            rank, torch.tensor([[0, 1, 8]]), torch.ones(1, TOP_K), space, 2
        )
        rows = MnnvlMoe.mnnvl_moe_alltoallv(x, info, space, rank, 2)
        results.append(
            MnnvlMoe.mnnvl_moe_alltoallv_combine(rows, info, space, rank, 2, TOP_K, 1)
        )
    assert [own[0, 0] for own in results] == [2, 10]


@on_ranks
def test_flashinfer_has_the_librarys_errors_and_limits(rank):
    rows_space, prepare_space = workspaces(rank)
    ids, weights = routing(2, EXPERTS, TOP_K)
    info, _, _ = prepared(rank, ids, weights, prepare_space)
    with pytest.raises(RuntimeError, match="multiple of 16"):
        MnnvlMoe.mnnvl_moe_alltoallv(torch.ones(2, 3), info, rows_space, rank, WORLD)
    with pytest.raises(RuntimeError, match="ranks need"):
        MnnvlMoe.mnnvl_moe_alltoallv(torch.ones(2, 4), info, prepare_space, rank, WORLD)
    with pytest.raises(RuntimeError, match="scales must be contiguous"):
        prepared(rank, ids, weights.repeat(1, 2)[:, :TOP_K], prepare_space)
    with pytest.raises(RuntimeError, match="i32"):
        flashinfer.moe_prepare(
            ids, None, None, prepare_space, MOST, rank, WORLD, EXPERTS, EXPERTS, TOP_K
        )
    with pytest.raises(AssertionError, match="only one moe mapping"):
        MnnvlMoe.get_moe_workspaces(Mapping(WORLD, rank, tp_size=2, pp_size=2))


def test_the_sm_count_sizes_the_workspace_and_is_fixed_by_its_first_use():
    assert flashinfer.get_moe_commworkspace_size_per_rank(8) == 553_715_712
    assert flashinfer.get_moe_prepare_workspace_size_per_rank(72) == 75_515_904
    with pytest.raises(RuntimeError, match="before it is used"):
        flashinfer.set_moe_max_usable_sm_count(16)
    fresh = "from tokenyard.compat.flashinfer import *; set_moe_max_usable_sm_count(16); print(get_moe_commworkspace_size_per_rank(8))"
    assert int(subprocess.check_output([sys.executable, "-c", fresh])) == 8 * 4 * (
        2**21 + 256
    )
