"""`verify` on dispatchers and layers of no library."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import own_code
import pytest

import tokenyard

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
QUICK = ["--skip=00-rounds", "--skip=large-batch", "--skip=deepseek-v3"]


@pytest.fixture
def verify(command, tmp_path):
    def run(backend, *words, ranks=2):
        paths = [tmp_path, HERE, EXAMPLES, os.environ.get("PYTHONPATH", "")]
        done = command(
            *("verify", "--backend", backend, f"--ranks={ranks}", "--format=json"),
            *words,
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, paths))},
        )
        assert done.stdout, done.stderr
        return json.loads(done.stdout, object_hook=tokenyard.Fields)

    return run


def failures(report):
    return {
        f"{case.variant.partition('/')[2]}/{case.name}": case.failure
        for case in report.cases
        if case.status == "failed"
    }


@pytest.mark.parametrize(
    ("backend", "ranks"),
    [("MyDispatcher", 1), ("Padded", 3), ("RichLayer", 2)],
)
def test_code_that_is_right_passes_every_case(verify, backend, ranks):
    report = verify(f"own_code:{backend}", *QUICK, ranks=ranks)
    assert (failures(report), report.skipped) == ({}, 0)


@pytest.mark.parametrize(
    ("backend", "contract", "faults"),
    [
        ("FaultyDispatcher", "dispatcher", own_code.DISPATCHER_FAULTS),
        ("FaultyLayer", "layer", own_code.LAYER_FAULTS),
    ],
)
def test_each_fault_fails_its_case_and_an_error_ends_no_other(
    verify, backend, contract, faults
):
    cases = (f"--case={contract}/{case}" for case in faults)
    found = failures(verify(f"own_code:{backend}", *cases, ranks=4))
    assert found.keys() == faults.keys()
    named = {case: cause for case, (_, cause) in faults.items() if cause}
    assert {case: found[case].cause for case in named} == named
    saved = [own.capture for own in found.values() if own.capture]
    assert saved and all(own.replay for own in found.values() if own.cause == "error")


@pytest.mark.parametrize(
    ("backend", "failed"),
    [("Nvfp4", []), ("WrongStride", ["bf16/gpt-oss"]), ("OneScale", ["bf16/uniform"])],
)
def test_a_quantized_wire_is_held_to_its_format(verify, backend, failed):
    cases = [
        f"--case=bf16/{name}" for name in ("uniform", "gpt-oss", "masked", "skewed")
    ]
    report = verify(f"own_code:{backend}", *cases)
    assert (list(failures(report)), report.passed) == (failed, 4 - len(failed))


def test_what_is_declared_is_skipped_and_never_shrunk_into(verify, tmp_path):
    (tmp_path / "mine.py").write_text(
        """
import torch.distributed as dist
from my_moe import MyDispatcher

class Mine(MyDispatcher):
    unsupported = ("no_tokens", "unused_ids")
    dtypes = ("bf16",)

    def dispatch(self, x, ids, weights):
        assert len(x) and ids.min() >= 0
        return super().dispatch(x.detach(), ids, weights)

    def combine(self, rows, handle):
        return super().combine(rows, handle) * (5 if self.params.hidden == 48 else 1)
"""
    )
    names = ("/uniform", "bf16/masked", "bf16/empty", "bf16/own-")
    cases = [f"--case={name}" for name in names]
    report = verify("mine.py:Mine", *cases, "--shape=mixtral-8x7b,hidden=48,tokens=9")
    ((name, failure),) = failures(report).items()
    assert name == "bf16/own-9x48-top-2-of-8"
    assert "2 tokens in all" in failure.small_case
    assert not tokenyard.check(tmp_path / failure.capture)
    reasons = " ".join(case.get("reason", "") for case in report.cases)
    for words in ("without tokens", "without an expert", "take f16", "forward only"):
        assert words in reasons


@pytest.mark.parametrize("family", ["gpt_oss", "longcat_flash"])
def test_a_block_of_transformers_passes(verify, family):
    report = verify(
        f"own_code:{family}", "--case=/uniform", "--case=hidden-1001", ranks=1
    )
    assert (failures(report), report.passed) == ({}, 8)


def test_the_example_in_c_passes(verify, tmp_path):
    include = shlex.quote(str(HERE.parents[1] / "include"))
    source = shlex.quote(str(EXAMPLES / "plugin/dispatcher.c"))
    line = f"cc -Wall -Wextra -Werror -shared -fPIC -I {include} {source} -o mine.so"
    subprocess.run(shlex.split(line), cwd=tmp_path, check=True)
    report = verify("./mine.so", ranks=3)
    assert report.ok and report.passed > 35


def test_pytest_has_a_test_for_each_case_and_shape(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        """
from my_moe import MyLayer
from tokenyard.testing import suite

test_mine = suite(
    MyLayer, ranks=2, cases=["own-", "uniform"], skip=["gradients"], shapes=["hidden=80,experts=6"]
)
"""
    )
    paths = os.pathsep.join([str(EXAMPLES), os.environ.get("PYTHONPATH", "")])
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tokenyard.testing", "-v"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": paths},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "4 passed" in done.stdout and "f32/own-16x80-top-4-of-6" in done.stdout
