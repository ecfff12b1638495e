"""What can be shown of the GPU check without a GPU."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tokenyard

ROOT = Path(__file__).parents[2]
HAS_CUDA = Path(tokenyard.__file__).with_name("tokenyard-cuda.so").exists()
needs_cuda = pytest.mark.skipif(not HAS_CUDA, reason="this build has no CUDA")

# Enough of CUDA to run kernels whose threads never wait for each other.
ON_THE_HOST = """
#include <cstdlib>
#include <cstring>
#include <cuda_bf16.h>
#undef __global__
#define __global__
static struct { unsigned x; } blockIdx, threadIdx, blockDim;
#define LAUNCH(blocks, threads) \\
  for (blockDim.x = threads, blockIdx.x = 0; blockIdx.x < unsigned(blocks); ++blockIdx.x) \\
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x)
#define cudaMalloc(place, bytes) (*place = malloc(bytes), cudaSuccess)
#define cudaMemset(...) (memset(__VA_ARGS__), cudaSuccess)
#define cudaMemcpy(to, from, bytes, kind) (memcpy(to, from, bytes), cudaSuccess)
#define cudaFree free
#define cudaGetLastError() cudaSuccess
#define cudaGetErrorString(status) ""
"""


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu") / "a pack"
    subprocess.run(
        [ROOT / "scripts/gpu-check", "--pack", folder],
        env=os.environ | {"PIP_NO_INDEX": "1"},
        check=True,
    )
    return folder


def check(pack, *words, **variables):
    done = subprocess.run(
        [sys.executable, pack / "gpu-check", *words],
        cwd=pack.parent,
        env={"CUDA_VISIBLE_DEVICES": "", **variables},
        capture_output=True,
        text=True,
        check=False,
    )
    lines = map(json.loads, done.stdout.splitlines())
    return done.returncode, {line["stage"]: line for line in lines}


@needs_cuda
def test_the_pack_needs_no_library_but_glibc(pack):
    paths = {"LD_LIBRARY_PATH": f"{pack}/lib:{pack}/lib/c++"}
    files = [pack / "bandwidth", pack / "tokenyard/tokenyard", *pack.rglob("*.so")]
    listed = subprocess.check_output(["ldd", *files], env=paths, text=True)
    outside = re.findall(rf"(lib\w+)\S* => (?!{re.escape(str(pack))})", listed)
    assert "libc" in outside
    assert set(outside) <= {"libc", "libm", "libdl", "libpthread", "librt"}


@needs_cuda
def test_without_a_gpu_its_stages_are_not_run_and_the_others_pass(pack):
    status, stages = check(pack)
    passed = {name for name, own in stages.items() if own["verdict"] == "passed"}
    assert passed == {"cuda-host", "host-plugin", "triton-interpreter"}, stages
    assert {stages[name]["reason"] for name in stages.keys() - passed} == {
        "there is no GPU"
    }
    assert status == 3


@needs_cuda
def test_a_stage_fails_if_it_did_not_prove_what_it_is_for(pack):
    status, stages = check(
        pack, "--stage=nccl-2", "--stage=bandwidth", BACKEND="cuda-host"
    )
    assert status == 1
    assert stages["nccl-2"]["reason"].startswith("it passed, but not over NCCL")
    # Its sums were right, or there would be no shares.
    assert "'combine': 0." in stages["bandwidth"]["reason"]


def test_a_stage_that_passes_its_time_limit_says_how_far_it_came(tmp_path):
    script = runpy.run_path(str(ROOT / "tests/gpu/check.py"))
    (tmp_path / "stage").mkdir()
    run = script["Run"](tmp_path / "stage", time.monotonic() + 1, dict(os.environ), [])
    with pytest.raises(script["Failed"], match="its time limit: in case 2$"):
        run.command(
            "sh", "-c", "trap 'echo in case $((1 + 1)) >&2' TERM; sleep 60 & wait"
        )


def test_the_captures_of_a_stage_that_passed_its_time_limit_are_checked(tmp_path):
    script = runpy.run_path(str(ROOT / "tests/gpu/check.py"))
    stage = script["flashinfer"]
    program = Path(tokenyard.__file__).with_name("tokenyard")
    stage.__globals__.update(PACK=tmp_path, PROGRAM=program)
    (tmp_path / "flashinfer_captures.py").write_text("exec sleep 60")
    (tmp_path / "stage").mkdir()
    shutil.copy(min(ROOT.glob("tests/formats/v1/**/*.safetensors")), tmp_path / "stage")
    run = script["Run"](tmp_path / "stage", time.monotonic(), dict(os.environ), [])
    run.python = lambda _: "sh"
    with pytest.raises(script["Failed"], match="its time limit: .*; .*1 "):
        stage(run)


@needs_cuda
def test_its_commands_end_with_it(pack, tmp_path):
    words = ["--stage=host-plugin", "--long", "--case=3000-rounds", f"--out={tmp_path}"]

    def commands():
        lines = subprocess.getoutput("cat /proc/[0-9]*/cmdline", errors="replace")
        return lines.count(f"--backend={pack}")

    with subprocess.Popen([sys.executable, pack / "gpu-check", *words]) as process:
        # The program, two watchers and two ranks.
        while process.poll() is None and commands() < 5:
            time.sleep(0.05)
        process.terminate()
    while commands():
        time.sleep(0.05)
    assert "terminated" in next(tmp_path.glob("*/host-plugin.log")).read_text()


@needs_cuda
def test_the_device_plug_in_is_right_when_its_kernels_run_on_the_host(
    command, tmp_path
):
    source = (ROOT / "examples/plugin/device.cu").read_text()
    source = re.sub(r"(\w+)<<<(.*?)>>>", r"LAUNCH(\2) \1", source)
    source = source.replace("uses_device_memory=*/1", "uses_device_memory=*/0")
    toolkit = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
    headers = [f"-I{ROOT}/include", f"-I{toolkit.parents[1]}/include"]
    library = tmp_path / "libdevice.so"
    subprocess.run(
        ["c++", "-O1", "-shared", "-fPIC", *headers, "-xc++", "-", "-o", library],
        input=ON_THE_HOST + source,
        text=True,
        check=True,
    )
    done = command("verify", f"--backend={library}", "--ranks=3", cwd=tmp_path)
    assert done.returncode == 0 and "56 passed" in done.stdout, done.stdout
