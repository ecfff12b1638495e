"""Megatron-Core's and torchtitan's own dispatchers under `verify`, on a CPU."""

import json
import os
import subprocess
import sys

import pytest
from wheels import unpacked

TITAN = ["torchtitan", "spmd_types", "torch_remat", "einops"]


@pytest.mark.parametrize(
    ("adapter", "wheels", "least"),
    [
        ("MegatronAllToAll", ["megatron-core"], 70),
        ("MegatronAllGather", ["megatron-core"], 50),
        ("MegatronRouter", ["megatron-core"], 8),
        ("TorchTitan", TITAN, 60),
    ],
)
def test_it_passes(adapter, wheels, least, tmp_path):
    paths = [*map(str, map(unpacked, wheels)), os.environ.get("PYTHONPATH", "")]
    words = ["verify", f"--backend=tokenyard.adapters:{adapter}", "--format=json"]
    done = subprocess.run(
        [sys.executable, "-m", "tokenyard", *words],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["passed"] >= least
