"""Wraps a library's functions, and writes each rank's side of their calls."""

import functools
import inspect
import json
import os
import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from tokenyard import _core
from tokenyard._arrays import Raw, raw
from tokenyard._code import plain
from tokenyard._errors import InputError
from tokenyard._host import synchronize
from tokenyard._result import Fields

Tensors = Mapping[str, torch.Tensor | None]


@dataclass(frozen=True)
class Member:
    """This process in a group."""

    rank: int
    ranks: int
    processes: tuple[int, ...] = ()
    """The group's global ranks, if the library tells them."""

    @staticmethod
    def of(group: dist.ProcessGroup | None) -> "Member":
        if group is None:
            return Member(0, 1, (dist.get_rank() if dist.is_initialized() else 0,))
        return Member(
            group.rank(), group.size(), tuple(dist.get_process_group_ranks(group))
        )


@dataclass(frozen=True)
class Seen:
    """A call in its contract's terms. The functions are asked only if it is to be saved."""

    operation: str
    member: Member
    params: Mapping[str, Any]
    inputs: Callable[[], Tensors]
    outputs: Callable[[Any], Tensors | None]
    """From the result. None: the library refused the call."""
    settle: Callable[[Any], Any] = lambda result: result
    """Waits for a result that arrives later, and returns what the caller gets."""
    note: Callable[[Any], object] = lambda result: None
    """Is shown every result, saved or not."""


Tap = Callable[[Fields], Seen | None]
"""Is given the arguments by name. None: there is nothing to save."""


class Recorder:
    def __init__(
        self,
        folder: str | os.PathLike[str],
        calls: Container[int],
        group: dist.ProcessGroup | None,
        source: str,
    ) -> None:
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._wanted = calls
        self._source = source
        self._counts: Counter[str] = Counter()
        self._own = None if group is None else Member.of(group)
        self.files: list[str] = []

    @contextmanager
    def tapping(self, owner: Any, name: str, tap: Tap) -> Iterator[None]:
        function = getattr(owner, name)
        signature = inspect.signature(function)

        @functools.wraps(function)
        def tapped(*arguments: Any, **named: Any) -> Any:
            bound = signature.bind(*arguments, **named)
            bound.apply_defaults()
            seen = tap(Fields(bound.arguments))
            run = functools.partial(function, *arguments, **named)
            return run() if seen is None else self._through(seen, run)

        is_own = name in vars(owner)
        setattr(owner, name, tapped)
        try:
            yield
        finally:
            setattr(owner, name, function) if is_own else delattr(owner, name)

    def why_nothing(self, tapped: str) -> str:
        if not self._counts:
            return f"the block made no call of {tapped} that could be seen. Does the job use another interface, or import those by name before the block?"
        return f"none of the {self._counts.total()} calls was among `calls`, outside a CUDA graph and taken by the library"

    def _group_name(self, member: Member) -> str:
        """Files of two groups that were taken for one would make right calls look wrong."""
        world = (
            dist.get_world_size()
            if dist.is_initialized()
            else int(
                os.environ.get("WORLD_SIZE")
                or os.environ.get("OMPI_COMM_WORLD_SIZE")
                or member.ranks
            )
        )
        if member.ranks == world:
            return "all"
        known = member if member.processes else self._own
        if known is None or (known.rank, known.ranks) != (member.rank, member.ranks):
            raise InputError(
                f"a call is among {member.ranks} of {world} processes, and the library does not say which; give their process group to `record` as `group`"
            )
        return f"group{zlib.crc32(repr(known.processes).encode()):08x}"

    def _through(self, seen: Seen, run: Callable[[], Any]) -> Any:
        member = seen.member
        group = self._group_name(member)
        number = self._counts[group]
        self._counts[group] += 1
        if number not in self._wanted or _is_in_graph():
            result = run()
            seen.note(result)
            return result
        # Sorted by name, a call's files come together.
        path = (
            self._folder
            / f"{group}-{number:06}-{seen.operation}-rank{member.rank}.safetensors"
        )
        if path.exists():
            raise InputError(f"{path} is there already; record into an empty folder")
        inputs = _copied(seen.inputs())
        result = seen.settle(run())
        seen.note(result)
        if (outputs := seen.outputs(result)) is not None:
            params = json.dumps(seen.params, default=plain)
            _core.write_part(
                str(path),
                seen.operation,
                params,
                self._source,
                member.rank,
                member.ranks,
                inputs,
                _copied(outputs),
            )
            self.files.append(str(path))
        return result


def _is_in_graph() -> bool:
    """A call that a CUDA graph captures has no values yet."""
    return torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing()  # type: ignore[no-untyped-call]


def _copied(tensors: Tensors) -> dict[str, Raw]:
    given = {name: own for name, own in tensors.items() if own is not None}
    for device in {own.device for own in given.values()}:
        synchronize(device)
    return {name: raw(own.detach().to("cpu", copy=True)) for name, own in given.items()}
