"""What the stand-ins share: upstream's signatures, the cost of calls, and the recorder."""

import ast
import importlib
import inspect
import warnings
from pathlib import Path

import pytest
import test_compat_deep_ep as ep
import test_compat_deep_gemm as mega
import test_compat_flashinfer as mnnvl
import test_compat_mindspeed as layer
import test_compat_mscclpp as collectives
import test_compat_token_switch as nccl
import torch
import torch.distributed as dist
from ranks import WORLD, on_ranks, routing

import tokenyard
from tokenyard import adapters, compat
from tokenyard.compat import (
    deep_ep,
    deep_gemm,
    mindspeed,
    mscclpp,
    token_switch,
)

INTERFACES = Path(__file__).parents[3] / "shared/interfaces"


def public(body, prefix=""):
    for node in body:
        name = getattr(node, "name", "_")
        if name.startswith("_") and name not in ("__init__", "_dispatch", "_combine"):
            continue
        yield from (
            public(node.body, f"{name}.")
            if isinstance(node, ast.ClassDef)
            else [(prefix + name, node)]
        )


@pytest.mark.parametrize(
    ("file", "module"),
    [
        ("mindspeed", mindspeed),
        ("mscclpp-comm", mscclpp),
    ],
)
def test_every_public_function_has_upstreams_arguments_and_defaults(file, module):
    if not INTERFACES.is_dir():
        pytest.skip("upstream's files are not beside the checkout")
    functions = dict(public(ast.parse((INTERFACES / f"{file}.txt").read_text()).body))
    assert functions
    for name, node in functions.items():
        if any(getattr(own, "id", "") == "property" for own in node.decorator_list):
            continue
        ours = inspect.signature(eval(name, vars(module))).parameters.values()
        assert [own.name for own in ours] == [
            own.arg for own in (*node.args.args, *node.args.kwonlyargs)
        ], name
        defaults = [own for own in (*node.args.defaults, *node.args.kw_defaults) if own]
        theirs = [
            eval(ast.unparse(own), {"_ALLREDUCE_COLLECTIVE": "allreduce"})
            for own in defaults
        ]
        assert [
            own.default for own in ours if own.default is not own.empty
        ] == theirs, name


def use_token_switch(rank):
    switch, (ids, weights) = nccl.switch(), routing(rank, 16, 3)
    x = torch.randn(rank, 8).bfloat16().requires_grad_()
    switch.dispatch(switch.create_routing(ids, layout="flat"), x, weights, 16)
    plan = switch.create_routing(ids.int(), layout="expert_major")
    rows, own_weights, _ = switch.dispatch(plan, x, weights, 20)
    switch.combine(plan, rows * own_weights[:, None].bfloat16()).sum().backward()


def use_flashinfer(rank):
    for backend in ("nvlink_two_sided", "nvlink_one_sided"):
        x = torch.randn(rank, 8).bfloat16()
        mnnvl.layer(mnnvl.communication(rank, backend), x, *routing(rank, 16, 3))


def use_deep_gemm(rank):
    buffer, _, _, layers = mega.filled(rank)
    y, stats = (
        torch.empty(rank, 512, dtype=torch.bfloat16),
        torch.ones(1, dtype=torch.int32),
    )
    _, shared = mega.with_shared_expert(buffer, rank)
    deep_gemm.fp8_fp4_mega_moe(
        y, *layers, buffer, *shared, stats, activation_clamp=10.0
    )


def use_mindspeed(rank):
    ids, (weights, *others) = layer.layer_inputs(rank, torch.bfloat16, reached=6)
    mindspeed.ep_forward(8, weights, ids, *others, dist.group.WORLD).sum().backward()
    mindspeed.ep_mc2_forward(
        8, weights, ids, *others, dist.group.WORLD
    ).sum().backward()


def use_mscclpp(rank):
    comm = collectives.comm()
    comm.run(collectives.case_of(torch.randn(64).half()))
    comm.make_allgather(torch.randn(8), 0)()


