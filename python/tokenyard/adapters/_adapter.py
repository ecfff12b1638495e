"""What the adapters share."""

import importlib
import os
from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from tokenyard._backend import Backend
from tokenyard._errors import Unavailable
from tokenyard.adapters._recorder import Recorder, Tap


class Adapter(Backend):
    _modules: Sequence[str]
    """Where the library has its names. The first has those that are recorded."""
    device = "cuda"

    def __init__(self, library: Any = None, device: str | None = None) -> None:
        """Without `library` it is the real one, on its accelerator; with one, the device is the CPU."""
        if library is None:
            try:
                self._libraries = [
                    importlib.import_module(name) for name in self._modules
                ]
            except ImportError as error:
                raise Unavailable(
                    f"{type(self).__name__} cannot be imported here: {error}"
                ) from None
        else:
            self._libraries = [library]
        self._library: Any = self._libraries[0]
        self.device = device or (self.device if library is None else "cpu")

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
            folder, calls, group, f"{type(self).__name__}, as {self._library.__name__}"
        )
        with ExitStack() as undo:
            for owner, name, tap in self._taps():
                undo.enter_context(recorder.tapping(owner, name, tap))
            yield recorder.files

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        """Each function to record: what holds it, its name, and what reads its arguments."""
        raise NotImplementedError

    def _named(self, name: str) -> Any:
        return next(
            (getattr(own, name) for own in self._libraries if hasattr(own, name)), None
        ) or getattr(self._library, name)
