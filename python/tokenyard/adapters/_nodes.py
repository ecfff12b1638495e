"""For a library whose sums depend on its NVLink domains."""

import os
from collections.abc import Sequence
from typing import Any

import torch.distributed as dist

from tokenyard.adapters._adapter import Adapter
from tokenyard.compat._settings import domain_size

_LAUNCHERS = {
    "LOCAL_WORLD_SIZE": "WORLD_SIZE",
    "OMPI_COMM_WORLD_LOCAL_SIZE": "OMPI_COMM_WORLD_SIZE",
    "SLURM_NTASKS_PER_NODE": "SLURM_NTASKS",
}
"""The variables for the processes of one machine, and of all."""


def _processes_per_machine() -> int:
    """A launcher that started another number of processes only started the real one."""
    world = dist.get_world_size()
    for local, everyone in _LAUNCHERS.items():
        if local in os.environ and int(os.environ.get(everyone, world)) == world:
            return int(os.environ[local])
    return world


class OnNodes(Adapter):
    def __init__(
        self,
        library: Any = None,
        device: str | None = None,
        ranks_per_node: int | None = None,
    ) -> None:
        """`ranks_per_node` is the NVLink domain, if that is not the processes of one machine."""
        super().__init__(library, device)
        self._domain = ranks_per_node

    def _node_size(self, processes: Sequence[int]) -> int:
        """How many of a group's global ranks share a domain. Others may lie between them."""
        if self._domain:
            return min(self._domain, len(processes))
        if self.device == "cpu":
            return domain_size(len(processes))
        size = _processes_per_machine()
        return sum(own // size == processes[0] // size for own in processes)
