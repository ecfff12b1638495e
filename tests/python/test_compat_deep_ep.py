from types import SimpleNamespace

import pytest
import torch
import torch.distributed as dist
from ranks import WORLD, of_every_rank, on_ranks, routing

import tokenyard
from tokenyard import _core, adapters, compat
from tokenyard.compat.deep_ep import Buffer, Config

EXPERTS, HIDDEN, MOST = 8, 2048, 6


def low_latency_buffer():
    size = Buffer.get_low_latency_rdma_size_hint(MOST, HIDDEN, WORLD, EXPERTS)
    return Buffer(dist.group.WORLD, 0, size, low_latency_mode=True)


def layout_of(buffer, ids):
    names = (
        "num_tokens_per_rank",
        "num_tokens_per_rdma_rank",
        "num_tokens_per_expert",
        "is_token_in_rank",
    )
    return dict(zip(names, buffer.get_dispatch_layout(ids, EXPERTS), strict=False))


def numbered(rank, tokens, hidden):
    return (torch.arange(tokens) + 10 * rank + 1)[:, None].repeat(1, hidden).bfloat16()


@on_ranks
def test_the_normal_mode_sends_by_sender_and_token_and_sums_without_weights(rank):
    buffer = Buffer(dist.group.WORLD, 1 << 24)
    (ids, weights), x = routing(rank + 1, EXPERTS, 3), numbered(rank, rank + 1, 16)
    rows, own_ids, own_weights, counts, handle, _ = buffer.dispatch(
        x,
        topk_idx=ids,
        topk_weights=weights,
        expert_alignment=2,
        **layout_of(buffer, ids),
    )
    all_ids, all_x = torch.cat(of_every_rank(ids)), torch.cat(of_every_rank(x))
    is_here = all_ids // 2 == rank
    assert torch.equal(rows, all_x[is_here.any(1)])
    assert torch.equal(own_ids, torch.where(is_here, all_ids % 2, -1)[is_here.any(1)])
    assert counts == [
        ((all_ids == 2 * rank + own).sum() + 1) // 2 * 2 for own in range(2)
    ]
    assert (
        handle[0][-1, rank] == len(rows)
        and handle[3].tolist() == ((rows[:, 0] - 1) % 10).tolist()
    )
    again, *nothing, _ = buffer.dispatch(x.float(), handle)
    assert torch.equal(again, rows.float()) and nothing == [None] * 4
    y, summed, _ = buffer.combine(rows, handle, own_weights, bias=-x)
    assert torch.equal(
        y, x * (layout_of(buffer, ids)["is_token_in_rank"].sum(1, keepdim=True) - 1)
    )
    assert torch.equal(summed, weights)


@on_ranks
def test_an_adversary_poisons_spare_rows_and_results_that_are_not_waited_for(rank):
    compat.settings.adversarial = True
    buffer, ids = Buffer(dist.group.WORLD, 1 << 24), torch.tensor([[2 * rank]])
    rows, own_ids, _, counts, _, event = buffer.dispatch(
        numbered(0, 1, 16),
        topk_idx=ids,
        topk_weights=torch.ones(1, 1),
        num_worst_tokens=3,
        async_finish=True,
        **layout_of(buffer, ids),
    )
    assert rows.isnan().all()
    with event:
        assert counts == []
    assert (
        rows[0, 0] == 1
        and rows[1:].isnan().all()
        and own_ids.flatten().tolist() == [0, -1, -1]
    )


@pytest.mark.parametrize("adversarial", [False, True])
@on_ranks
def test_low_latency_gives_weighted_sums_whatever_the_order_of_rows(rank, adversarial):
    compat.settings.adversarial = adversarial
    buffer, x = low_latency_buffer(), numbered(rank, MOST, HIDDEN)
    ids, weights = (
        torch.tensor([[0, 5, -1]] * MOST),
        torch.tensor([[0.5, 0.25, 9]] * MOST),
    )
    stats = torch.ones(2, dtype=torch.int32)
    rows, counts, handle, _, hook = buffer.low_latency_dispatch(
        x, ids, MOST, EXPERTS, stats, use_fp8=False, return_recv_hook=True
    )
    assert not (rows > 0).any()
    hook()
    assert counts.tolist() == [[24, 0], [0, 0], [0, 24], [0, 0]][rank] and torch.equal(
        stats, counts + 1
    )
    if rank == 0:
        arrived = rows[0, :, 0].tolist()
        assert (arrived != sorted(arrived)) == adversarial == rows[1].isnan().all()
    buffer.get_next_low_latency_combine_buffer(handle).copy_(rows * (rank + 2))
    y, _, _ = buffer.low_latency_combine(
        torch.zeros_like(rows), ids, weights, handle, zero_copy=True
    )
    assert torch.equal(y, 2 * x)


