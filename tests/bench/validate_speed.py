#!/usr/bin/env python3
"""Times `validate` on 400 rows of up to 2,048 ranks, as a share of its budget of 30 s.

Usage: tests/bench/validate_speed.py build/tokenyard
"""

import itertools
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

Columns = dict[str, Sequence[object]]

ROWS = 400
BUDGET_SECONDS = 30
RANKS = [2**power for power in range(3, 12)]
SYSTEMS = ["h100", "b200", "gb200"]
TOKENS = [1, 16, 128, 1024, 4096]
SHAPE: Columns = {
    "hidden": [4096, 7168],
    "experts": [256, 2048],
    "top_k": [8],
    "routing": ["uniform"],
}
TABLES: dict[str, Columns] = {
    "exchange": {
        "protocol": ["deepep-low-latency", "deepep-normal", "pplx", "mnnvl-one-sided"],
        "phase": ["dispatch", "combine"],
        "dtype": ["bf16"],
        "tokens_per_rank": TOKENS,
        **SHAPE,
    },
    "collectives": {
        "library": ["nccl"],
        "collective": ["all_reduce", "all_gather", "reduce_scatter", "all_to_all"],
        "bytes": [2**power for power in range(12, 34)],
    },
    "experts": {
        "kernel": ["deepgemm-masked", "trtllm-cutlass", "mega-moe"],
        "intermediate": [2048],
        "dtype": ["fp8"],
        "tokens_per_rank": TOKENS,
        **SHAPE,
    },
}


def table_text(columns: Columns, counts: list[int]) -> str:
    """Equally many rows for each rank count, with the other columns drawn at random."""
    draw = random.Random(1)
    lines = [",".join(["ranks", "system", *columns])]
    for ranks in itertools.islice(itertools.cycle(counts), ROWS):
        cells = [ranks, draw.choice(SYSTEMS), *map(draw.choice, columns.values())]
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines) + "\n"


def main(program: str) -> None:
    runs = [(name, columns, RANKS) for name, columns in TABLES.items()]
    # The costliest rows: each has a flow for every pair of ranks.
    runs.append(
        (
            "worst case",
            {**TABLES["collectives"], "collective": ["all_to_all"]},
            RANKS[-1:],
        )
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, columns, counts in runs:
            path = Path(folder, name + ".csv")
            path.write_text(table_text(columns, counts))
            start = time.perf_counter()
            subprocess.run([program, "validate", path], check=True, capture_output=True)
            seconds = time.perf_counter() - start
            print(
                f"{name:12} {seconds:5.1f} s  {seconds / BUDGET_SECONDS:.2f} of the budget"
            )


if __name__ == "__main__":
    main(sys.argv[1])