def use_deep_ep(rank):
    buffer, (ids, weights) = (
        deep_ep.Buffer(dist.group.WORLD, 1 << 26),
        routing(rank, 8, 3),
    )
    x, layout = torch.randn(rank, 2048).bfloat16(), ep.layout_of(buffer, ids)
    rows, _, own_weights, _, handle, event = buffer.dispatch(
        x,
        topk_idx=ids,
        topk_weights=weights,
        num_worst_tokens=9,
        async_finish=True,
        **layout,
    )
    event.current_stream_wait()
    buffer.dispatch((x.to(torch.float8_e4m3fn), torch.rand(rank, 16)), handle)
    buffer.combine(rows, handle, own_weights, bias=x)
    buffer.dispatch(x.half(), **layout)
    buffer = ep.low_latency_buffer()
    rows, _, handle, _, hook = buffer.low_latency_dispatch(
        x, ids, ep.MOST, 8, use_fp8=False, return_recv_hook=True
    )
    hook()
    buffer.get_next_low_latency_combine_buffer(handle).copy_(rows)
    buffer.low_latency_combine(rows * 0, ids, weights, handle, zero_copy=True)


MINDSPEED_CALLS = [
    *("dispatch_preprocess", "alltoall_dispatch", "experts", "alltoall_combine"),
    *("alltoall_combine, backward", "experts, backward", "alltoall_dispatch, backward"),
    *("ep_mc2_forward", "ep_mc2_forward, backward"),
]


@pytest.mark.parametrize(
    ("library", "topology", "names"),
    [
        (
            "token_switch",
            "h100",
            [
                *("create_routing", "dispatch") * 2,
                "combine",
                "combine, backward",
                "dispatch, backward",
            ],
        ),
        (
            "flashinfer",
            "gb200-nvl72",
            ["prepare", "alltoallv", "combine", "dispatch", "combine"],
        ),
        ("deep_gemm", "b200", ["fp8_fp4_mega_moe"]),
        ("mindspeed", "ascend-910c", MINDSPEED_CALLS),
        ("mscclpp", "h100", ["allreduce", "allgather"]),
        (
            "deep_ep",
            "h800-ib",
            [
                "dispatch",
                "dispatch",
                "combine",
                "dispatch",
                "low_latency_dispatch",
                "low_latency_combine",
            ],
        ),
    ],
)
@on_ranks
def test_each_stand_in_says_what_its_calls_would_cost(rank, library, topology, names):
    with compat.timed(topology) as cost:
        globals()[f"use_{library}"](rank)
    globals()[f"use_{library}"](rank)
    assert [call.name for call in cost.calls] == names
    assert all(
        0 < call.low_us < call.time_us < call.high_us < 1e4 for call in cost.calls
    )
    assert f"{cost.time_us:.1f} us" in repr(cost).splitlines()[-1]


