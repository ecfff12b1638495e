"""What the adapters share."""

import importlib
import importlib.metadata
import importlib.util
import os
import re
import warnings
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from tokenyard._backend import Backend, Declarations
from tokenyard._errors import InputError, Unavailable
from tokenyard.adapters._recorder import Recorder, Tap


def _release(version: str) -> list[int]:
    return [int(part) for part in re.split(r"[^\d.]", version)[0].split(".") if part]


class Installed(Declarations):
    """Of a library that runs on a GPU if there is one, and else on the CPU."""

    _package: str
    _distribution: str

    def __new__(cls) -> Any:
        import torch

        if importlib.util.find_spec(cls._package) is None:
            raise Unavailable(f"{cls._distribution} is not installed")
        made = super().__new__(cls)
        made.device = "cuda" if torch.cuda.is_available() else "cpu"
        made.description = f"{cls._distribution} of no stated version"
        with suppress(importlib.metadata.PackageNotFoundError):
            version = importlib.metadata.version(cls._distribution)
            made.description = f"{cls._distribution} {version}"
        return made


class Adapter(Backend):
    known_versions: Mapping[str, tuple[str, str]] = {}
    """By distribution, the first and the last release that it was written for. 2.16 stands for 2.16.*."""
    _modules: Sequence[str]
    """Where the library has its names, as "module" or "module:a name that it must have". The first has
    those that are recorded."""
    device = "cuda"

    def __init__(self, library: Any = None, device: str | None = None) -> None:
        """Without `library` it is the real one, on its accelerator; with one, the device is the CPU."""
        self._libraries = self._imported() if library is None else [library]
        self._library: Any = self._libraries[0]
        if library is not None:
            self.description = library.__name__
        self.device = device or (self.device if library is None else "cpu")

    def _imported(self) -> list[Any]:
        package = re.split("[.:]", self._modules[0])[0]
        if importlib.util.find_spec(package) is None:
            raise Unavailable(
                f"{type(self).__name__} cannot be imported here: No module named {package!r}"
            )
        self.description, is_known = self._installed(package)
        known = " or ".join(
            f"{name} {first}" + ("" if first == last else f" to {last}")
            for name, (first, last) in self.known_versions.items()
        )
        knows = f"the adapter {type(self).__name__} was written for {known}"
        modules = []
        try:
            for name, _, needed in (own.partition(":") for own in self._modules):
                modules.append(importlib.import_module(name))
                if needed:
                    getattr(modules[-1], needed)
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"{self.description} is installed, but cannot be used: {error}; {knows}"
            ) from None
        if not is_known:
            warnings.warn(
                f"this is {self.description}, and {knows}: a failure may be the adapter's",
                stacklevel=3,
            )
            self.description += ", which the adapter does not know"
        return modules

    def _installed(self, package: str) -> tuple[str, bool]:
        """The library's name and version, and whether that is a known one."""
        for name, ends in self.known_versions.items():
            with suppress(importlib.metadata.PackageNotFoundError):
                version = importlib.metadata.version(name)
                first, last = map(_release, ends)
                own = _release(version)
                return f"{name} {version}", first <= own and own[: len(last)] <= last
        return f"{package} of no stated version", False

    @contextmanager
    def record(
        self,
        folder: str | os.PathLike[str],
        calls: Container[int] = range(100),
        group: Any = None,
    ) -> Iterator[list[str]]:
        """Saves this process's side of the library's calls in the block, and lists the files.

        `calls` picks them by their numbers in their group, from 0. All ranks must enter the block.
        `group` is the calls' process group, if they are among some ranks only and the library has none.
        """
        recorder = Recorder(
            folder, calls, group, f"{type(self).__name__}, on {self.description}"
        )
        taps = self._taps()
        with ExitStack() as undo:
            for owner, name, tap in taps:
                undo.enter_context(recorder.tapping(owner, name, tap))
            yield recorder.files
        if not recorder.files:
            names = ", ".join(name for _, name, _ in taps if name != "__init__")
            warnings.warn(
                f"nothing was recorded: {recorder.why_nothing(names)}", stacklevel=3
            )

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        """Each function to record: what holds it, its name, and what reads its arguments."""
        raise NotImplementedError

    def _named(self, name: str) -> Any:
        return next(
            (getattr(own, name) for own in self._libraries if hasattr(own, name)), None
        ) or getattr(self._library, name)
