#!/usr/bin/env python3
"""Everything that one GPU can prove. It runs from the folder that scripts/gpu-check --pack fills.

Prints a line of JSON for each stage. Other arguments go to `verify`; with --long no stage has a
time limit. BACKEND=cuda-host tries the stages of the cuda backend on the CPU.
"""

import argparse
import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

PACK = Path(__file__).resolve().parent
PROGRAM = PACK / "tokenyard/tokenyard"
BACKEND = os.environ.get("BACKEND", "cuda")
UNAVAILABLE = 3
FEW_CASES = [f"--case=/{name}" for name in ("uniform", "empty-ranks", "hidden-264")]
TARGET_SHARE = 0.7

Word = str | Path
Findings = dict[str, Any]

running: set[int] = set()
"""The process group of each command under way."""


class NotRun(Exception):
    pass


class Failed(Exception):
    pass


@dataclass
class Run:
    """One stage under way. What its commands print goes into its log."""

    folder: Path
    deadline: float | None
    environment: dict[str, str]
    verify_options: list[str]

    def command(self, *words: Word, **variables: str) -> tuple[int, str]:
        """Returns the exit status and standard output."""
        log = self.folder.with_suffix(".log")
        with log.open("a") as errors:
            print("$", *words, file=errors, flush=True)
            process = subprocess.Popen(
                words,
                cwd=self.folder,
                env=self.environment | variables,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                errors="replace",
                start_new_session=True,
            )
            running.add(process.pid)
            try:
                left = self.deadline and self.deadline - time.monotonic()
                printed = process.communicate(timeout=left)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                raise Failed(f"it passed its time limit: {_last_line(log)}") from None
            finally:
                running.remove(process.pid)
            last_words = _last_line(log)
            errors.write(printed)
        if process.returncode == UNAVAILABLE:
            raise NotRun(last_words)
        if process.returncode != 0 and not printed:
            raise Failed(f"it ended with status {process.returncode}: {last_words}")
        return process.returncode, printed

    def verify(
        self,
        backend: Word,
        ranks: int,
        *options: str,
        program: Sequence[Word] = (PROGRAM,),
        **variables: str,
    ) -> Findings:
        status, printed = self.command(
            *program,
            *("verify", f"--backend={backend}", f"--ranks={ranks}", "--format=json"),
            *options,
            *self.verify_options,
            **variables,
        )
        report = json.loads(printed)
        if status != 0:
            raise Failed(_first_failure(report))
        return {key: report[key] for key in ("runs_on", "passed", "skipped")}

    def python(self, *packages: str) -> str:
        """The interpreter, if it has those packages and can load ours."""
        probe = "import importlib.util as u, sys; print(*(n for n in sys.argv[1:] if not u.find_spec(n)))"
        needed = ("numpy", "ml_dtypes", "torch", *packages)
        if lacking := self.command(sys.executable, "-c", probe, *needed)[1].split():
            raise NotRun(f"this Python lacks {', '.join(lacking)}")
        built = next(PACK.glob("tokenyard/_core.*.so")).name
        if sys.implementation.cache_tag not in built:
            raise NotRun(f"the pack has {built}, which is for another Python")
        return sys.executable


def _last_line(log: Path) -> str:
    return log.read_text(errors="replace").splitlines()[-1]


def _end_with_commands(number: int, _: object) -> None:
    for group in list(running):
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGTERM)
    sys.exit(128 + number)


def _first_failure(report: Findings) -> str:
    for case in report["cases"]:
        if failure := case.get("failure"):
            return f"{report['failed']} failed, first {case['variant']}/{case['name']}: {failure['explanation']}"
    return "no case ran" if not report["ok"] else "its tool found a fault; see the log"


def _gpus() -> int:
    count = ctypes.c_int()
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    status = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return 0 if status else count.value


def _first_gpu() -> dict[str, str]:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0")
    return {"CUDA_VISIBLE_DEVICES": visible.partition(",")[0]}


def bandwidth(run: Run) -> Findings:
    tokens = ["64"] if BACKEND == "cuda-host" else []
    shares: Findings = json.loads(run.command(PACK / "bandwidth", BACKEND, *tokens)[1])
    if min(shares["permute"], shares["combine"]) < TARGET_SHARE:
        raise Failed(f"the target is {TARGET_SHARE} of a copy's bandwidth: {shares}")
    return shares


