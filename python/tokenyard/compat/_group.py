"""How a stand-in's call runs: rank 0 collects the inputs, asks the reference, and hands out the outputs."""

import io
import json
import pickle
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
import torch.distributed as dist

from tokenyard import _core
from tokenyard._arrays import raw, wrap
from tokenyard._code import plain
from tokenyard._errors import InputError
from tokenyard._result import Fields
from tokenyard.compat._settings import next_seed

Inputs = Mapping[str, torch.Tensor | None]
"""None stands for an input that is left out."""
OnLimit = Callable[[str], None]

_TAG = 0x7479


class Invalid(RuntimeError):
    """The reference refuses a call's inputs."""


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def require(holds: object, message: str) -> None:
    """For what the library itself asserts."""
    if not holds:
        raise RuntimeError(message)


def require_tensor(
    name: str,
    tensor: torch.Tensor,
    dtype: torch.dtype | None,
    *shape: int | None,
    contiguous: bool = True,
) -> None:
    """None stands for any type, or any size."""
    fits = tensor.dim() == len(shape) and all(
        want in (None, size) for want, size in zip(shape, tensor.shape, strict=True)
    )
    sizes = ", ".join("any" if size is None else str(size) for size in shape)
    require(
        fits and dtype in (None, tensor.dtype),
        f"{name} must be {dtype or 'a tensor'} [{sizes}], not {tensor.dtype} {list(tensor.shape)}",
    )
    require(not contiguous or tensor.is_contiguous(), f"{name} must be contiguous")


def _refuse(limit: str) -> None:
    raise RuntimeError(limit)


def evaluate(
    operation: str, inputs: Sequence[Inputs], params: Mapping[str, Any]
) -> tuple[list[Fields], list[str]]:
    """Each rank's outputs, and the limits of the library that the call breaks."""
    try:
        raws = [
            {key: raw(own) for key, own in one.items() if own is not None}
            for one in inputs
        ]
        outputs, limits = _core.call(
            operation, json.dumps(params, default=plain), raws, next_seed()
        )
    except InputError as error:
        raise Invalid(f"{operation}: {error}") from None
    return [
        Fields({key: wrap(own, True) for key, own in one.items()}) for one in outputs
    ], limits


def evaluate_all(
    operation: str, inputs: Sequence[Inputs], **params: Any
) -> list[Fields]:
    """The same within the limits, for ranks whose inputs are all in this process."""
    outputs, limits = evaluate(operation, inputs, params)
    for limit in limits:
        _refuse(limit)
    return outputs


class Group:
    """A process group, or with None this process alone."""

    def __init__(self, group: dist.ProcessGroup | None) -> None:
        # A gloo group that outlives `destroy_process_group` may abort the process as Python ends.
        self._group = None if group is None else weakref.proxy(group)
        self.rank = 0 if group is None else group.rank()
        self.size = 1 if group is None else group.size()

    def run(
        self, operation: str, inputs: Inputs, on_limit: OnLimit = _refuse, **params: Any
    ) -> Fields:
        def work(everyone: list[Inputs]) -> list[tuple[Fields, list[str]]]:
            outputs, limits = evaluate(operation, everyone, params)
            return [(own, limits) for own in outputs]

        what = f"{operation} with {json.dumps(params, default=plain)}"
        outputs, limits = self.collect(what, inputs, work)
        for limit in limits:
            on_limit(limit)
        return Fields(outputs)

    def gather(self, what: str, value: Any) -> list[Any]:
        return list(self.collect(what, value, lambda values: [values] * self.size))

    def collect(
        self, what: str, value: Any, work: Callable[[list[Any]], Sequence[Any]]
    ) -> Any:
        """`work` turns all ranks' values into a result for each. What it raises, all ranks raise."""
        if self.rank > 0:
            self._send(0, (what, value))
            result = self._receive(0)
        else:
            calls = [(what, value), *map(self._receive, range(1, self.size))]
            try:
                for rank, (theirs, _) in enumerate(calls):
                    require(
                        theirs == what,
                        f"rank {rank} called {theirs}, and rank 0 {what}",
                    )
                results = work([own for _, own in calls])
            except Exception as error:  # noqa: BLE001  (The other ranks must not wait for ever.)
                results = [error] * self.size
            for rank in range(1, self.size):
                self._send(rank, results[rank])
            result = results[0]
        if isinstance(result, Exception):
            raise result
        return result

    def _send(self, rank: int, value: Any) -> None:
        assert self._group is not None
        file = io.BytesIO()
        _Pickler(file).dump(value)
        data = torch.frombuffer(file.getbuffer(), dtype=torch.uint8)
        for part in (torch.tensor([len(data)]), data):
            self._group.send([part], rank, _TAG).wait()

    def _receive(self, rank: int) -> Any:
        assert self._group is not None
        size = torch.zeros(1, dtype=torch.int64)
        self._group.recv([size], rank, _TAG).wait()
        data = torch.empty(int(size), dtype=torch.uint8)
        self._group.recv([data], rank, _TAG).wait()
        return pickle.loads(data.numpy().data)


ALONE = Group(None)


class _Pickler(pickle.Pickler):
    """PyTorch's own way would send all the storage that a view lies in."""

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return NotImplemented
        own: torch.Tensor = raw(value).owner
        data = own.as_strided([own.numel()], [1]).view(torch.uint8).numpy()
        return _unpickled, (data, own.dtype, own.shape)


def _unpickled(
    data: np.ndarray[Any, Any], dtype: torch.dtype, shape: torch.Size
) -> torch.Tensor:
    tensor = torch.empty(shape, dtype=dtype)
    tensor.view(-1).view(torch.uint8).numpy()[:] = data
    return tensor
