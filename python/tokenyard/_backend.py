"""What a Python object needs in order to be put through `verify`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tokenyard._result import Fields

FEATURES = {
    "no_tokens": "a rank without tokens",
    "no_rows": "a rank that receives nothing",
    "uneven_batches": "ranks with different numbers of tokens",
    "unused_ids": "slots without an expert",
    "repeated_ids": "an expert twice in one token",
    "odd_weights": "weights that are zero, negative or large",
    "non_finite": "infinities and NaNs",
    "overlaps": "a second call before the first is finished",
    "strided": "tensors that are not contiguous",
    "any_placement": "experts other than in equal, consecutive blocks",
}


class Declined(Exception):
    """All ranks have found, in a call, that the case is beyond the backend's limits."""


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


class Declarations:
    """What every kind of backend says of itself."""

    operations: Sequence[str] = ()
    """Those that it serves. The reference answers the other calls of a case."""
    unsupported: Collection[str] = ()
    """The features of cases that it does not take, such as "no_tokens". Those cases are skipped."""
    device: str = "cpu"
    description: str = "Python"
    """What the report says that it runs on, such as a library's version."""

    def refuse(self, params: Fields) -> str | None:
        """A reason to skip a case, if it is beyond the backend's limits. Asked on rank 0 alone."""
        return None


class Backend(Declarations):
    """One rank of an implementation under test. All ranks make the same calls in the same order.

    `torch.distributed` is running when it is made. It needs a method for each of its operations,
    such as `dispatch` for "nccl-ep.dispatch", which takes a `Call`.
    """

    omitted_outputs: Sequence[str] = ()
    """Those that it does not have. They are listed as unchecked."""
    stated_params: Mapping[str, Any] = {}
    """Those in which builds of a library differ. They replace a case's, in each call that has them."""

    def open(self, params: Fields) -> None:
        """Begins a case. Besides the contract's parameters, there are always `variant`, `case`,
        `ranks`, `hidden`, `top_k`, `min_tokens`, `max_tokens`, `num_experts`, and its features."""

    def call(self, call: Call) -> Mapping[str, Any] | None:
        """Runs the operation, and may return outputs by name."""
        outputs: Mapping[str, Any] | None = getattr(
            self, call.operation.partition(".")[2]
        )(call)
        return outputs

    def close(self) -> None:
        """Ends a case."""
