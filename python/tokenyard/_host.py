"""A Python backend, as `verify` sees it."""

import faulthandler
import json
import signal
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tokenyard import _core
from tokenyard._arrays import NAMES
from tokenyard._backend import FEATURES, Backend, Call, Declarations, Declined
from tokenyard._code import Loader
from tokenyard._dispatcher_backend import DispatcherBackend
from tokenyard._errors import InputError, Unavailable, reported
from tokenyard._layer_backend import LayerBackend
from tokenyard._own_code import Dispatcher, Layer, OwnCode
from tokenyard._result import Fields

Guarded = dict[str, tuple[NDArray[np.uint8], str, list[int]]]
"""By name: a tensor's bytes between their guards, its type and its shape."""


class Host:
    def __init__(self, name: str) -> None:
        faulthandler.enable()
        # The rank's watcher sends that just before a call counts as hung.
        faulthandler.register(signal.SIGURG)
        with reported(InputError, f"{name}: "):
            self._backend = _backend_from(
                Loader(is_allowed=True).lookup(name, "", "backend"), name
            )
        self.name = name
        self.operations = self._names("operations")
        self.omitted_outputs = self._names("omitted_outputs")
        self._unsupported = self._names("unsupported")
        for feature in set(self._unsupported) - set(FEATURES):
            raise InputError(
                f"{name}: {feature!r} is no feature of a case, out of: {', '.join(FEATURES)}"
            )
        with reported(InputError, f"{name}: "):
            self._device = torch.device(self._backend.device)
        if (
            self._device.type != "cpu"
            and not torch.get_device_module(self._device).is_available()
        ):
            raise Unavailable(
                f"{name} runs on {self._device}, which this machine lacks"
            )
        with reported(InputError, f"{name}: "):
            self.stated_params = json.dumps(dict(self._backend.stated_params))
        self.runs_on = (
            f"{self._backend.description}, with its tensors on {self._device}"
        )

    def refuse(self, params: str) -> str | None:
        case = Fields(json.loads(params))
        for feature in self._unsupported:
            if case[feature]:
                return f"it does not take {FEATURES[feature]}"
        with reported():
            reason = self._backend.refuse(case)
        return str(reason) if reason else None

    def open(self, params: str) -> None:
        with reported():
            self._backend.open(Fields(json.loads(params)))

    def close(self) -> None:
        with reported():
            self._backend.close()

    def call(
        self,
        handle: int,
        operation: str,
        params: str,
        inputs: Guarded,
        outputs: Guarded,
    ) -> str | None:
        """Returns a cause, and after a space why, if it declines or an output does not fit."""
        # The backend gets copies, as it may keep them for longer than the caller does.
        copies: list[tuple[torch.Tensor, torch.Tensor]] = []

        def staged(side: Guarded) -> Fields:
            tensors = Fields()
            for name, (region, dtype, shape) in side.items():
                theirs = torch.from_numpy(region)
                own = theirs.to(self._device, copy=True)
                copies.append((theirs, own))
                inner = own[_core.GUARD_BYTES : -_core.GUARD_BYTES]
                tensors[name] = (
                    inner.view(getattr(torch, NAMES[dtype])).view(shape).data
                )
            return tensors

        with reported():
            given, wanted = staged(inputs), staged(outputs)
            call = Call(
                operation, handle, Fields(json.loads(params)), given, Fields(wanted)
            )
            try:
                returned = self._backend.call(call)
            except Declined as reason:
                return f"declined {reason}"
            if not isinstance(returned, Mapping | None):
                raise TypeError(
                    f"{operation} must return its outputs by name, not a {type(returned).__name__}"
                )
            synchronize(self._device)
            misfit = _take(
                {**call.outputs, **(returned or {})}, wanted, self.omitted_outputs
            )
            for theirs, own in copies:
                theirs.copy_(own)
        return misfit

    def _names(self, field: str) -> list[str]:
        names = getattr(self._backend, field)
        if isinstance(names, str) or not all(isinstance(own, str) for own in names):
            raise InputError(f"{self.name}: {field} must be a list of names")
        return list(names)


def _backend_from(found: Any, name: str) -> Backend:
    """A class, an instance, or a function that returns one."""
    is_made = isinstance(found, Declarations) or not callable(found)
    make = (lambda: found) if is_made else found
    # Its __init__ may need a case, and its declarations do not.
    is_for_a_case = isinstance(found, type) and issubclass(found, OwnCode)
    first = found.__new__(found) if is_for_a_case else make()
    if isinstance(first, Dispatcher):
        return DispatcherBackend(first, make)
    if isinstance(first, Layer):
        return LayerBackend(first, make)
    if not isinstance(first, Backend):
        raise InputError(
            f"{name} gives a {type(first).__name__}, and not a tokenyard.Backend, Dispatcher or Layer"
        )
    return first


def synchronize(device: torch.device) -> None:
    if device.type != "cpu":
        torch.accelerator.synchronize(device)


def _described(value: Any) -> str:
    if not isinstance(value, torch.Tensor):
        return f"a {type(value).__name__}"
    return f"{str(value.dtype).removeprefix('torch.')} {list(value.shape)}"


def _take(
    returned: Mapping[str, Any], outputs: Fields, omitted: list[str]
) -> str | None:
    for name, value in returned.items():
        if value is not None and name not in (*outputs, *omitted):
            return f'wrong-shape returned "{name}", and the outputs are {", ".join(outputs)}'
    for name, output in outputs.items():
        value = returned.get(name, output)
        if _described(value) != _described(output):
            has_shape = getattr(value, "shape", None) == output.shape
            cause = "wrong-type" if has_shape else "wrong-shape"
            return f'{cause} returned {_described(value)} as "{name}", which must be {_described(output)}'
        if value is not output:
            output.detach().copy_(value.detach())
    return None
