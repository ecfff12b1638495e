#!/usr/bin/env python3
"""Runs backends that are right through many seeds of `verify`, and counts the cases that fail.

Each seed takes a few of the cases at random, but none of the slowest. PyTorch is imported once.

Usage: tests/bench/false_alarms.py RANKS SEEDS CASES_PER_SEED CONTRACT BACKEND...
"""

import importlib
import os
import random
import socket
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from tokenyard import _core
from tokenyard._ranks import Ranks

SLOWEST = ["00-rounds", "large-batch", "deepseek-v3", "crowded"]


def verify(backend: str, ranks: int, words: list[str]) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    children = []
    for rank in map(str, range(ranks)):
        if child := os.fork():
            children.append(child)
            continue
        os.environ.update(RANK=rank, LOCAL_RANK=rank, WORLD_SIZE=str(ranks))
        os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT=port)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os._exit(
            _core.run_verify(["verify", f"--backend={backend}", *words], Ranks(backend))
        )
    for child in children:
        os.waitpid(child, 0)


def main(ranks: str, seeds: str, per_seed: str, contract: str, *backends: str) -> None:
    os.environ.update(GLOO_SOCKET_IFNAME="lo", OMP_NUM_THREADS="1")
    for module in ("torch._dynamo", "transformers.modeling_utils", "tokenyard._host"):
        importlib.import_module(module)
    listed = _core.cases([], int(ranks), None, contract, [], SLOWEST, [], False)
    for backend in backends:
        outcomes: Counter[str] = Counter()
        for seed in range(int(seeds)):
            cases = random.Random(f"{backend} {seed}").sample(
                listed, min(int(per_seed), len(listed))
            )
            with tempfile.TemporaryDirectory() as folder:
                junit = Path(folder, "verify.xml")
                words = [f"--seed={seed}", f"--junit={junit}", f"--save-to={folder}"]
                verify(
                    backend, int(ranks), words + [f"--case={name}" for name, _ in cases]
                )
                for case in ElementTree.parse(junit).iter("testcase"):
                    outcomes[case[0].tag if len(case) else "passed"] += 1
                    for failure in case.iter("failure"):
                        where = f"{case.get('classname')}/{case.get('name')}"
                        print(backend, seed, where, failure.text, flush=True)
        print(backend, dict(outcomes), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
