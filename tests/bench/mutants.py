#!/usr/bin/env python3
"""Mutates the built-in kernels mechanically, and counts how many mutants `verify` catches.

A mutant has one other operator, one result that is one more or cut to 16 bits, or one statement
less. One that the default suite misses is then run through other ranks, seeds and shapes. If those
find nothing either, it is taken not to change a result, and is listed for a reader to judge.

Usage: tests/bench/mutants.py build [COUNT] [SEED]
"""

import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
KINDS = ("another operator", "one more", "16 bits")
MOST_MUTANTS = 4096
NAME_BYTES = 96
OPEN = "/*params*/) override {}"
NOTED_OPEN = """params) override { mutants::begin_case(
    param<std::string>(params, "variant") + "/" + param<std::string>(params, "case")); }"""
OPERATOR = re.compile(r"(?<=[\w)\]}] )(<=|>=|==|!=|[-+*/%<>])(?= |$)")
STATEMENT = re.compile(r"^ +(?!return)[\w.>-]+(\[.*\]|\(.*\))*( [-+|/]?= .*)?(?<!=);$")
COMPILE_TIME = re.compile(r"^#|constexpr|template|using |= default|\bCount\b|\"")
DEFAULT = ["--ranks=4"]
WIDER = [
    *("--ranks=6", "--ranks-per-node=2", "--seed=2"),
    "--case=own-",
    "--shape=tokens=6,hidden=2048,experts=18,top_k=7",
    "--shape=tokens=900,hidden=16,experts=12,top_k=5",
    "--shape=tokens=3,hidden=37,experts=42,top_k=11",
]


def instrument(source: Path, target: Path) -> list[str]:
    """Returns each site's place and line."""
    sites: list[str] = []
    target.mkdir(parents=True)
    for file in sorted([*source.glob("*.h"), source / "host.cpp"]):
        lines = []
        before = ""
        for number, line in enumerate(file.read_text().splitlines(), 1):
            code = line.partition("//")[0].rstrip()
            place = f"{file.name}:{number}: {code.strip()}"

            def site(what: str, place: str = place) -> int:
                sites.append(f"{what} in {place}")
                return len(sites) - 1

            new = code
            if not COMPILE_TIME.search(code):
                new = OPERATOR.sub(
                    lambda op: f"{op[0]} mutants::Site{{{site(op[0])}}} {op[0]}", code
                )
                if STATEMENT.match(code) and before.endswith((";", "{", "}")):
                    new = f"if (mutants::keeps_statement({site('no statement')})) {new}"
            lines.append(new.replace(OPEN, NOTED_OPEN))
            before = code or before
        (target / file.name).write_text("\n".join(lines))
    return sites


def build(original: Path, folder: Path) -> list[str]:
    """A copy of the program, with the mutants as its backend `mpi`."""
    sites = instrument(
        HERE.parents[1] / "backends/kernels", folder / "backends/kernels"
    )
    shutil.copy(original / "tokenyard", folder)
    steps = subprocess.check_output(
        ["ninja", "-t", "commands", "tokenyard-host.so"], cwd=original, text=True
    ).splitlines()
    compile_step = next(step for step in steps if step.endswith("host.cpp"))
    flags = shlex.split(compile_step.partition(" -MD ")[0])
    link = shlex.split(steps[-1])
    subprocess.run(
        [
            *(flags[0], f"-I{folder}", *flags[1:], "-w", f"-include{HERE}/mutants.h"),
            *(f"{folder}/backends/kernels/host.cpp", f"-o{folder}/tokenyard-host.so"),
            *link[4:],
        ],
        cwd=original,
        check=True,
    )
    return sites


class Suite:
    """Knows which of its cases each mutant reaches. The others would run as they do without it."""

    def __init__(self, folder: Path, options: list[str]) -> None:
        self.command = [str(folder / "tokenyard"), "verify", "--backend=mpi"]
        self.command += ["--time-limit=20"]
        survey = folder / "survey"
        survey.write_bytes(bytes(MOST_MUTANTS * 4096))
        subprocess.check_output(
            [*self.command, *options],
            env={**os.environ, "MUTANT_SURVEY": str(survey)},
        )
        self.command += [own for own in options if not own.startswith("--case")]
        self.reached = survey.read_bytes()
        self.cases = [
            self.reached[end - NAME_BYTES : end].strip(b"\0").decode()
            for end in range(MOST_MUTANTS, len(self.reached), MOST_MUTANTS)
        ]

    def catches(self, mutant: int) -> bool:
        marks = self.reached[mutant::MOST_MUTANTS]
        names = dict.fromkeys(case for case, mark in zip(self.cases, marks) if mark)
        cases = [f"--case={name}" for name in names]
        # Most fail at once.
        return any(
            self.fails(mutant, own)
            for own in (cases[:2], cases[2:12], cases[12:])
            if own
        )

    def fails(self, mutant: int, cases: list[str]) -> bool:
        with (
            tempfile.TemporaryDirectory() as folder,
            subprocess.Popen(
                [*self.command, *cases, f"--save-to={folder}"],
                env={**os.environ, "MUTANT": str(mutant)},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            ) as run,
        ):
            while run.poll() is None and not os.listdir(folder):
                time.sleep(0.01)
            run.terminate()
        return run.returncode != 0


def main(original: str, count: str = "300", seed: str = "1") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sites = build(Path(original).resolve(), folder)
        default, wider = Suite(folder, DEFAULT), Suite(folder, WIDER)
        mutants = [
            mutant
            for mutant in range(len(sites) * len(KINDS))
            if any(any(own.reached[mutant::MOST_MUTANTS]) for own in (default, wider))
        ]

        def outcome_of(mutant: int) -> str:
            if default.catches(mutant):
                print(end=".", file=sys.stderr, flush=True)
                return "caught"
            outcome = "MISSED" if wider.catches(mutant) else "same results"
            site, kind = divmod(mutant, len(KINDS))
            print(f"{outcome}: {KINDS[kind]}, {sites[site]}", flush=True)
            return outcome

        # Those that hang take no core.
        with ThreadPoolExecutor(3) as pool:
            sample = random.Random(int(seed)).sample(mutants, int(count))
            outcomes = Counter(pool.map(outcome_of, sample))
    print(f"of {count} out of {len(mutants)} mutants: {dict(outcomes)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
