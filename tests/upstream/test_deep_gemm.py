"""DeepGEMM's Mega MoE, in SGLang's build and in vLLM's."""

import json
import subprocess
import sys

import deep_gemm_builds as builds
import pytest
import torch
import torch.distributed as dist
import wheels

import tokenyard
from tokenyard import Call, Fields, adapters, reference
from tokenyard.compat import deep_gemm as stand_in

SIZE = 512
SHAPE = dict(zip(builds.SIZES, (2, 8, 2, SIZE, SIZE), strict=True))
PACKED = {"use_ue8m0": True, "gran_k": 32, "use_packed_ue8m0": True}


@pytest.fixture(params=builds.PACKAGES)
def build(request):
    return request.param


@pytest.fixture
def library(build):
    torch.manual_seed(1)
    dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
    try:
        with builds.installed(build) as made:
            yield made
    finally:
        dist.destroy_process_group()


def stated(library):
    return getattr(adapters.DeepGEMM(library), "stated_params", {})


def expected(operation, inputs, library, *names, **params):
    """With those of the adapter's parameters."""
    own = {name: value for name, value in stated(library).items() if name in names}
    return reference.call(f"mega-moe.{operation}", [inputs], **params, **own)[0]


def same_bytes(left, right):
    return torch.equal(*(own.contiguous().view(torch.uint8) for own in (left, right)))


def test_the_adapter_finds_the_current_wheel_and_knows_it(build, library):
    wheel = builds.PACKAGES[build][0]
    adapter = adapters.DeepGEMM(device="cpu")
    assert adapter.description == f"{wheel} {wheels.version(wheel)}"
    assert adapter.stated_params == {
        "build": build,
        "ties": "even",
        "num_sms": builds.SMS,
    }


def test_the_stand_in_has_the_signatures_of_sglangs_build():
    folder = builds.folder("sglang")
    absent = ["transform_scales_for_mega_moe", "nvfp4_mega_moe", "bf16_mega_moe"]
    absent += ["mega_moe_pre_dispatch", "mega_moe_pre_dispatch_sm90"]
    assert (
        wheels.signature_differences(
            stand_in, folder / "mega/__init__.py", absent=absent
        )
        == []
    )
    for file in ("__init__.py", "utils/math.py"):
        found = wheels.signature_differences(stand_in, folder / file)
        assert [own for own in found if not own.endswith("is missing")] == []


def test_fp4_ties_go_the_librarys_way(library):
    x = torch.arange(-24, 25).repeat(2, 1)[:, :48] / 4
    codes, scales = library.per_token_cast_to_fp4(x, True)
    ours = expected("quantize_fp4", {"x": x}, library, "ties", use_ue8m0=True)
    assert same_bytes(ours["q"], codes) and same_bytes(ours["sf"], scales)


@pytest.mark.parametrize("kind", ["fp8", "fp4"])
@pytest.mark.parametrize("options", [PACKED, {"use_ue8m0": False}, {"use_ue8m0": True}])
def test_the_stand_ins_casts_give_the_librarys_bits(library, kind, options):
    x = (torch.randn(40, 200) * 2.0 ** torch.randint(-40, 40, (40, 1))).bfloat16()
    name = f"per_token_cast_to_{kind}"
    ours, theirs = (getattr(own, name)(x, **options) for own in (stand_in, library))
    assert all(map(same_bytes, ours, theirs))


class AsOnCuda(torch.overrides.TorchFunctionMode):
    """Divides by a scalar as `div_true_kernel_cuda` does."""

    def __torch_function__(self, function, types, arguments=(), named=None):
        if function.__name__ in ("div", "__truediv__") and isinstance(
            arguments[1], float
        ):
            return arguments[0] * (1 / torch.tensor(arguments[1]))
        return function(*arguments, **(named or {}))


@pytest.mark.parametrize("kind", ["fp8", "fp4"])
def test_scales_that_are_divided_as_on_cuda_pass_check(build, library, kind, tmp_path):
    from tokenyard import _core
    from tokenyard._arrays import raw

    def passes(name, codes, scales):
        path = tmp_path / f"{name}.safetensors"
        codes = codes.view(torch.uint8) if kind == "fp4" else codes
        params = json.dumps({"use_ue8m0": False})
        outputs = {"q": raw(codes), "sf": raw(scales)}
        _core.write_part(
            str(path),
            f"mega-moe.quantize_{kind}",
            params,
            "",
            0,
            1,
            {"x": raw(x)},
            outputs,
        )
        return tokenyard.check(path).ok

    x, cast = torch.randn(16, 512), getattr(library, f"per_token_cast_to_{kind}")
    with AsOnCuda():
        codes, scales = cast(x, False)
    assert torch.equal(scales, cast(x, False)[1]) == ((build, kind) == ("vllm", "fp8"))
    assert passes("right", codes, scales)
    scales.view(torch.int32)[3, 1] += 2
    assert not passes("wrong", codes, scales)


