"""DeepEP, from SGLang's wheels of it, and torchtitan's dispatcher for it."""

import dataclasses
import importlib
import inspect
import itertools
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import torch
import torch.distributed as dist
import wheels
from deep_ep_extension import installed
from ranks import WORLD, checked, of_every_rank, on_ranks, routing, same_bits

import tokenyard
from tokenyard import adapters, compat
from tokenyard.compat import deep_ep as stand_in

CURRENT, WITHOUT_V2 = "sgl-deep-ep", "sgl-deep-ep==0.1.0"
FIRST_V2, NEXT = "sgl-deep-ep==0.1.1", "sgl-deep-ep-v25==0.1.0rc0"
TITAN = "torchtitan", "torch-remat", "spmd-types"
EXPERTS, HIDDEN, MOST = 8, 2048, 4


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    """Before the ranks ask."""
    for requirement in (CURRENT, WITHOUT_V2, FIRST_V2, NEXT, *TITAN):
        wheels.unpacked(requirement)


def source(name):
    return wheels.unpacked(CURRENT) / "deep_ep" / name


def compiled_for(requirement):
    """The hidden sizes and the most slots, from the names of the low-latency combine's kernels."""
    folder = wheels.unpacked(requirement)
    with zipfile.ZipFile(folder.with_name(f"{folder.name}.whl")) as wheel:
        (name,) = (own for own in wheel.namelist() if own.endswith(".so"))
        found = re.findall(
            rb"internode_ll7combineILb0ELi(\d+)ELi(\d+)E", wheel.read(name)
        )
    return {int(own[0]) for own in found}, int(found[0][1])


@pytest.mark.parametrize("adapter", ["DeepEP", "DeepEPV2"])
def test_the_adapter_knows_the_current_wheel(adapter):
    with installed():
        description = getattr(adapters, adapter)(device="cpu").description
    assert description == f"sgl-deep-ep {wheels.version(CURRENT)}"


def test_a_build_without_v2_is_a_failure_for_its_adapter():
    with installed(WITHOUT_V2), pytest.raises(tokenyard.InputError, match="EPHandle"):
        adapters.DeepEPV2(device="cpu")


def test_v1_has_upstreams_signatures():
    absent = "Buffer.internode_dispatch", "Buffer.internode_combine"
    file = source("buffers/legacy.py")
    assert wheels.signature_differences(stand_in, file, absent=absent) == []
    assert wheels.signature_differences(stand_in, source("utils/event.py")) == []


def test_v2_has_upstreams_signatures():
    with installed() as real:
        others = re.compile(r"engram_|pp_|agrs_|all_gather")
        absent = [
            f"ElasticBuffer.{name}"
            for name in vars(real.ElasticBuffer)
            if others.search(name)
        ]
        fields = list(inspect.signature(real.EPHandle).parameters)
    assert [own.name for own in dataclasses.fields(stand_in.EPHandle)] == fields
    differences = wheels.signature_differences(
        SimpleNamespace(ElasticBuffer=stand_in.ElasticBuffer),
        source("buffers/elastic.py"),
        absent=["EPHandle", *absent],
    )
    assert differences == []