@on_ranks
def test_a_calls_cost_is_the_simulators_for_the_routing_that_it_had(rank):
    buffer, x = (
        deep_ep.Buffer(dist.group.WORLD, 1 << 27),
        torch.ones(512, 2048).bfloat16(),
    )

    def dispatch_us(ids, topology="h800"):
        with compat.timed(topology) as cost:
            buffer.dispatch(
                x,
                topk_idx=ids,
                topk_weights=torch.ones(ids.shape),
                **ep.layout_of(buffer, ids),
            )
        return cost.time_us

    scenario = {
        "model": {
            "hidden": 2048,
            "experts": 8,
            "top_k": 2,
            "expert_intermediate": 2048,
        },
        "cluster": {"topology": "h800", "nodes": 1, "gpus_per_node": WORLD},
        "workload": {"tokens_per_rank": 512},
        "exchange": {"protocol": "deepep-normal", "dispatch_dtype": "bf16"},
    }
    even = dispatch_us(routing(512, 8, 2)[0])
    assert even == pytest.approx(
        tokenyard.simulate(scenario).dispatch.time_us, rel=0.03
    )
    assert dispatch_us(torch.tensor([[0, 2]] * 512)) > 1.05 * even
    assert 0 < dispatch_us(torch.full([512, 2], -1)) < even
    # Without NVLink, the GPUs of a node still reach each other without a NIC.
    scenario["cluster"]["topology"] = over_pcie = {"base": "h800", "nvlink": "none"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert dispatch_us(routing(512, 8, 2)[0], over_pcie) == pytest.approx(
            tokenyard.simulate(scenario).dispatch.time_us, rel=0.03
        )
    with (
        pytest.warns(UserWarning, match="NVLink domains"),
        compat.timed("h100-ib", gpus_per_node=2),
    ):
        use_flashinfer(rank)


def test_a_bad_topology_is_refused_before_any_call():
    with pytest.raises(tokenyard.InputError, match="h100"), compat.timed("h10"):
        pytest.fail("the block ran")
    with (
        pytest.raises(tokenyard.InputError, match="from 1 to 8"),
        compat.timed("h100", gpus_per_node=9),
    ):
        pytest.fail("the block ran")


@pytest.mark.parametrize(
    ("adapter", "library", "operations"),
    [
        (
            "TokenSwitch",
            "token_switch",
            [
                "dispatch",
                "dispatch",
                "combine",
                "combine_backward",
                "dispatch_backward",
            ],
        ),
        (
            "FlashInfer",
            "flashinfer",
            ["prepare", "comm", "comm", "dispatch", "combine"],
        ),
        ("DeepGEMM", "deep_gemm", ["forward"]),
        ("MindSpeed", "mindspeed", ["preprocess", "dispatch", "combine"]),
        ("MSCCLPP", "mscclpp", ["allreduce", "allgather"]),
        (
            "DeepEP",
            "deep_ep",
            [
                "v1_dispatch",
                "v1_dispatch",
                "v1_combine",
                "v1_dispatch",
                "ll_dispatch",
                "ll_combine",
            ],
        ),
    ],
)
@on_ranks
def test_recorded_calls_pass_check(rank, adapter, library, operations, tmp_path):
    compat.settings.adversarial = True
    with getattr(adapters, adapter)(
        importlib.import_module(f"tokenyard.compat.{library}")
    ).record(tmp_path) as files:
        globals()[f"use_{library}"](rank)
    globals()[f"use_{library}"](rank)
    dist.barrier()
    found = tokenyard.check(*sorted(tmp_path.iterdir()))
    assert (
        found
        and [call.operation.partition(".")[2] for call in found.calls] == operations
    )
    assert all(len(call.files) == WORLD and call.compared > 0 for call in found.calls)
    assert len(files) == len(operations)


@on_ranks
def test_the_recorder_saves_the_chosen_calls_as_they_were_and_overwrites_none(
    rank, tmp_path
):
    class Comm(mscclpp.Comm):
        def run(
            self,
            buffer,
            config=None,
            stream=None,
            *,
            collective="allreduce",
            output_tensor=None,
            dtype_override=None,
            accum_dtype=None,
            symmetric_memory=False,
        ):
            code = super().run(buffer, config)
            buffer[3] += rank == 2
            return code

    library = type(mscclpp)("faulty")
    library.Comm = Comm
    adapter, comm = (
        adapters.MSCCLPP(library),
        Comm(mscclpp.CommGroup(torch_group=dist.group.WORLD)),
    )
    with adapter.record(tmp_path, calls=[1]) as files:
        for _ in range(3):
            comm.run(torch.ones(8))
    assert [Path(own).name for own in files] == [
        f"all-000001-mscclpp.allreduce-rank{rank}.safetensors"
    ]
    dist.barrier()
    assert (
        "rank 2, y, element 3"
        in tokenyard.check(*tmp_path.iterdir()).calls[0].first_difference
    )
    with (
        pytest.raises(tokenyard.InputError, match="there already"),
        adapter.record(tmp_path),
    ):
        for _ in range(2):
            comm.run(torch.ones(8))


@on_ranks
def test_groups_are_recorded_apart_and_never_guessed(rank, tmp_path):
    pair, _ = dist.new_subgroups_by_enumeration([[0, 2], [1, 3]])
    adapter, comm = (
        adapters.MSCCLPP(mscclpp),
        mscclpp.Comm(mscclpp.CommGroup(torch_group=pair)),
    )
    with pytest.raises(tokenyard.InputError, match="`group`"), adapter.record(tmp_path):
        comm.run(torch.randn(8))
    with adapter.record(tmp_path, group=pair):
        comm.run(torch.randn(8))
        collectives.comm().run(torch.randn(8))
    dist.barrier()
    found = tokenyard.check(*sorted(tmp_path.iterdir()))
    assert found and [len(call.files) for call in found.calls] == [4, 2, 2]


@on_ranks
def test_limits_on_a_cluster_are_those_of_the_capacity_whatever_the_default_type(rank):
    pair, _ = dist.new_subgroups(2)
    ids, weights = routing(3, 8, 2)
    torch.set_default_dtype(torch.bfloat16)
    try:
        with compat.timed("h100") as cost:
            switch = token_switch.TokenSwitchNCCL(pair, 8, 4, 8, 16)
            plan = switch.create_routing(ids, layout="flat")
            switch.dispatch(plan, torch.ones(3, 8), weights, 8)
    finally:
        torch.set_default_dtype(torch.float32)
    assert len(cost.calls) == 2
