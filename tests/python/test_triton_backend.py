"""The example in Triton, under its interpreter."""

import json
import runpy
from pathlib import Path

import pytest

import tokenyard

EXAMPLE = Path(__file__).parents[2] / "examples/triton_backend.py"


@pytest.fixture
def verify(command, tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")

    def run(file, ranks, *cases, options=()):
        done = command(
            "verify",
            f"--backend={file}:TritonBackend",
            f"--ranks={ranks}",
            "--format=json",
            *options,
            *(f"--case=nccl-ep/flat/{case}" for case in cases),
            cwd=tmp_path,
        )
        return done, json.loads(done.stdout or "{}", object_hook=tokenyard.Fields)

    return run


def test_its_kernels_give_the_contracts_bits_within_a_node_and_across(verify):
    cases = ("uniform", "edge-values", "empty-ranks", "gpt-oss")
    # Four nodes of one rank show the order of the nodes, and two of two their rounding.
    done, report = verify(EXAMPLE, 4, *cases)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (report.passed, report.skipped) == (3 * len(cases), 0)


def test_a_kernel_that_does_not_round_to_nearest_is_caught(verify, tmp_path):
    text = EXAMPLE.read_text().replace("bits + 0x7FFF + ((bits >> 16) & 1)", "bits")
    (tmp_path / "faulty.py").write_text(text)
    done, report = verify("faulty.py", 2, "uniform", options=["--ranks-per-node=2"])
    failure = report.cases[0].failure
    assert (done.returncode, failure.operation, failure.cause) == (
        1,
        "nccl-ep.combine",
        "truncation",
    )


def test_with_no_gpu_and_no_interpreter_it_is_unavailable(monkeypatch):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(tokenyard.Unavailable, match="TRITON_INTERPRET=1"):
        runpy.run_path(str(EXAMPLE))["TritonBackend"]()
