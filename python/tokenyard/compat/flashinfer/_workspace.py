"""The two-sided kernels' workspaces, which here only say how the ranks find each other."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from tokenyard._result import Fields
from tokenyard.compat._cost import is_timed
from tokenyard.compat._group import Group, Inputs, evaluate_all, require, require_tensor

# By the address of a workspace that has no group, each rank's calls that have yet to run.
_streams: defaultdict[int, defaultdict[int, deque["Step"]]] = defaultdict(
    lambda: defaultdict(deque)
)


def workspace_of(group: Group, size: int) -> torch.Tensor:
    """It has the shape for `size` bytes on each rank, and no memory to speak of."""
    tensor = torch.zeros(1, dtype=torch.uint64).expand(group.size, size // 8)
    vars(tensor)["_group"] = group
    return tensor


@dataclass
class Step:
    """One rank's call. Its inputs are read when it runs, as on a stream."""

    operation: str
    inputs: Fields
    params: dict[str, Any]
    outputs: dict[str, torch.Tensor | None]
    priced_by: tuple[str, ...]
    """The inputs of each rank that `charge` is given."""
    charge: Callable[[list[Fields]], None]

    def finish(self, found: Fields) -> None:
        for name, values in found.items():
            output = self.outputs[name]
            assert output is not None
            output.data.copy_(values)


def _require_dense(inputs: Inputs) -> None:
    """The kernels ignore the strides of all but the rows that they move."""
    for name, tensor in inputs.items():
        is_dense = (
            tensor is None or name in ("input", "output") or tensor.is_contiguous()
        )
        require(
            is_dense,
            f"{name} must be contiguous; upstream would misread it without a word",
        )


def launch(
    step: Step, workspace: torch.Tensor, size: int, rank: int, ranks: int
) -> None:
    """`size` is the bytes that each rank's part of the workspace must have."""
    require_tensor(
        "the workspace", workspace, torch.uint64, None, None, contiguous=False
    )
    require(
        len(workspace) >= ranks and 8 * workspace.shape[1] >= size,
        f"the workspace is {list(workspace.shape)}, and {ranks} ranks need {size} bytes each",
    )
    _require_dense(step.inputs)
    operation = f"flashinfer-mnnvl.{step.operation}"
    if group := getattr(workspace, "_group", None):
        require(
            (rank, ranks) == (group.rank, group.size),
            f"the workspace is that of rank {group.rank} of {group.size}, not {rank} of {ranks}",
        )
        step.finish(group.run(operation, step.inputs, **step.params))
        if is_timed():
            priced = Fields({name: step.inputs[name] for name in step.priced_by})
            step.charge(group.gather("compat.timed", priced))
        return
    _streams[workspace.data_ptr()][rank].append(step)
    streams = [_streams[workspace.data_ptr()][own] for own in range(ranks)]
    if not all(streams):
        return
    steps = [stream.popleft() for stream in streams]
    for other in steps:
        require(
            (other.operation, other.params) == (step.operation, step.params),
            f"one rank called {other.operation} with {other.params}, and another {step.operation} with {step.params}",
        )
    inputs = [own.inputs for own in steps]
    for own, found in zip(
        steps, evaluate_all(operation, inputs, **step.params), strict=True
    ):
        own.finish(found)
    if is_timed():
        step.charge(inputs)
