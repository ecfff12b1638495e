"""Results that arrive later. Only an adversary holds them back until their event is waited for."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
import torch.distributed as dist

from tokenyard.compat._group import Group, require
from tokenyard.compat._settings import poison, settings


def held_back(results: Iterable[torch.Tensor | None]) -> Callable[[], None]:
    """Blanks them, and returns what brings them back."""
    kept = [(own, own.clone()) for own in results if own is not None]
    for own, _ in kept:
        poison(own.data.zero_())

    def arrive() -> None:
        while kept:
            own, values = kept.pop()
            own.data.copy_(values)

    return arrive


class EventHandle:
    def __init__(self, arrive: Callable[[], None] = lambda: None) -> None:
        self.current_stream_wait = arrive


class EventOverlap:
    """Waits when it is asked to, or at the end of a `with` block."""

    def __init__(
        self, event: EventHandle | None = None, extra_tensors: Any = None
    ) -> None:
        self.event = event
        self.extra_tensors = extra_tensors
        self.hook_after_wait: Callable[[], object] | None = None
        self._releases = False

    def current_stream_wait(self, release_handle: bool = False) -> None:
        assert self.event is not None, (
            "there is no event; only an asynchronous call has one"
        )
        self.event.current_stream_wait()
        hook, self.hook_after_wait = self.hook_after_wait, None
        if hook is not None:
            hook()
        self.event = None if release_handle else self.event

    def register_hook_after_wait(self, hook_after_wait: Callable[[], object]) -> None:
        assert self.hook_after_wait is None, "there is a hook already"
        self.hook_after_wait = hook_after_wait

    def __call__(self, release_handle: bool = False) -> "EventOverlap":
        self._releases = release_handle
        return self

    def __enter__(self) -> "EventOverlap":  # noqa: PYI034  (Python 3.10 has no Self.)
        return self

    def __exit__(self, *_: object) -> None:
        releases, self._releases = self._releases, False
        if self.event is not None:
            self.current_stream_wait(releases)


class OnStream:
    """A buffer, whose calls run in order."""

    runtime: Any

    def get_comm_stream(self) -> torch.Stream:
        return torch.Stream(device="cpu")

    def _join(self, group: dist.ProcessGroup, what: str) -> None:
        self._latest = EventHandle()
        self.runtime = Group(group)
        self.runtime.gather(what, None)

    def _begin(self, *previous: EventHandle | None) -> Group:
        """All earlier calls have ended."""
        assert not (
            torch.are_deterministic_algorithms_enabled()
            and torch.utils.deterministic.fill_uninitialized_memory  # type: ignore[attr-defined]
        ), "DeepEP does not run while PyTorch fills uninitialised memory"
        require(self.runtime is not None, "the buffer has been destroyed")
        for event in (self._latest, *previous):
            if event is not None:
                event.current_stream_wait()
        group: Group = self.runtime
        return group

    def _end(self, is_async: bool, *results: torch.Tensor | None) -> EventOverlap:
        if not is_async:
            return EventOverlap()
        self._latest = EventHandle(held_back(results if settings.adversarial else ()))
        return EventOverlap(self._latest)
