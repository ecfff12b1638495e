"""FlashInfer's workspaces, which here only say how the ranks find each other."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import torch
import torch.distributed as dist

from tokenyard._result import Fields
from tokenyard.compat._cost import is_timed
from tokenyard.compat._group import Group, Inputs, evaluate_all, require, require_tensor


@dataclass
class Mapping:
    """Of `flashinfer.comm.mapping`'s, what the all-to-all needs: runs of `tp_size` ranks exchange."""

    world_size: int = 1
    rank: int = 0
    gpus_per_node: int = 8
    _: KW_ONLY
    cp_size: int = 1
    tp_size: int = 1
    pp_size: int = 1
    moe_tp_size: int = -1
    moe_ep_size: int = -1
    enable_attention_dp: bool = False

    def __post_init__(self) -> None:
        if self.tp_size * self.pp_size * self.cp_size != self.world_size:
            raise ValueError(
                f"tp_size, pp_size and cp_size must multiply to world_size, {self.world_size}"
            )
        if self.moe_ep_size == -1:
            self.moe_ep_size = (
                1 if self.moe_tp_size == -1 else self.tp_size // self.moe_tp_size
            )
        if self.moe_tp_size == -1:
            self.moe_tp_size = self.tp_size // self.moe_ep_size
        if self.moe_tp_size * self.moe_ep_size != self.tp_size:
            raise ValueError(
                f"moe_tp_size and moe_ep_size must multiply to tp_size, {self.tp_size}"
            )

    @property
    def tp_rank(self) -> int:
        return self.rank % self.tp_size

    @property
    def tp_group(self) -> list[int]:
        return [self.rank - self.tp_rank + own for own in range(self.tp_size)]

    @property
    def moe_ep_rank(self) -> int:
        return self.tp_rank % self.moe_ep_size


@dataclass
class TorchDistBackend:
    group: dist.ProcessGroup | None = None


@dataclass
class MnnvlConfig:
    comm_backend: Any = None
    allocation_granularity: int = 0
    fabric_page_size: int = 1 << 29


# By the address of a workspace. One with a group is kept, so that its address stays its own.
_groups: dict[int, tuple[Group, torch.Tensor]] = {}
_streams: defaultdict[int, defaultdict[int, deque["Step"]]] = defaultdict(
    lambda: defaultdict(deque)
)


class MnnvlMemory:
    _parent: dist.ProcessGroup | None = None

    def __init__(self, mapping: Mapping, size: int) -> None:
        self._size = size
        self._group = Group(_group_of(mapping, MnnvlMemory._parent))

    @staticmethod
    def initialize() -> None:
        """There is nothing to set up on a CPU."""

    @staticmethod
    def supports_mnnvl() -> bool:
        return True

    @staticmethod
    def set_comm_from_config(
        mapping: Mapping, config: MnnvlConfig | None = None
    ) -> None:
        backend = config and config.comm_backend
        MnnvlMemory._parent = (
            backend.group if isinstance(backend, TorchDistBackend) else None
        )

    def as_torch_strided_tensor(self, dtype: torch.dtype) -> torch.Tensor:
        """It has the shape, and no memory to speak of."""
        tensor = torch.zeros(1, dtype=dtype).expand(
            self._group.size, self._size // dtype.itemsize
        )
        _groups[tensor.data_ptr()] = self._group, tensor
        return tensor


def _group_of(
    mapping: Mapping, parent: dist.ProcessGroup | None
) -> dist.ProcessGroup | None:
    if mapping.tp_size == 1:
        return None
    require(
        dist.is_initialized(),
        "the stand-in needs torch.distributed; call init_process_group('gloo')",
    )
    parent = parent or dist.group.WORLD
    assert parent is not None
    if parent.size() == mapping.tp_size:
        return parent
    first = parent.rank() - mapping.tp_rank
    ranks = dist.get_process_group_ranks(parent)[first : first + mapping.tp_size]
    own: dist.ProcessGroup = dist.new_group(ranks, use_local_synchronization=True)
    return own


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
    followers: list[Callable[[], object]] = field(default_factory=list)

    def finish(self, found: Fields) -> None:
        for name, values in found.items():
            output = self.outputs[name]
            assert output is not None
            output.data.copy_(values)
        for follower in self.followers:
            follower()


def require_dense(inputs: Inputs) -> None:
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
    require_dense(step.inputs)
    operation = f"flashinfer-mnnvl.{step.operation}"
    if workspace.data_ptr() in _groups:
        group = _groups[workspace.data_ptr()][0]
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


def afterwards(workspace: torch.Tensor, rank: int, work: Callable[[], object]) -> None:
    """Does the work once the rank's latest call has run."""
    if stream := _streams[workspace.data_ptr()][rank]:
        stream[-1].followers.append(work)
    else:
        work()