@on_ranks
def test_fp8_scales_lie_column_by_column(rank):
    x = torch.full([1, HIDDEN], 448.0 * (rank + 1), dtype=torch.bfloat16)
    (codes, scales), *_ = low_latency_buffer().low_latency_dispatch(
        x, torch.tensor([[2 * rank]]), MOST, EXPERTS
    )
    assert scales.shape == (2, 24, 16) and scales.stride() == (384, 1, 24)
    assert codes[0, 0, 0].float() == 448 and scales[0, 0, 0] == pytest.approx(rank + 1)


@on_ranks
def test_nvfp4_has_the_experts_last_and_its_scales_in_tiles(rank):
    buffer = Buffer(dist.group.WORLD, 0, 1 << 26, True, use_fabric=True)
    x = torch.zeros(36, HIDDEN, dtype=torch.bfloat16)
    x[33, 80:82] = torch.tensor([3, -1])
    ids, scale = torch.ones(36, 1, dtype=torch.int64), torch.tensor(2.0 * (rank + 1))
    (codes, scales), *_ = buffer.low_latency_dispatch(
        x, ids, 36, EXPERTS, x_global_scale=scale, use_fp8=False, use_nvfp4=True
    )
    assert codes.shape == (144, 1024, 2) and scales.shape == (32, 4, 2, 4, 32, 2)
    assert scales.permute(5, 2, 4, 0, 1, 3).is_contiguous()
    for sender in range(WORLD if rank == 0 else 0):
        row = 36 * sender + 33
        assert codes[row, 40, 1] == 0xC7
        assert (
            scales[row % 32, row % 128 // 32, row // 128, 1, 1, 1].float() == sender + 1
        )


class HybridEP(Buffer):
    """That branch takes weights, and then returns them and the senders before the handle."""

    def low_latency_dispatch(
        self,
        x,
        topk_idx,
        num_max_dispatch_tokens_per_rank,
        num_experts,
        topk_weights=None,
        x_global_scale=None,
        use_fp8=True,
        round_scale=False,
        use_ue8m0=False,
        use_nvfp4=False,
    ):
        rows, counts, *others = super().low_latency_dispatch(
            x,
            topk_idx,
            MOST,
            EXPERTS,
            None,
            None,
            x_global_scale,
            False,
            use_nvfp4=True,
        )
        senders = torch.arange(WORLD * MOST, dtype=torch.int32).repeat(2, 1)
        return rows, counts, senders / 4, senders, *others


@on_ranks
def test_nvfp4_is_recorded_with_its_seven_results(rank, tmp_path):
    buffer = HybridEP(dist.group.WORLD, 0, 1 << 26, low_latency_mode=True)
    x, ids = torch.randn(1, HIDDEN).bfloat16(), torch.arange(EXPERTS)[None]
    cast = {
        "use_fp8": False,
        "use_nvfp4": True,
        "x_global_scale": torch.full([8], 99.0),
    }
    with adapters.DeepEP(SimpleNamespace(Buffer=HybridEP, __name__="")).record(
        tmp_path
    ):
        for weight in (rank / 4, 9.0):
            weights = torch.full(ids.shape, weight)
            result = buffer.low_latency_dispatch(x, ids, MOST, EXPERTS, weights, **cast)
    dist.barrier()
    with pytest.warns(UserWarning, match="not held to the bit"):
        right, wrong = tokenyard.check(*sorted(tmp_path.iterdir())).calls
    assert len(result) == 7 and not right.get("first_difference")
    assert right.compared > WORLD * EXPERTS * HIDDEN // 2
    assert "recv_topk_weights" in wrong.first_difference


@on_ranks
def test_a_call_that_cannot_be_recorded_runs_and_is_named(rank, tmp_path):
    buffer, x, ids = (
        low_latency_buffer(),
        numbered(rank, 1, HIDDEN),
        torch.tensor([[1]]),
    )
    signals = {"src_signals": torch.tensor([3, 3]), "src_signal_expect_value": 3}
    with adapters.DeepEP(compat.deep_ep).record(tmp_path) as files:
        rows, _, handle, *_ = buffer.low_latency_dispatch(
            x, ids, MOST, EXPERTS, use_fp8=False
        )
        given = rows, ids, torch.ones(1, 1), handle
        with pytest.warns(UserWarning, match="with overlap are not recorded"):
            y, *_ = buffer.low_latency_combine(*given, overlap=True, **signals)
    assert len(files) == 1 and torch.equal(y, x)
    with pytest.raises(RuntimeError, match="signal to be 0"):
        buffer.low_latency_combine(*given, overlap=True, src_signals=torch.ones(2))


@on_ranks
def test_deep_ep_has_the_librarys_errors_and_limits(rank):
    world, ids, x = dist.group.WORLD, torch.tensor([[0]]), numbered(0, 1, HIDDEN)
    with pytest.raises(RuntimeError, match="multiple of 128"):
        Buffer(world, 100)
    small, buffer = Buffer(world, 1 << 20), low_latency_buffer()
    layout = layout_of(small, ids)
    handle = small.dispatch(x[:, :16], **layout)[4]
    few_queues = Buffer(world, 0, 1 << 24, True, num_qps_per_rank=1)
    for call, cause in (
        (lambda: small.dispatch(x, **layout), "num_nvl_bytes"),
        (lambda: small.dispatch(x[:, :8], **layout), "multiple of 32"),
        (
            lambda: small.dispatch(
                x, topk_idx=ids + 2, topk_weights=torch.ones(1, 1), **layout
            ),
            "not the layout",
        ),
        (
            lambda: small.get_dispatch_layout(
                ids, EXPERTS, allocate_on_comm_stream=True
            ),
            "previous_event",
        ),
        (lambda: small.low_latency_dispatch(x, ids, MOST, EXPERTS), "low_latency_mode"),
        (
            lambda: buffer.low_latency_dispatch(x, ids, 2 * MOST, EXPERTS),
            "num_rdma_bytes",
        ),
        (
            lambda: buffer.low_latency_dispatch(x[:, :1024], ids, MOST, EXPERTS),
            "hidden size",
        ),
        (
            lambda: buffer.low_latency_dispatch(x, ids, MOST, EXPERTS, use_ue8m0=True),
            "round_scale",
        ),
        (
            lambda: small.dispatch(x[:, :16], handle, config=Config(24)),
            "made with 20 SMs",
        ),
        (
            lambda: few_queues.low_latency_dispatch(x, ids, MOST, EXPERTS),
            "num_qps_per_rank",
        ),
        (
            lambda: buffer.low_latency_dispatch(x, ids.repeat(1, 7), MOST, EXPERTS),
            "names expert 0 in 7 slots",
        ),
        (lambda: Config(20, 256, 256), "NVLink chunk"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            call()
    with pytest.raises(AssertionError, match="NVSHMEM_QP_DEPTH"):
        buffer.low_latency_dispatch(x, ids, 512, EXPERTS)
    with pytest.raises(AssertionError, match="explicitly_destroy"):
        buffer.destroy()
    hooks = [
        buffer.low_latency_dispatch(x, ids, MOST, EXPERTS, return_recv_hook=True)[4]
        for _ in range(3)
    ]
    with pytest.raises(RuntimeError, match="two buffers"):
        hooks[0]()


@pytest.mark.parametrize("ranks", [2, 8, 16, 64, 96, 128, 160])
def test_the_size_hints_are_the_contracts(ranks):
    configs = Buffer.get_dispatch_config(ranks), Buffer.get_combine_config(ranks)
    assert _core.buffers("deepep.normal", ranks, hidden=7168, sms=20) == {
        "nvlink": max(own.get_nvl_buffer_size_hint(14336, ranks) for own in configs),
        "rdma": max(own.get_rdma_buffer_size_hint(14336, ranks) for own in configs),
    }
