"""A pytest plug-in, which makes a test of each case of `verify`.

test_mine = tokenyard.testing.suite(MyBackend, ranks=2)
"""

import ctypes
import inspect
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tokenyard import _core
from tokenyard._backend import Declarations
from tokenyard._errors import InputError
from tokenyard._ranks import LAUNCH_VARIABLES, Ranks

__all__ = ["suite"]

_ARGUMENT = "tokenyard_case"
_UNAVAILABLE = 3
_LIBC = ctypes.CDLL(None)


def suite(
    backend: type[Declarations] | str | os.PathLike[str],
    *,
    ranks: int = 4,
    ranks_per_node: int | None = None,
    contract: str | None = None,
    cases: Sequence[str] = (),
    skip: Sequence[str] = (),
    shapes: Sequence[str] = (),
    time_limit: int = _core.TIME_LIMIT,
    save_to: str | os.PathLike[str] = "tokenyard-failures",
) -> Callable[..., None]:
    """A test for pytest to collect, once it has a name that starts with `test_`.

    `backend` is a class at the top of a module, which each rank imports, or whatever `--backend`
    takes. The other arguments are the options of `verify`; `cases`, `skip` and `shapes` are the
    values of `--case`, `--skip` and `--shape`.
    """
    is_class = isinstance(backend, type)
    options = {
        "backend": _name_of(backend)
        if isinstance(backend, type)
        else os.fspath(backend),
        "ranks": ranks,
        "ranks-per-node": ranks_per_node,
        "contract": contract,
        "time-limit": time_limit,
        "save-to": os.fspath(save_to),
    }
    served = getattr(backend, "operations", ()) if is_class else ()
    parts, skipped, own_shapes = (
        [own] if isinstance(own, str) else list(map(os.fspath, own))
        for own in (cases, skip, shapes)
    )

    def listed(is_long: bool) -> list[tuple[str, int]]:
        known = served if isinstance(served, (list, tuple)) else ()
        operations = list(known or _core.OPERATIONS)
        return _core.cases(
            operations,
            ranks,
            ranks_per_node,
            contract or "",
            parts,
            skipped,
            own_shapes,
            is_long,
        )

    def test(tokenyard_case: "_Case", request: pytest.FixtureRequest) -> None:
        tokenyard_case.judge(request.session)

    words = [f"--{key}={value}" for key, value in options.items() if value is not None]
    words += [f"--shape={own}" for own in own_shapes]
    words += [f"--skip={own}" for own in skipped]
    vars(test)[_ARGUMENT] = _Suite(words, ranks, listed)
    return test


def _end_with_parent() -> None:
    set_parent_death_signal = 1
    _LIBC.prctl(set_parent_death_signal, signal.SIGTERM)


def _name_of(backend: type) -> str:
    if "." in backend.__qualname__:
        raise InputError(
            f"the ranks cannot import {backend.__qualname__}; define it at the top of a module"
        )
    is_in_package = sys.modules[backend.__module__].__package__
    where = backend.__module__ if is_in_package else inspect.getfile(backend)
    return f"{where}:{backend.__name__}"


@dataclass(eq=False)
class _Suite:
    """Starts the ranks once, for all of its cases that pytest has selected."""

    words: list[str]
    ranks: int
    listed: Callable[[bool], list[tuple[str, int]]]
    count: int = 0
    chosen: set[str] = field(default_factory=set)
    outcomes: dict[str, ElementTree.Element] = field(default_factory=dict)
    run: subprocess.CompletedProcess[str] | None = None

    def start(self, session: pytest.Session) -> subprocess.CompletedProcess[str]:
        given = (getattr(item, "callspec", None) for item in session.items)
        cases = [own.params.get(_ARGUMENT) for own in given if own is not None]
        chosen = [case for case in cases if case is not None and case.suite is self]
        self.chosen = {case.key for case in chosen}
        words = [
            *self.words,
            *(f"--case={name}" for name in sorted({case.name for case in chosen})),
        ]
        words.append(f"--seed={session.config.option.verify_seed}")
        words += ["--long"] if session.config.option.verify_long else []
        environment = {k: v for k, v in os.environ.items() if k not in LAUNCH_VARIABLES}
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        with tempfile.TemporaryDirectory() as folder:
            junit = Path(folder, "verify.xml")
            run = subprocess.run(
                [*Ranks.program, "verify", *words, f"--junit={junit}"],
                env=environment,
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
                preexec_fn=_end_with_parent,
            )
            for case in (
                ElementTree.parse(junit).iter("testcase") if junit.exists() else ()
            ):
                self.outcomes[f"{case.get('classname')}/{case.get('name')}"] = case
        return run

    def stray_failures(self) -> list[ElementTree.Element]:
        """What stopped the run outside the chosen cases; or that none ran, if all were chosen."""
        causes = [
            "hang",
            "crash",
            "error",
            *([None] if len(self.chosen) == self.count else []),
        ]
        return [
            failure
            for key, case in self.outcomes.items()
            for failure in case.iter("failure")
            if key not in self.chosen
            and failure.get("type") in causes
            and (failure.get("type") != "error" or key.startswith("verify/"))
        ]


@dataclass(eq=False)
class _Case:
    suite: _Suite
    name: str
    ranks_per_node: int

    @property
    def nodes(self) -> str:
        return f"{self.suite.ranks // self.ranks_per_node} x {self.ranks_per_node}"

    @property
    def key(self) -> str:
        return f"{self.name} on {self.nodes}"

    def judge(self, session: pytest.Session) -> None:
        __tracebackhide__ = True
        is_first = self.suite.run is None
        run = self.suite.run = self.suite.run or self.suite.start(session)
        if run.returncode == _UNAVAILABLE:
            pytest.skip(run.stderr.strip())
        if not self.suite.outcomes:
            pytest.fail(
                run.stderr.strip() or f"verify ended with {run.returncode}",
                pytrace=False,
            )
        outcome = self.suite.outcomes.get(self.key)
        failures = [] if outcome is None else outcome.findall("failure")
        failures += self.suite.stray_failures() if is_first else []
        if failures:
            sys.stderr.write(run.stderr)
            texts = (f"{own.get('message')}\n{own.text or ''}" for own in failures)
            pytest.fail("".join(texts).rstrip(), pytrace=False)
        if outcome is None:
            pytest.skip(
                "not run: the backend does not serve it, or had stopped the run"
            )
        for skipped in outcome.iter("skipped"):
            pytest.skip(skipped.get("message", ""))


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tokenyard")
    group.addoption(
        "--verify-seed", type=int, default=1, help="seed of tokenyard's cases"
    )
    group.addoption(
        "--verify-long", action="store_true", help="add the cases for nightly runs"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    own = getattr(metafunc.function, _ARGUMENT, None)
    if own is None:
        return
    cases = [
        _Case(own, *case) for case in own.listed(metafunc.config.option.verify_long)
    ]
    if not cases:
        raise InputError("the backend serves none of the cases that are asked for")
    own.count = len(cases)
    names = [f"{case.name}-{case.nodes.replace(' ', '')}" for case in cases]
    metafunc.parametrize(_ARGUMENT, cases, ids=names)
