"""What a Python object needs in order to be put through `verify`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tokenyard._result import Fields


@dataclass(frozen=True)
class Call:
    """One rank's side of one operation. The names are those of its contract."""

    operation: str
    handle: int
    """Calls with the same handle have the same routing, until `close`."""
    params: Fields
    inputs: Fields
    """PyTorch tensors on the backend's device, which must stay as they are."""
    outputs: Fields
    """Likewise, of the right shapes and types. Fill them in, or return others in their place."""


class Backend:
    """One rank of an implementation under test. All ranks make the same calls in the same order.

    `torch.distributed` is running when it is made. It needs a method for each of its operations,
    such as `dispatch` for "nccl-ep.dispatch", which takes a `Call`.
    """

    operations: Sequence[str] = ()
    """Those that it serves. The reference answers the other calls of a case."""
    omitted_outputs: Sequence[str] = ()
    """Those that it does not have. They are listed as unchecked."""
    stated_params: Mapping[str, Any] = {}
    """Those in which builds of a library differ. They replace a case's, in each call that has them."""
    device: str = "cpu"
    description: str = "Python"
    """What the report says that it runs on, such as a library's version."""

    def refuse(self, params: Fields) -> str | None:
        """A reason to skip a case, if it is beyond the backend's limits. Asked on rank 0 alone."""
        return None

    def open(self, params: Fields) -> None:
        """Begins a case. Besides the contract's parameters, there are always `variant`, `ranks`,
        `hidden`, `top_k`, `max_tokens` and `num_experts`."""

    def call(self, call: Call) -> Mapping[str, Any] | None:
        """Runs the operation, and may return outputs by name."""
        outputs: Mapping[str, Any] | None = getattr(
            self, call.operation.partition(".")[2]
        )(call)
        return outputs

    def close(self) -> None:
        """Ends a case."""