def test_the_buffer_has_the_size_that_the_compiled_function_gives(build, library):
    # That needs CUDA's PyTorch to load, so the numbers are those of the known versions. The headers
    # tell if they may have changed.
    sizes = dict(zip(builds.SIZES, (16, 100, 4, 2560, 512), strict=True))
    found = expected("buffer_layout", {}, library, "build", "num_sms", **sizes)
    assert found["num_bytes"][0] == {"sglang": 119099264, "vllm": 244261632}[build]
    tokens, rows, scale_rows = found["rows"].tolist()
    assert [tokens] == builds.constant(build, "kLCMCandidateBlockM")
    assert [128 * rows // scale_rows] == builds.constant(build, "kMinCandidateBlockM")
    assert builds.constant(build, "kCandidateBlockM")[-1] == 240


def matrices(library, kind, *experts):
    def quantized(rows):
        cast = getattr(library, f"per_token_cast_to_{kind}")
        codes, scales = cast(
            torch.randn(*experts, rows, SIZE).view(-1, SIZE) / 16, **PACKED
        )
        return codes.view(*experts, rows, -1), scales.view(
            *experts, rows, -1
        ).mT.contiguous().mT

    return quantized(2 * SIZE), quantized(SIZE)


def token_inputs(library):
    x, x_sf = library.per_token_cast_to_fp8(torch.randn(5, SIZE), **PACKED)
    weights, ids = torch.rand(5, 2).topk(2)
    return {"x": x, "x_sf": x_sf, "topk_idx": ids, "topk_weights": weights}


@pytest.mark.parametrize(("kind", "experts"), [("fp4", [2]), ("fp8", [])])
def test_the_stand_in_transforms_routed_and_shared_weights_alike(
    library, kind, experts
):
    given = matrices(library, kind, *experts)
    ours, theirs = (
        sum(own.transform_weights_for_mega_moe(*given), ())
        for own in (stand_in, library)
    )
    assert all(map(same_bytes, ours, theirs))
    assert [own.stride() for own in ours] == [own.stride() for own in theirs]


def test_the_counts_are_not_given_as_shared_weights(library):
    l1, l2 = library.transform_weights_for_mega_moe(*matrices(library, "fp4", 2))
    weights = dict(zip(("l1_w", "l1_sf", "l2_w", "l2_sf"), (*l1, *l2), strict=True))
    outputs = Fields(
        y=torch.empty(5, SIZE, dtype=torch.bfloat16),
        recv_stats=torch.empty(2, dtype=torch.int32),
    )
    inputs = Fields(**token_inputs(library), **weights)
    adapters.DeepGEMM(library).call(
        Call("mega-moe.forward", 0, Fields(SHAPE), inputs, outputs)
    )
    assert outputs.recv_stats.tolist() == [5, 5]


def test_an_h100_skips_all_but_the_casts(library):
    torch.cuda.get_device_capability.return_value = 9, 0
    adapter = adapters.DeepGEMM(library, device="cuda")
    for way in ("layer", "buffer", "shared-expert"):
        assert "sm_90" in adapter.refuse(Fields(variant=f"mega-moe/{way}"))
    assert adapter.refuse(Fields(variant="mega-moe/casts")) is None


def job(library, shared):
    """A call of the layer, as the frameworks make it."""
    buffer = library.get_symm_buffer_for_mega_moe(
        dist.group.WORLD, *SHAPE.values(), shared
    )
    for name, own in token_inputs(library).items():
        getattr(buffer, name)[:5] = own
    routed = library.transform_weights_for_mega_moe(*matrices(library, "fp4", 2))
    more = ()
    if shared:
        more = library.transform_weights_for_mega_moe(*matrices(library, "fp8"))
        rows = builds.shared_scale_row(torch.arange(5), builds.BLOCK_M)
        buffer.shared_l1_acts_sf[rows] = buffer.x_sf[:5]
    y = torch.empty(5, SIZE, dtype=torch.bfloat16)
    return lambda **options: library.fp8_fp4_mega_moe(
        y, *routed, buffer, *more, **options
    )


@pytest.mark.parametrize("shared", [0, 1])
def test_a_recorded_call_passes_check(library, shared, tmp_path):
    run = job(library, shared)
    with adapters.DeepGEMM(library).record(tmp_path) as files:
        run(activation_clamp=10.0, recipe=(1, 1, 32))
    found = tokenyard.check(*files)
    assert found and found.calls[0].compared == 5 * SIZE


def test_a_call_with_other_arithmetic_is_not_recorded_as_the_contracts(
    build, library, tmp_path
):
    option = {
        "sglang": {"post_expert_norm": True},
        "vllm": {"activation_alpha": 1.702},
    }[build]
    run = job(library, 0)
    with adapters.DeepGEMM(library).record(tmp_path) as files:
        run()
        with pytest.warns(UserWarning, match=f"not recorded.*{next(iter(option))}"):
            run(**option)
    assert len(files) == 1


def test_verify_passes(build, monkeypatch, tmp_path):
    monkeypatch.setenv("DEEP_GEMM_BUILD", build)
    for wheel in (builds.PACKAGES[build][0], "vllm"):
        wheels.unpacked(wheel)
    words = [f"--backend={builds.__file__}:backend", "--ranks=2", "--contract=mega-moe"]
    words += [
        "--case=edge-values",
        "--case=empty-ranks",
        "--time-limit=300",
        "--format=json",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "tokenyard", "verify", *words],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert [case["status"] for case in json.loads(done.stdout)["cases"]] == [
        "passed"
    ] * 8