@pytest.mark.parametrize(
    ("wheel", "adapter", "node", "cases", "count"),
    [
        (CURRENT, "DeepEP", 2, ["uniform", "gpt-oss", "edge-values"], 15),
        (CURRENT, "DeepEPV2", 1, ["uniform", "empty-ranks", "two-handles"], 18),
        (WITHOUT_V2, "DeepEP", 2, ["one-token"], 4),
        (NEXT, "DeepEPV2", 2, ["masked-ids"], 6),
    ],
)
def test_the_adapter_passes_on_the_real_python(
    wheel, adapter, node, cases, count, tmp_path
):
    words = [f"--backend={Path(__file__).with_name('deep_ep_extension.py')}:backend"]
    words += ["--contract=deepep", *(f"--case=/{own}" for own in cases)]
    done = subprocess.run(
        [sys.executable, "-m", "tokenyard", "verify", "--ranks=2", "--format=json"]
        + ["--time-limit=300", *words],
        env={
            **os.environ,
            "DEEP_EP_WHEEL": wheel,
            "DEEP_EP_ADAPTER": adapter,
            "DEEP_EP_NODE": str(node),
        },
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["passed"] == count


@pytest.mark.parametrize("wheel", [WITHOUT_V2, FIRST_V2, CURRENT])
def test_the_adapter_skips_just_the_hidden_sizes_that_a_build_lacks(wheel):
    sizes = {2048, 2560, 3072, 4096, 5120, 6144, 7168, 8192}
    with installed(wheel) as real:
        refuse = adapters.DeepEP(real).refuse
        taken = {
            own
            for own in sizes
            if not refuse(tokenyard.Fields(variant="deepep/ll", hidden=own))
        }
    assert taken == sizes & compiled_for(wheel)[0]


@on_ranks
def test_the_stand_in_takes_just_the_shapes_that_the_wheel_is_compiled_for(rank):
    sizes, slots = compiled_for(CURRENT)
    buffer = stand_in.Buffer(dist.group.WORLD, 0, 1 << 26, low_latency_mode=True)

    def runs(hidden, top_k):
        x, ids = torch.ones(1, hidden).bfloat16(), torch.arange(top_k)[None]
        try:
            return bool(buffer.low_latency_dispatch(x, ids, 1, 32, use_fp8=False))
        except RuntimeError:
            return False

    assert {own for own in range(512, 9000, 512) if runs(own, 1)} == sizes
    assert runs(2048, slots) and not runs(2048, slots + 1)


def low_latency_job(library, rank, **cast):
    buffer = library.Buffer(dist.group.WORLD, 0, 1 << 26, low_latency_mode=True)
    x, (ids, weights) = torch.randn(rank, HIDDEN).bfloat16(), routing(rank, EXPERTS, 3)
    rows, counts, handle, _, hook = buffer.low_latency_dispatch(
        x, ids, 10, EXPERTS, return_recv_hook=True, **cast
    )
    hook()
    y = torch.randn(2, WORLD * 10, HIDDEN).bfloat16()
    buffer.low_latency_combine(y, ids, weights, handle)
    return rows, counts


def nvfp4(rank):
    scale = torch.tensor(500.0 + rank)
    return {"use_fp8": False, "use_nvfp4": True, "x_global_scale": scale}


@pytest.mark.parametrize("wheel", [WITHOUT_V2, FIRST_V2, CURRENT])
@on_ranks
def test_a_recorded_v1_job_passes_check(rank, wheel, tmp_path):
    compat.settings.adversarial = True
    with installed(wheel) as real, adapters.DeepEP(real).record(tmp_path):
        low_latency_job(real, rank)
        buffer, (ids, weights) = (
            real.Buffer(dist.group.WORLD),
            routing(rank, EXPERTS, 3),
        )
        layout = buffer.get_dispatch_layout(ids, EXPERTS)
        x = torch.randn(rank, 256).bfloat16()
        rows, _, held, _, handle, _ = buffer.dispatch(
            x, None, layout[0], layout[1], layout[3], layout[2], ids, weights
        )
        buffer.combine(rows, handle, held, x)
    assert checked(tmp_path) == [
        "ll_dispatch",
        "ll_combine",
        "v1_dispatch",
        "v1_combine",
    ]


@on_ranks
def test_a_recorded_nvfp4_job_passes_check(rank, tmp_path):
    compat.settings.adversarial = True
    with installed() as real, adapters.DeepEP(real).record(tmp_path):
        low_latency_job(real, rank, **nvfp4(rank))
    with pytest.warns(UserWarning, match="not held to the bit"):
        assert checked(tmp_path) == ["nvfp4_ll_dispatch", "ll_combine"]
    with pytest.warns(UserWarning, match="not held to the bit"):
        (first,) = tokenyard.check(*tmp_path.glob("*ll_dispatch*")).calls
    assert first.compared > 3 * sum(range(WORLD)) * (HIDDEN // 2 + HIDDEN // 16)


@on_ranks
def test_the_stand_in_lays_nvfp4_out_as_the_kernel_does(rank):
    with installed() as real:
        (codes, scales), _ = low_latency_job(real, rank, **nvfp4(rank))
    torch.manual_seed(rank)
    (own_codes, own_scales), _ = low_latency_job(stand_in, rank, **nvfp4(rank))
    assert (own_codes.shape, own_codes.stride()) == (codes.shape, codes.stride())
    assert own_scales.stride() == scales.stride()
    # A few are on a tie.
    assert (
        own_scales.float() != scales.float()
    ).sum() <= scales.float().bool().sum() / 50


def v2_job(library, rank, is_sorted, expands, syncs):
    make = getattr(library, "ElasticBuffer", None) or library.EPBuffer
    buffer = make(
        dist.group.WORLD,
        num_max_tokens_per_rank=MOST,
        hidden=256,
        deterministic=is_sorted,
    )
    x, (ids, weights) = torch.randn(rank, 256).bfloat16(), routing(rank, EXPERTS, 3)
    how = {"num_sms": 8, "do_expand": expands, "async_with_compute_stream": True}
    sent = x.to(torch.float8_e4m3fn), torch.rand(rank, 2)
    *first, handle, event = buffer.dispatch(
        sent, ids, weights, None, EXPERTS, expert_alignment=2, do_cpu_sync=syncs, **how
    )
    event.current_stream_wait()
    rows, *_, event = buffer.dispatch(x, handle=handle, do_zero_padding=expands, **how)
    event.current_stream_wait()
    return first, handle, rows, buffer.combine(rows, handle, first[2], x)[:2]


@pytest.mark.parametrize(
    ("wheel", "adapter"),
    [(CURRENT, "DeepEP"), (FIRST_V2, "DeepEPV2"), (NEXT, "DeepEPV2")],
)
@on_ranks
def test_a_recorded_v2_job_passes_check(rank, wheel, adapter, tmp_path):
    compat.settings.adversarial, compat.settings.ranks_per_node = True, 2
    with installed(wheel) as real, getattr(adapters, adapter)(real).record(tmp_path):
        for mode in itertools.product([False, True], repeat=3):
            v2_job(real, rank, *mode)
    assert checked(tmp_path) == ["dispatch", "cached_dispatch", "combine"] * 8


@on_ranks
def test_the_stand_in_has_the_order_and_the_handle_of_the_real_sort(rank):
    compat.settings.ranks_per_node = 2
    for expands in (False, True):
        torch.manual_seed(rank)
        _, own_handle, own_rows, own_sums = v2_job(stand_in, rank, True, expands, True)
        torch.manual_seed(rank)
        with installed() as real, mock.patch.object(compat.settings, "adversarial", 1):
            _, handle, rows, sums = v2_job(real, rank, True, expands, True)
        assert all(map(same_bits, (rows, *sums), (own_rows, *own_sums)))
        for name, value in vars(own_handle).items():
            if isinstance(value, int | list) and name != "num_expanded_tokens":
                assert value == getattr(handle, name), name


@on_ranks
def test_the_stand_in_chooses_upstreams_sms_and_queue_pairs(rank):
    for node, is_hybrid, overlaps in itertools.product([1, 2, 4], [0, 1], [0, 1]):
        compat.settings.ranks_per_node = node
        how = {"allow_hybrid_mode": is_hybrid, "prefer_overlap_with_compute": overlaps}
        own = stand_in.ElasticBuffer(dist.group.WORLD, 1 << 21, **how)
        with installed() as real:
            buffer = real.ElasticBuffer(dist.group.WORLD, 1 << 21, **how)
            for shape in itertools.product([8, 256], [1, 6], [0], [47, 97], [163, 430]):
                sms = buffer.get_theoretical_num_sms(*shape)
                assert own.get_theoretical_num_sms(*shape) == sms
                pairs = buffer.get_theoretical_num_qps(sms)
                assert own.get_theoretical_num_qps(sms) == pairs


@pytest.mark.parametrize(
    ("is_hybrid", "in_stages"), [(True, True), (False, True), (True, False)]
)
@on_ranks
def test_the_stand_ins_sums_are_those_of_upstreams_reference(
    rank, is_hybrid, in_stages
):
    compat.settings.adversarial, compat.settings.ranks_per_node = True, 2
    buffer = stand_in.ElasticBuffer(
        dist.group.WORLD,
        1 << 30,
        allow_hybrid_mode=is_hybrid,
        allow_multiple_reduction=in_stages,
    )
    ids = routing(MOST, EXPERTS, 6)[0].masked_fill(torch.rand(MOST, 6) < 0.1, -1)
    terms = (torch.randn(MOST, 6, 256) * (ids >= 0)[..., None]).bfloat16()
    bias = torch.randn(MOST, 256).bfloat16()
    rows, _, _, handle, _ = buffer.dispatch(
        bias, ids, None, None, EXPERTS, MOST, do_expand=True
    )
    sources, slots = handle.recv_src_metadata[:, 0], handle.recv_src_metadata[:, 2:]
    rows[slots[slots >= 0]] = torch.cat(of_every_rank(terms))[sources][slots >= 0]
    with installed():
        recipe = in_stages, in_stages and is_hybrid
        right = importlib.import_module("deep_ep.utils.refs").combine(
            terms, ids, *buffer.get_logical_domain_size(), EXPERTS, bias, *recipe
        )
    assert same_bits(buffer.combine(rows, handle, bias=bias)[0], right)


def titan_dispatchers():
    """torchtitan's module, with the stand-in as `deep_ep` and its CUDA operators on the CPU."""
    if "torchtitan.distributed.deepep.deepep" not in sys.modules:
        folder = wheels.unpacked("torchtitan")
        sys.path += [str(wheels.unpacked(own)) for own in TITAN]
        # These import the whole trainer.
        for package in (
            "",
            ".distributed",
            ".models",
            ".models.base",
            ".models.common",
            ".models.common.moe",
        ):
            wheels.module(f"torchtitan{package}", folder)
        sys.modules["deep_ep"] = stand_in
        ops = importlib.import_module("torchtitan.distributed.deepep.deepep")
        del sys.modules["deep_ep"]
        ops._lib.impl("dispatch", ops._dispatch_op_impl, "CPU")
        ops._lib.impl("combine", ops._combine_op_impl, "CPU")
    return importlib.import_module("torchtitan.models.common.moe.token_dispatcher")


@pytest.mark.parametrize("adversarial", [False, True])
@on_ranks
def test_torchtitans_dispatcher_trains_and_infers_as_one_process_does(
    rank, adversarial
):
    compat.settings.adversarial, compat.settings.ranks_per_node = adversarial, 2
    kind = titan_dispatchers().DeepEPTokenDispatcher
    config = kind.Config(
        num_experts=EXPERTS,
        top_k=3,
        hidden_dim=256,
        num_max_tokens_per_rank=8,
        cuda_graph_compatible=True,
    )
    # Small whole numbers and halves, so that BF16 rounds nothing in any order.
    torch.manual_seed(0)
    whole = {
        "x": torch.randint(-2, 3, [WORLD * 6, 256]),
        "scores": torch.randint(0, 3, [WORLD * 6, 3]) / 2,
        "gains": torch.randint(-2, 3, [EXPERTS, 256]),
    }
    ids = routing(WORLD * 6, EXPERTS, 3)[0]
    seed = torch.randint(-1, 2, [WORLD * 6, 256]) * (torch.rand(WORLD * 6, 256) < 0.1)
    x, scores, gains = (own.double().requires_grad_() for own in whole.values())
    right = (x[:, None] * gains[ids] * (scores * (scores != 0))[..., None]).sum(1)
    right.backward(seed.double())

    def mine(tensor):
        return tensor.chunk(WORLD)[rank]

    own = [mine(one).bfloat16().requires_grad_() for one in whole.values()]

    def layer():
        rows, counts, metadata = dispatcher.dispatch(
            own[0], own[1].float(), mine(ids), None
        )
        by_row = own[2].repeat_interleave(counts, 0)
        by_row = torch.nn.functional.pad(by_row, (0, 0, 0, len(rows) - len(by_row)))
        return dispatcher.combine(rows * by_row, metadata, own[0])

    mesh = SimpleNamespace(get_group=lambda: dist.group.WORLD)
    with mock.patch.object(kind, "ep_mesh", mesh):
        dispatcher = kind(config)
        dispatcher.init_buffer()
        y = layer()
        y.backward(mine(seed).bfloat16())
        with torch.no_grad():
            inferred = layer()
    found = y, inferred, *(one.grad for one in own)
    for got, want in zip(
        found, (right, right, x.grad, scores.grad, gains.grad), strict=True
    ):
        assert want.any() and torch.equal(got.double(), mine(want))