def nccl(ranks: int) -> Callable[[Run], Findings]:
    def stage(run: Run) -> Findings:
        shared = {"TOKENYARD_NCCL_ON_SHARED_GPU": "1", "NCCL_DEBUG": "WARN"}
        options = (*FEW_CASES, f"--ranks-per-node={ranks}")
        found = run.verify(BACKEND, ranks, *options, program=[PROGRAM], **shared)
        if "NCCL" not in found["runs_on"]:
            raise Failed(f"it passed, but not over NCCL: {found['runs_on']}")
        return found

    return stage


def each_gpu(run: Run) -> Findings:
    if _gpus() < 2:
        raise NotRun("there is only one GPU")
    return run.verify(BACKEND, _gpus())


def sanitizer(run: Run) -> Findings:
    folders = os.pathsep.join([run.environment["PATH"], "/usr/local/cuda/bin"])
    if not (tool := shutil.which("compute-sanitizer", path=folders)):
        raise NotRun("there is no compute-sanitizer")

    def under(log: Path) -> list[Word]:
        options = ["--target-processes=all", "--error-exitcode=9", f"--log-file={log}"]
        return [tool, *options, PROGRAM]

    # Its silence means something only if it sees into the ranks.
    control = run.folder / "planted.txt"
    faulty = [f"--backend={PACK / 'libplanted.so'}", "--case=bytes/uniform"]
    run.command(*under(control), "verify", *faulty, "--ranks=1")
    said = control.read_text(errors="replace")
    if "Device not supported" in said:
        raise NotRun("compute-sanitizer does not support this device")
    if "Invalid __global__ read" not in said:
        raise Failed(f"compute-sanitizer missed a planted fault; see {control}")
    log = run.folder / "memcheck.txt"
    options = (*FEW_CASES[1:], "--ranks-per-node=1")
    found = run.verify(BACKEND, 2, *options, program=under(log), **_first_gpu())
    if "ERROR SUMMARY: 0 errors" not in log.read_text(errors="replace"):
        raise Failed(f"compute-sanitizer found faults; see {log}")
    return found


def triton(is_interpreted: bool) -> Callable[[Run], Findings]:
    def stage(run: Run) -> Findings:
        return run.verify(
            f"{PACK / 'triton_backend.py'}:TritonBackend",
            2,
            "--case=nccl-ep/flat/" + ("uniform" if is_interpreted else ""),
            program=[run.python("triton"), "-m", "tokenyard"],
            TRITON_INTERPRET=str(int(is_interpreted)),
        )

    return stage


def flashinfer(run: Run) -> Findings:
    python = run.python("flashinfer")
    try:
        status, _ = run.command(python, PACK / "flashinfer_captures.py", run.folder)
        faults = [f"it ended with status {status}"] if status != 0 else []
    except Failed as failure:
        faults = [str(failure)]
    captures = sorted(run.folder.glob("*.safetensors"))
    if not captures:
        raise Failed("; ".join([*faults, "there is no capture"]))
    # Also what came before a failure, or before the time was up.
    status, printed = replace(run, deadline=None).command(PROGRAM, "check", *captures)
    if faults or status != 0:
        raise Failed("; ".join([*faults, printed.splitlines()[-1]]))
    return {"captures": printed.splitlines()[-1]}


def inferred_rules(run: Run) -> Findings:
    status, printed = run.command(run.python(), PACK / "inferred_rules.py")
    found: Findings = json.loads(printed)
    if status != 0:
        raise Failed(str([rule for rule in found["rules"] if not rule["holds"]]))
    return found


@dataclass(frozen=True)
class Stage:
    name: str
    ends_by: int
    """In seconds from the start of the run, so that it has the time that earlier stages left."""
    work: Callable[[Run], Findings]
    needs_gpu: bool = True


