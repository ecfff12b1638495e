"""The adapter, the stand-in and the GPU's script against FlashInfer's own Python."""

import ast
import dataclasses
import functools
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import flashinfer_on_cpu as real
import pytest
import ranks
import torch
import torch.distributed as dist
import wheels
from ranks import WORLD, on_ranks, routing, same_bits

import tokenyard
from tokenyard import adapters, compat
from tokenyard.compat import flashinfer

HERE = Path(__file__).parent
EXCHANGES = "nvlink_one_sided", "nvlink_two_sided"


@pytest.fixture(autouse=True, scope="module")
def ranks_of_its_own():
    wheels.unpacked(real.CURRENT)
    ranks._stop()
    yield
    ranks._stop()


def source(path):
    return wheels.unpacked(real.CURRENT) / "flashinfer/moe_ep" / path


def python(*words, **variables):
    return subprocess.run(
        [sys.executable, *map(str, words)],
        env={**os.environ, **variables},
        cwd=HERE,
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_adapter_knows_the_current_release():
    first, last = adapters.FlashInfer.known_versions["flashinfer-python"]
    numbers = [
        [int(part) for part in own.split(".")[:3]]
        for own in (first, wheels.version(real.CURRENT), last)
    ]
    assert numbers == sorted(numbers)


@pytest.mark.parametrize(
    ("file", "absent"),
    [
        (
            "core/comm/communication.py",
            [
                "register_communication",
                "communication_backend_name",
                "is_communication_backend",
            ],
        ),
        ("backends/split/comm/nvlink_two_sided/communication.py", []),
        (
            "backends/split/comm/nvlink_one_sided/communication.py",
            [
                f"NVLinkOneSidedAlltoAll.{name}"
                for name in (
                    "lamport_enabled",
                    "lamport_max_tokens",
                    "checkpoint_prepare",
                    "checkpoint_restore",
                )
            ],
        ),
    ],
)
def test_the_stand_in_has_upstreams_signatures(file, absent):
    assert wheels.signature_differences(flashinfer, source(file), absent=absent) == []


def test_the_stand_ins_kernels_have_upstreams_signatures():
    file = source("backends/split/comm/nvlink_two_sided/kernels.py")
    absent = ["get_nvlink_two_sided_alltoall_module"]
    assert wheels.signature_differences(flashinfer.kernels, file, absent=absent) == []


@on_ranks
def test_the_stand_in_has_upstreams_fields_and_sizes(rank):
    library = real.moe_ep()
    deprecated = sys.modules[f"{real.SPLIT}.nvlink_one_sided.config"]._DEPRECATED_FIELDS
    for name in flashinfer.__all__:
        if dataclasses.is_dataclass(getattr(flashinfer, name)):
            ours, theirs = (
                [
                    (field.name, field.default)
                    for field in dataclasses.fields(getattr(own, name))
                    if field.name not in deprecated
                ]
                for own in (flashinfer, library)
            )
            assert ours == theirs
    formats = sys.modules["flashinfer.fused_moe.api"].QuantFormat
    for own in flashinfer.QuantFormat:
        ours = flashinfer.MoEEpCommParams(8, 2, 4, 2881, None, own)
        theirs = library.MoEEpCommParams(8, 2, 4, 2881, None, formats(own.value))
        assert formats(own.value).name == own.name
        assert ours.dispatch_bytes_per_token == theirs.dispatch_bytes_per_token


def test_the_one_sided_contract_has_upstreams_values_of_top_k():
    text = source("backends/split/comm/nvlink_one_sided/communication.py").read_text()
    built = ast.literal_eval(text.partition("_SUPPORTED_TOP_K = ")[2].splitlines()[0])

    def is_taken(top_k):
        params = flashinfer.MoEEpCommParams(64, top_k, 4, 8)
        try:
            flashinfer.NVLinkOneSidedAlltoAll(flashinfer.BootstrapConfig(1, 0), params)
        except ValueError:
            return False
        return True

    assert tuple(filter(is_taken, range(1, 40))) == built


@on_ranks
def test_the_adapter_takes_the_current_release(rank):
    assert (
        real.adapter().description == f"{real.CURRENT} {wheels.version(real.CURRENT)}"
    )


def test_the_adapter_passes_verify_on_upstreams_python():
    cases = (
        "uniform",
        "uneven-batches",
        "empty-ranks",
        "masked-ids",
        "one-receiver",
        "three-layers",
    )
    done = python(
        *(
            "-m",
            "tokenyard",
            "verify",
            "--ranks=2",
            "--format=json",
            "--time-limit=300",
        ),
        f"--backend={HERE}/flashinfer_on_cpu.py:adapter",
        *(f"--case={own}" for own in cases),
        TOKENYARD_ADVERSARIAL="1",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    passed = Counter(
        case["variant"]
        for case in json.loads(done.stdout)["cases"]
        if case["status"] == "passed"
    )
    assert passed == dict.fromkeys(
        [
            *(f"flashinfer-mnnvl/{own}" for own in ("prepare", "bytes", "gathered")),
            *(f"nvlink-one-sided/{own}" for own in ("fence", "fp8", "sentinel")),
        ],
        len(cases),
    )


def communication(library, rank, backend, experts=16, **options):
    return library.create_communication(
        library.BootstrapConfig(WORLD, rank, process_group=dist.group.WORLD),
        library.MoEEpCommParams(experts, 4, 8, 512, **options),
        backend,
    )


def layer(library, rank, backend, is_fp8=False):
    """As vLLM and SGLang call it. Returns the ids that arrived, and the sums."""
    torch.manual_seed(rank)
    own = communication(library, rank, backend, invalid_expert_id=-5)
    (ids, weights), x = routing(2 * rank, 16, 4), torch.randn(2 * rank, 512).bfloat16()
    received = own.dispatch(
        x.to(torch.float8_e4m3fn) if is_fp8 else x,
        ids,
        weights,
        hidden_states_scale=torch.rand(2 * rank, 4) if is_fp8 else None,
        runtime_max_tokens_per_rank=6,
    )
    arrived = received.topk_ids.clone()
    factors = received.topk_weights.where(arrived // 4 == rank, 0).sum(1, keepdim=True)
    results = (received.hidden_states.float() * factors).bfloat16()
    if (buffer := own.get_combine_input_buffer(torch.bfloat16)) is not None:
        results = buffer.copy_(results)
    sums = own.combine(results, output=torch.empty_like(x))
    own.destroy()
    return arrived, sums


def configs(library):
    return [
        library.NVLinkTwoSidedConfig(),
        library.NVLinkOneSidedConfig(sync_protocol="fence"),
        library.NVLinkOneSidedConfig(sync_protocol="sentinel"),
        library.NVLinkOneSidedConfig(use_low_precision_combine=True),
    ]


@pytest.mark.parametrize("is_fp8", [False, True])
@on_ranks
def test_the_stand_in_returns_what_upstreams_python_does(rank, is_fp8):
    library = real.moe_ep()
    for ours, theirs in zip(configs(flashinfer), configs(library), strict=True):
        found = layer(flashinfer, rank, ours, is_fp8)
        assert all(map(same_bits, found, layer(library, rank, theirs, is_fp8)))


def mistakes(library, rank, name):
    """The type of what each raises."""
    x, ids = torch.ones(2, 512).bfloat16(), torch.zeros(2, 4, dtype=torch.int32)
    make = functools.partial(communication, library, rank, name)
    own, twin = make(), make()
    steps = [
        lambda: make(experts=6),
        lambda: make(experts=2),
        lambda: make(invalid_expert_id=3),
        lambda: communication(library, rank, "nvlink"),
        lambda: own.combine(x),
        lambda: own.dispatch(x, ids, runtime_max_tokens_per_rank=9),
        lambda: own.dispatch(x, ids),
        lambda: own.dispatch(x, ids),
        lambda: twin.dispatch(x, ids),
        own.destroy,
        twin.destroy,
        lambda: own.dispatch(x, ids),
    ]
    for step in steps:
        try:
            step()
            yield None
        except (KeyError, ValueError, RuntimeError) as error:
            yield type(error)


@pytest.mark.parametrize("name", EXCHANGES)
@on_ranks
def test_the_stand_in_raises_what_upstreams_python_does(rank, name):
    theirs = list(mistakes(real.moe_ep(), rank, name))
    assert list(mistakes(flashinfer, rank, name)) == theirs and any(theirs)


@on_ranks
def test_a_job_on_upstreams_python_is_recorded_and_passes_check(rank, tmp_path):
    compat.settings.adversarial = True
    with real.adapter().record(tmp_path):
        for config in configs(real.moe_ep()):
            layer(real.moe_ep(), rank, config)
    dist.barrier()
    found = tokenyard.check(*sorted(tmp_path.iterdir()))
    assert found and not found.warnings
    assert [call.operation for call in found.calls] == [
        *(f"flashinfer-mnnvl.{own}" for own in ("prepare", "comm", "comm")),
        *["nvlink-one-sided.dispatch", "nvlink-one-sided.combine"] * 3,
    ]


def gpu_script(*words, faults="", **variables):
    wheels.unpacked(real.SINGLE_GPU)
    code = f"import time, flashinfer_on_cpu as real; real.run_gpu_script({faults})"
    return python("-c", code, *words, **variables)


def test_the_gpus_script_writes_captures_that_pass_check(tmp_path):
    done = gpu_script(tmp_path, TOKENYARD_ADVERSARIAL="1")
    assert done.returncode == 0, done.stderr
    found = tokenyard.check(*sorted(tmp_path.iterdir()))
    assert found and not found.warnings
    assert len(found.calls) == len(done.stdout.splitlines())
    assert len({call.operation for call in found.calls}) == 5


def test_the_gpus_script_goes_on_with_the_other_exchange(tmp_path):
    done = gpu_script(tmp_path, faults="moe_comm=lambda *_: 1 / 0")
    assert done.returncode == 1 and "ZeroDivisionError" in done.stderr
    assert done.stderr.splitlines()[-1].startswith("two-sided stopped")
    assert list(tmp_path.glob("8-*-nvlink-one-sided.combine.safetensors"))


def test_the_gpus_script_names_a_call_that_hangs(tmp_path):
    hang = "moe_comm=lambda *_: time.sleep(100)"
    done = gpu_script(tmp_path, "two-sided", faults=hang, PATIENCE="2")
    assert done.returncode == 1 and "in mnnvl_moe_alltoallv\n" in done.stderr


def test_the_gpus_script_says_why_it_cannot_run(tmp_path):
    script = HERE.parent / "gpu/flashinfer_captures.py"
    for path, reason in (
        ("", "flashinfer is not installed"),
        (wheels.unpacked(real.SINGLE_GPU), "PyTorch finds no GPU"),
    ):
        done = python(script, tmp_path, PYTHONPATH=str(path), CUDA_VISIBLE_DEVICES="")
        assert (done.returncode, done.stderr) == (3, reason + "\n")
