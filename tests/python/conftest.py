import os
import subprocess
import sys

import pytest


@pytest.fixture
def small():
    """4 nodes of 2 ranks, with 4 experts on each rank."""
    return {
        "model": {
            "hidden": 2048,
            "experts": 32,
            "top_k": 4,
            "expert_intermediate": 1024,
        },
        "cluster": {"topology": "h100-ib", "nodes": 4, "gpus_per_node": 2},
        "workload": {
            "tokens_per_rank": 64,
            "routing": {"kind": "zipf", "exponent": 0.7},
        },
        "exchange": {"protocol": "alltoall"},
    }


@pytest.fixture
def command():
    def run(*words, **options):
        return subprocess.run(
            [sys.executable, "-m", "tokenyard", *map(str, words)],
            capture_output=True,
            text=True,
            check=False,
            **options,
        )

    return run


@pytest.fixture
def torchrun(tmp_path):
    def run(ranks, *words):
        options = [
            "--standalone",
            "--local-addr=127.0.0.1",
            f"--nproc-per-node={ranks}",
        ]
        return subprocess.run(
            [sys.executable, "-m", "torch.distributed.run", *options, *words],
            cwd=tmp_path,
            env={**os.environ, "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
            check=False,
        )

    return run