def _stages() -> list[Stage]:
    """On one GPU all end within ten minutes. `flashinfer` runs beside those after it."""
    on_gpu = BACKEND == "cuda"
    sixteen = ("--case=flat/uniform", "--case=normal/uniform", "--ranks-per-node=8")
    device_plugin = PACK / "libdevice.so"
    return [
        Stage("bandwidth", 30, bandwidth, on_gpu),
        Stage("flashinfer", 570, flashinfer),
        Stage("cuda", 120, lambda run: run.verify(BACKEND, 1), on_gpu),
        Stage("device-plugin", 150, lambda run: run.verify(device_plugin, 2)),
        Stage("inferred-rules", 175, inferred_rules),
        Stage("16-ranks", 225, lambda run: run.verify(BACKEND, 16, *sixteen), on_gpu),
        Stage("triton", 295, triton(False)),
        Stage("nccl-2", 340, nccl(2), on_gpu),
        Stage("sanitizer", 420, sanitizer),
        Stage("nccl-4", 480, nccl(4), on_gpu),
        Stage("cuda-host", 500, lambda r: r.verify("cuda-host", 2, *FEW_CASES), False),
        Stage("host-plugin", 515, lambda r: r.verify(PACK / "libhost.so", 2), False),
        Stage("triton-interpreter", 575, triton(True), False),
        Stage("each-gpu", 815, each_gpu),
    ]


def _environment(scratch: str) -> dict[str, str]:
    """The machine's own C++ library and Python packages win over those that were carried."""
    libraries = [PACK / "lib", PACK / "tokenyard"]
    try:
        ctypes.CDLL("libstdc++.so.6")
    except OSError:
        libraries.append(PACK / "lib/c++")
    for wheel in PACK.glob("wheels/*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            tops = {
                name.partition("/")[0]
                for name in archive.namelist()
                if name.endswith("/__init__.py")
            }
            if not all(find_spec(name) for name in tops if name.isidentifier()):
                archive.extractall(scratch)
    firsts: dict[str, Sequence[Word]] = {
        "LD_LIBRARY_PATH": libraries,
        "PYTHONPATH": [PACK, scratch],
        "PATH": [Path(sys.executable).parent],
    }
    return os.environ | {
        name: os.pathsep.join([*map(str, paths), *filter(None, [os.getenv(name)])])
        for name, paths in firsts.items()
    }


def main() -> int:
    began = time.monotonic()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _end_with_commands)
    stages = _stages()
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--stage",
        action="append",
        choices=[stage.name for stage in stages],
        help="only this one; may be repeated",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default="gpu-check-results",
        help="the folder in which each run gets one for its verdicts, logs and captures",
    )
    given, verify_options = parser.parse_known_args()
    stages = [own for own in stages if not given.stage or own.name in given.stage]
    given.out.mkdir(parents=True, exist_ok=True)
    out = Path(
        tempfile.mkdtemp("", time.strftime("%Y%m%d-%H%M%S-"), given.out.resolve())
    )
    has_gpu = _gpus() > 0

    def judge(stage: Stage) -> str:
        start = time.monotonic()
        deadline = None if "--long" in verify_options else began + stage.ends_by
        try:
            if stage.needs_gpu and not has_gpu:
                raise NotRun("there is no GPU")
            (out / stage.name).mkdir()
            run = Run(out / stage.name, deadline, environment, verify_options)
            verdict, findings = "passed", stage.work(run)
        except NotRun as reason:
            verdict, findings = "not run", {"reason": str(reason)}
        except (Failed, OSError, ValueError) as reason:
            verdict, findings = "failed", {"reason": str(reason)}
        seconds = round(time.monotonic() - start, 1)
        line = {"stage": stage.name, "verdict": verdict, "seconds": seconds, **findings}
        with (out / "verdicts.jsonl").open("a") as kept:
            for file in (kept, sys.stdout):
                print(json.dumps(line) + "\n", end="", file=file, flush=True)
        return verdict

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as beside:
        environment = _environment(scratch)
        verdicts, pending = {}, {}
        for stage in stages:
            # Most of its time goes into compiling.
            if stage.work is flashinfer:
                pending[stage] = beside.submit(judge, stage)
            else:
                verdicts[stage] = judge(stage)
        verdicts |= {stage: later.result() for stage, later in pending.items()}

    all_said = list(verdicts.values())
    counts = (f"{all_said.count(own)} {own}" for own in ("passed", "failed", "not run"))
    print(f"{', '.join(counts)}; the logs are in {out}", file=sys.stderr)
    if "failed" in all_said:
        return 1
    meant = [own for own in stages if own.needs_gpu] or stages
    return 0 if any(verdicts[own] == "passed" for own in meant) else UNAVAILABLE


if __name__ == "__main__":
    sys.exit(main())
