#!/usr/bin/env python3
"""Times each piece of work beside its peer, and prints the ratios. `scripts/bench` runs this.

Usage: tests/bench/speed.py BUILD [ROW]...
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from plan_speed import CLUSTERS, LAYERS, MPIRUN, STEPS

BUILD = Path(sys.argv[1])
FOLDER = tempfile.TemporaryDirectory()
GIB = 2**30
ZIPF = {"kind": "zipf", "exponent": 1.0}


def show(
    work: str,
    ours: float,
    peer: str,
    theirs: float,
    ratio: str,
    target: str,
    is_met: bool,
) -> None:
    verdict = f"{'met' if is_met else 'MISSED'}: {target}" if target else ""
    print(
        f"{work:50} {ours:8.3f} s  {peer:24} {theirs:8.3f} s  {ratio:30} {verdict}".rstrip(),
        flush=True,
    )


def faster(
    work: str,
    ours: float,
    peer: str,
    theirs: float,
    times: float,
    note: str = "",
    holds: bool = True,
) -> None:
    target = f"{times}x" if times else ""
    show(
        work,
        ours,
        peer,
        theirs,
        f"{theirs / ours:.3g}x its speed{note}",
        target,
        holds and theirs >= times * ours,
    )


def within(
    work: str,
    ours: float,
    peer: str,
    theirs: float,
    times: float,
    note: str = "",
    holds: bool = True,
) -> None:
    show(
        work,
        ours,
        peer,
        theirs,
        f"{ours / theirs:.3g}x its time{note}",
        f"{times}x",
        holds and ours <= times * theirs,
    )


def printed(*words: object, **environment: str) -> Any:
    return json.loads(
        subprocess.check_output(
            list(map(str, words)), env={**os.environ, **environment}
        )
    )


def measure(*words: object) -> Any:
    return printed(BUILD / "tests/bench/measure", *words)


def in_pytorch(what: str, **environment: str) -> Any:
    return printed(
        sys.executable, Path(__file__).with_name("torch_peers.py"), what, **environment
    )


def run(*words: object, before: str = "", tries: int = 3) -> tuple[float, int]:
    """The best seconds of the program, and its most bytes in memory."""
    runs = []
    for _ in range(tries):
        start = time.perf_counter()
        command = [*before.split(), str(BUILD / "tokenyard"), *map(str, words)]
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"{command} ended with {process.returncode}")
        runs.append((time.perf_counter() - start, 1024 * usage.ru_maxrss))
    return min(own for own, _ in runs), max(own for _, own in runs)


def saved(document: object) -> Path:
    path = Path(FOLDER.name, "scenario.yaml")
    path.write_text(json.dumps(document))
    return path


def scenario(
    ranks: int,
    tokens: int = 4096,
    routing: object = "uniform",
    protocol: str = "deepep-low-latency",
    **network: object,
) -> Path:
    """Without PCIe, whose links would only slow SimGrid down. Leaf switches are full."""
    network = {"nodes_per_leaf": min(32, max(4, ranks // 8)), **network}
    return saved(
        {
            "model": {
                "hidden": 7168,
                "experts": max(256, ranks),
                "top_k": 8,
                "expert_intermediate": 2048,
            },
            "cluster": {
                "topology": {"base": "h800-ib", "pcie": "none", "network": network},
                "nodes": ranks // 8,
            },
            "workload": {"tokens_per_rank": tokens, "routing": routing},
            "exchange": {"protocol": protocol},
        }
    )


def beside_simgrid(path: Path) -> tuple[float, float, float]:
    """The seconds of the exact solver and of SimGrid, and their largest difference on a flow."""
    flows = Path(FOLDER.name, "flows")
    ours = measure("exact", path, flows)
    theirs = subprocess.run(
        [BUILD / "tests/simgrid-times", flows],
        capture_output=True,
        text=True,
        check=True,
    )
    error = max(
        abs(own / float(right) - 1)
        for own, right in zip(ours["flows"], theirs.stdout.split(), strict=True)
    )
    return ours["seconds"], float(theirs.stderr.split()[-1]), error


@cache
def simgrid_seconds(ranks: int, is_skewed: bool, oversubscription: int) -> float:
    return beside_simgrid(
        scenario(
            ranks,
            routing=ZIPF if is_skewed else "uniform",
            oversubscription=oversubscription,
        )
    )[1]


def exact() -> None:
    for name, routing in (("uniform", "uniform"), ("Zipf", ZIPF)):
        ours, theirs, error = beside_simgrid(scenario(128, routing=routing))
        faster(
            f"exact solver, 128 ranks, {name}",
            ours,
            "SimGrid",
            theirs,
            100,
            f"; off by {error:.0e}",
            error < 1e-6,
        )


def stepped() -> None:
    theirs = simgrid_seconds(128, True, 4)
    for paths in ("adaptive", "hashed"):
        ours = measure(
            "stepped", scenario(1024, routing=ZIPF, oversubscription=4, paths=paths)
        )["seconds"]
        faster(
            f"stepped solver, 1,024 ranks, Zipf, 4:1, {paths}",
            ours,
            "SimGrid at 128",
            theirs,
            10,
        )


def errors() -> None:
    cases = [
        (ranks, tokens, {"kind": "zipf", "exponent": exponent}, thinning, paths)
        for ranks in (32, 64, 128, 256)
        for tokens, exponent, thinning, paths in (
            (4096, 1.0, 4, "adaptive"),
            (4096, 0.5, 4, "hashed"),
            (128, 0.5, 2, "adaptive"),
            (128, 1.0, 4, "hashed"),
            (1024, 0.25, 4, "adaptive"),
            (128, 0, 1, "hashed"),
            (2048, 2.5, 1, "adaptive"),
        )
    ]
    total = on_a_rank = 0.0
    for ranks, tokens, routing, thinning, paths in cases:
        path = scenario(ranks, tokens, routing, oversubscription=thinning, paths=paths)
        right, found = (
            measure(solver, path)["ranks"] for solver in ("exact", "stepped")
        )
        total = max(total, abs(max(found) / max(right) - 1))
        on_a_rank = max(
            on_a_rank,
            *(
                abs(own / wanted - 1)
                for own, wanted in zip(found, right, strict=True)
                if wanted
            ),
        )
    verdict = "met" if total <= 0.005 and on_a_rank <= 0.05 else "MISSED"
    print(
        f"stepped against exact, worst of {len(cases)} cases of 32 to 256 ranks: {total:.2%} in all, {on_a_rank:.2%} on a rank; {verdict}: 0.5% and 5%"
    )


def simulate() -> None:
    theirs = simgrid_seconds(64, False, 1)
    for tokens in (128, 4096):
        (small, first), (large, second) = (
            run("simulate", scenario(ranks, tokens)) for ranks in (1024, 4096)
        )
        faster(
            f"simulate, 1,024 ranks, {tokens} tokens",
            small,
            "SimGrid at 64",
            theirs,
            1,
            f"; {first / GIB:.2f} GiB",
            first < GIB,
        )
        within(
            f"simulate, 4,096 ranks, {tokens} tokens",
            large,
            "itself at 1,024",
            small,
            16,
            f"; {second / GIB:.2f} GiB",
            second < 2 * GIB,
        )


def exchange() -> None:
    ours, theirs = measure("exchange"), in_pytorch("combine")
    within("dispatch", ours["dispatch"], "memcpy", ours["memcpy"], 1.0)
    for kind in ("plain", "weighted"):
        within(f"combine, {kind}", ours[kind], "memcpy", ours["memcpy"], 1.2)
        faster(f"combine, {kind}", ours[kind], "PyTorch", theirs[kind], 4)


def quantize() -> None:
    for name, times in (("avx512", 3), ("avx2", 2)):
        if (
            f" {name}{'f' if name == 'avx512' else ''} "
            not in Path("/proc/cpuinfo").read_text()
        ):
            print(f"FP8 quantisation: this CPU has no {name}")
            continue
        theirs = in_pytorch("quantize", ATEN_CPU_CAPABILITY=name)
        faster(
            f"FP8 quantisation, {name}",
            measure("quantize", name)["seconds"],
            "PyTorch",
            theirs,
            times,
        )


def multiply() -> None:
    sizes = 256, 7168, 2048
    ours, theirs = (
        measure("multiply", *sizes),
        printed(BUILD / "tests/bench/eigen-product", *sizes),
    )
    for dtype in ("bf16", "f32"):
        faster(
            f"matmul, 256 x 7,168 x 2,048, values of {dtype}",
            ours[dtype],
            "Eigen",
            theirs,
            0.8,
        )


def reading_seconds(path: Path) -> float:
    piece, start = bytearray(1 << 20), time.perf_counter()
    with path.open("rb", buffering=0) as file:
        while file.readinto(piece):
            pass
    return time.perf_counter() - start


def check() -> None:
    path = Path(FOLDER.name, "capture.safetensors")
    for operation in ("deepep.v1_dispatch", "deepep.v1_combine", "deepep.dispatch"):
        measure("capture", operation, path)
        theirs, size = min(reading_seconds(path) for _ in range(3)), path.stat().st_size
        ours, memory = run("check", path)
        note = f"; {memory / size:.2f}x its bytes"
        within(
            f"check, {operation}, {size / 1e9:.1f} GB",
            ours,
            "reading it",
            theirs,
            3,
            note,
            memory <= 1.5 * size,
        )
    path.unlink()


def sweeps() -> None:
    first, second = map(str, sorted(os.sched_getaffinity(0))[:2])
    fewer = {**CLUSTERS, "cluster.topology": ["h200"]}
    for name, base, space in (
        ("1,000 layers", "deepseek-v3-decode", CLUSTERS | LAYERS),
        ("200 steps", "decode-step", fewer | STEPS),
    ):
        path = saved({"base": base, "search": space})
        one, _ = run("plan", path, before=f"taskset -c {first}", tries=1)
        both = f"taskset -c {first},{second}"
        ranks = MPIRUN.replace("-n 4", "-n 2").replace(
            "--bind-to none", "--bind-to hwthread"
        )
        for peer, before in (("2 cores", both), ("2 MPI ranks", ranks)):
            faster(
                f"plan, {name}, {peer}",
                run("plan", path, before=before, tries=1)[0],
                "1 core",
                one,
                0,
            )


def growth() -> None:
    kinds: dict[str, dict[str, Any]] = {
        "128 tokens": {"tokens": 128},
        "4,096 tokens": {},
        "Zipf, 4:1": {"routing": ZIPF, "oversubscription": 4},
    }
    print("simulate, by ranks" + "".join(f"{name:>22}" for name in kinds))
    for ranks in (8, 32, 128, 256, 512, 1024, 2048, 4096):
        cells = [
            run("simulate", scenario(ranks, **kind), tries=1) for kind in kinds.values()
        ]
        print(
            f"{ranks:18}"
            + "".join(
                f"{seconds:11.2f} s{memory / 2**20:5.0f} MiB"
                for seconds, memory in cells
            ),
            flush=True,
        )


ROWS: dict[str, Callable[[], None]] = {
    row.__name__: row
    for row in (
        exact,
        stepped,
        errors,
        simulate,
        exchange,
        quantize,
        multiply,
        check,
        sweeps,
        growth,
    )
}

if __name__ == "__main__":
    for asked in sys.argv[2:]:
        if asked not in ROWS:
            sys.exit(f"there is no row {asked!r}, out of: {', '.join(ROWS)}")
    with FOLDER:
        for asked in sys.argv[2:] or ROWS:
            ROWS[asked]()
