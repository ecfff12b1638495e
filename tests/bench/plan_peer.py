#!/usr/bin/env python3
"""Times `plan` and NVIDIA's aiconfigurator on the same serving questions.

Prints a Markdown table of CPU time, which counts all threads and children. With a
folder, it also keeps there what each program answered.

Usage: tests/bench/plan_peer.py build/tokenyard VENV/bin/aiconfigurator [FOLDER]
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ISL = 4000
OSL = 1000
TTFT_MS = 1000
# aiconfigurator's default, which it supports for each of the questions.
ENGINE = "trtllm"
CHECKPOINTS = {
    "deepseek-r1": "deepseek-ai/DeepSeek-R1",
    "qwen3-235b-a22b": "Qwen/Qwen3-235B-A22B",
}
SYSTEMS = {"h200": "h200_sxm", "gb200": "gb200"}


class Question(NamedTuple):
    model: str
    gpu: str
    gpus: int
    tpot_ms: int


class Cost(NamedTuple):
    cpu_seconds: float
    peak_mib: float


QUESTIONS = [
    Question("deepseek-r1", "h200", 64, 33),
    Question("deepseek-r1", "gb200", 72, 33),
    Question("qwen3-235b-a22b", "h200", 8, 12),
    Question("qwen3-235b-a22b", "h200", 8, 60),
]


def our_arguments(question: Question) -> list[str]:
    return (
        f"plan --model {question.model} --gpu {question.gpu} --gpus {question.gpus}"
        f" --isl {ISL} --osl {OSL} --ttft {TTFT_MS}ms --tpot {question.tpot_ms}ms"
        f" --engine {ENGINE}"
    ).split()


def their_arguments(question: Question) -> list[str]:
    return (
        f"cli default --model {CHECKPOINTS[question.model]}"
        f" --system {SYSTEMS[question.gpu]} --total-gpus {question.gpus}"
        f" --isl {ISL} --osl {OSL} --ttft {TTFT_MS} --tpot {question.tpot_ms}"
        f" --backend {ENGINE} --no-color"
    ).split()


def cost_of(command: list[str], log: Path | None) -> Cost:
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if log:
        log.write_text(printed)
    if status != 0:
        sys.exit(f"{printed}\n{shlex.join(command)} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main(program: str, peer: str, folder: str = "") -> None:
    if folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
    print(
        "| question | tokenyard, CPU s | aiconfigurator, CPU s | theirs / ours"
        " | tokenyard's peak, MiB |\n| --- | ---: | ---: | ---: | ---: |"
    )
    for question in QUESTIONS:
        stem = "-".join(map(str, question))
        ours, theirs = (
            cost_of(command, Path(folder, f"{stem}.{name}.txt") if folder else None)
            for name, command in (
                ("tokenyard", [program, *our_arguments(question)]),
                ("aiconfigurator", [peer, *their_arguments(question)]),
            )
        )
        print(
            f"| {question.model} on {question.gpus} {question.gpu.upper()},"
            f" TPOT {question.tpot_ms} ms"
            f" | {ours.cpu_seconds:.1f} | {theirs.cpu_seconds:.1f}"
            f" | {theirs.cpu_seconds / ours.cpu_seconds:.1f} | {ours.peak_mib:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
