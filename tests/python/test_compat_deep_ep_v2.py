from types import SimpleNamespace

import pytest
import torch
import torch.distributed as dist
from ranks import WORLD, of_every_rank, on_ranks, routing
from test_compat_deep_ep import numbered

import tokenyard
from tokenyard import adapters, compat
from tokenyard.compat import deep_ep
from tokenyard.compat.deep_ep import ElasticBuffer

EXPERTS, HIDDEN, MOST = 8, 256, 6


def elastic(**options):
    return ElasticBuffer(
        dist.group.WORLD, num_max_tokens_per_rank=MOST, hidden=HIDDEN, **options
    )


@pytest.mark.parametrize("deterministic", [False, True])
@on_ranks
def test_a_handle_keeps_the_order_that_an_adversary_chose(rank, deterministic):
    compat.settings.adversarial = True
    buffer, x = elastic(deterministic=deterministic), numbered(rank, MOST, HIDDEN)
    ids, weights = routing(MOST, EXPERTS, 5)
    rows, own_ids, own_weights, handle, _ = buffer.dispatch(
        x, ids, weights, num_experts=EXPERTS
    )
    sources = handle.recv_src_metadata[:, 0]
    all_ids = torch.cat(of_every_rank(ids))
    here = (all_ids // 2 == rank).any(1).nonzero().flatten().tolist()
    assert sorted(sources.tolist()) == here
    assert (sources.tolist() == here) == deterministic
    assert torch.equal(rows, torch.cat(of_every_rank(x))[sources])
    assert torch.equal(own_weights, torch.cat(of_every_rank(weights))[sources])
    assert torch.equal(
        own_ids, torch.where(all_ids // 2 == rank, all_ids % 2, -1)[sources]
    )
    again, _, nothing, same, _ = buffer.dispatch(
        -x, handle=handle, num_sms=handle.num_sms
    )
    assert torch.equal(again, -rows) and nothing is None and same is handle
    y, picked, _ = buffer.combine(rows, handle, own_weights, bias=-x)
    reached = torch.tensor([[len(set(own))] for own in (ids // 2).tolist()])
    assert torch.equal(y, x * (reached - 1)) and torch.equal(picked, weights)


@on_ranks
def test_expanded_rows_arrive_late_with_poisoned_padding_and_scales_by_column(rank):
    compat.settings.adversarial = True
    buffer, stats = elastic(), torch.ones(2, dtype=torch.int32)
    x = torch.full([1, HIDDEN], rank + 1.0).to(torch.float8_e4m3fn), torch.ones(1, 2)
    ids = torch.tensor([[0, 1 if rank == 0 else -1]])
    (codes, scales), no_ids, _, handle, event = buffer.dispatch(
        x,
        ids,
        None,
        stats,
        EXPERTS,
        1,
        3,
        async_with_compute_stream=True,
        do_cpu_sync=False,
        do_expand=True,
        use_tma_aligned_col_major_sf=True,
    )
    assert codes.float().isnan().all() and no_ids is None
    event.current_stream_wait()
    assert scales.shape == (12, 2) and scales.stride() == (1, 12)
    assert handle.num_recv_tokens_per_expert_list == []
    assert (handle.num_recv_tokens, handle.num_expanded_tokens) == (4, 12)
    padded = buffer.dispatch(
        x, handle=handle, num_experts=EXPERTS, do_expand=True, do_zero_padding=True
    )[0][0]
    if rank == 0:
        assert handle.psum_num_recv_tokens_per_expert.tolist() == [4, 7]
        assert stats.tolist() == [5, 2]
        arrived = codes[:, 0].float().nan_to_num(-1).tolist()
        assert sorted(arrived[:4]) == [1, 2, 3, 4] and arrived[4:9] == [
            -1,
            -1,
            1,
            -1,
            -1,
        ]
        assert padded[:9, 0].float().tolist() == [*arrived[:4], 0, 0, 1, 0, 0]


@on_ranks
def test_the_hybrid_mode_rounds_each_nodes_sum(rank):
    compat.settings.ranks_per_node = 2
    for is_hybrid, total in ((True, 0), (False, 1.5)):
        buffer, x = elastic(allow_hybrid_mode=is_hybrid), numbered(0, 1, HIDDEN)
        rows, _, _, handle, _ = buffer.dispatch(
            x, torch.tensor([[0, 2, 4, 6]]), num_experts=EXPERTS
        )
        y = buffer.combine(rows.fill_([256, 1, -256, 0.5][rank]), handle)[0]
        assert (y == total).all()


@on_ranks
def test_v2_has_the_librarys_errors_and_limits(rank):
    buffer, x, ids = elastic(), numbered(0, 1, HIDDEN), torch.tensor([[0, 1]])
    rows, _, _, handle, _ = buffer.dispatch(x, ids, num_experts=EXPERTS)

    def send(x=x, ids=ids, **options):
        return lambda: buffer.dispatch(x, ids, num_experts=EXPERTS, **options)

    for call, error, cause in (
        (lambda: ElasticBuffer(dist.group.WORLD, 1 << 20), RuntimeError, "multiple"),
        (send(ids=ids * 0), RuntimeError, "named twice"),
        (send(x[:, :8]), RuntimeError, "multiple of 32"),
        (send(num_max_tokens_per_rank=4096), RuntimeError, "num_bytes"),
        (send(do_zero_padding=True), RuntimeError, "needs do_expand"),
        (send(previous_event=buffer.capture()), RuntimeError, "allocate_on_comm"),
        (send(previous_event=deep_ep.EventOverlap()), TypeError, "EventHandle"),
        (send(num_qps=200), AssertionError, "allocated"),
        (send(ids=None, handle=handle, do_expand=True), RuntimeError, "no expanded"),
        (send(ids=None, handle=handle, expert_alignment=2), AssertionError, "handle's"),
        (lambda: buffer.dispatch(x, handle=handle), TypeError, "NoneType"),
        (lambda: buffer.combine(rows[:, :128].clone(), handle), RuntimeError, "of 256"),
        (buffer.destroy, AssertionError, "explicitly_destroy"),
    ):
        with pytest.raises(error, match=cause):
            call()


@pytest.mark.parametrize(
    ("ranks", "is_hybrid", "size"),
    [(8, True, 473956352), (32, True, 2434793472), (32, False, 2359296000)],
)
def test_the_size_hint_is_that_of_upstreams_formula(
    ranks, is_hybrid, size, monkeypatch
):
    monkeypatch.setattr(compat.settings, "ranks_per_node", 8)
    group = SimpleNamespace(size=lambda: ranks)
    assert (
        ElasticBuffer.get_buffer_size_hint(group, 4096, 7168, 8, False, is_hybrid)
        == size
    )


def train(rank):
    buffer, (ids, weights) = elastic(), routing(rank, EXPERTS, 3)
    x = torch.randn(rank, HIDDEN).bfloat16()
    rows, _, held, handle, _ = buffer.dispatch(
        x, ids, weights, num_experts=EXPERTS, do_expand=True
    )
    buffer.combine(rows, handle, held, x)
    buffer.dispatch(-x, handle=handle, num_sms=handle.num_sms, do_expand=True)


@pytest.mark.parametrize("adapter", [adapters.DeepEP, adapters.DeepEPV2])
@on_ranks
def test_either_adapter_records_a_v2_job_which_is_timed_too(rank, adapter, tmp_path):
    compat.settings.adversarial, compat.settings.ranks_per_node = True, 2
    with adapter(deep_ep).record(tmp_path), compat.timed("h100-ib") as cost:
        train(rank)
    dist.barrier()
    found = tokenyard.check(*sorted(tmp_path.iterdir()))
    assert found and [call.operation for call in found.calls] == [
        f"deepep.{name}" for name in ("dispatch", "combine", "cached_dispatch")
    ]
    assert all(len(call.files) == WORLD and call.compared for call in found.calls)
    assert [call.name for call in cost.calls] == ["dispatch", "combine", "dispatch"]
    assert all(0 < call.time_us < 1e3 for call in cost.calls)
