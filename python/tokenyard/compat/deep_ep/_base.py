"""What the two modes of V1's buffer share."""

import os
from typing import Any

import numpy as np
import torch
import torch.distributed as dist

from tokenyard.compat._group import require
from tokenyard.compat.deep_ep._config import NODE_SIZE, require_whole_nodes
from tokenyard.compat.deep_ep._events import EventHandle, EventOverlap, OnStream


class Base(OnStream):
    def __init__(
        self,
        group: dist.ProcessGroup | None,
        num_nvl_bytes: int = 0,
        num_rdma_bytes: int = 0,
        low_latency_mode: bool = False,
        num_qps_per_rank: int = 24,
        allow_nvlink_for_low_latency_mode: bool = True,
        allow_mnnvl: bool = False,
        use_fabric: bool | None = None,
        explicitly_destroy: bool = False,
        enable_shrink: bool = False,
        comm: Any = None,
    ) -> None:
        if group is None and comm is None:
            raise ValueError("Either 'group' or 'comm' must be provided.")
        if group is None or enable_shrink:
            raise NotImplementedError(
                "the stand-in needs a group of torch.distributed, and has no shrink mode"
            )
        self.group, self.rank, self.group_size = group, group.rank(), group.size()
        self.num_nvl_bytes, self.num_rdma_bytes = num_nvl_bytes, num_rdma_bytes
        self.low_latency_mode = low_latency_mode
        self.explicitly_destroy = explicitly_destroy
        self.enable_shrink = enable_shrink
        self._spans_nodes = self.group_size > NODE_SIZE
        require_whole_nodes(self.group_size)
        for name, size, is_narrow in (
            ("num_nvl_bytes", num_nvl_bytes, num_rdma_bytes > 0),
            ("num_rdma_bytes", num_rdma_bytes, not low_latency_mode),
        ):
            most = 2**31 - 1 if is_narrow else 16 * (2**31 - 1) - 1
            require(
                size % 128 == 0 and 0 <= size <= most,
                f"{name} must be a multiple of 128 up to {most}, not {size}",
            )
        uses_rdma = self._spans_nodes or low_latency_mode
        require(
            uses_rdma or num_rdma_bytes == 0,
            "on one node, num_rdma_bytes is for the low-latency mode alone",
        )
        if uses_rdma:
            assert num_qps_per_rank > 0
            self.nvshmem_qp_depth = int(os.environ.get("NVSHMEM_QP_DEPTH", "1024"))
        self._join(group, "Buffer")
        self._queue_pairs = num_qps_per_rank
        self._memory: dict[bool, torch.Tensor] = {}

    def destroy(self) -> None:
        assert self.explicitly_destroy, "`explicitly_destroy` flag must be set"
        self._begin().gather("destroy", None)
        self.runtime = None

    @staticmethod
    def is_sm90_compiled() -> bool:
        return True

    @staticmethod
    def capture() -> EventOverlap:
        return EventOverlap(EventHandle())

    def get_local_buffer_tensor(
        self,
        dtype: torch.dtype,
        size: torch.Size | None = None,
        offset: int = 0,
        use_rdma_buffer: bool = False,
    ) -> torch.Tensor:
        """Memory of the buffer's size, which the stand-in's calls do not use."""
        if use_rdma_buffer not in self._memory:
            count = self.num_rdma_bytes if use_rdma_buffer else self.num_nvl_bytes
            self._memory[use_rdma_buffer] = torch.from_numpy(np.zeros(count, np.uint8))
        memory = self._memory[use_rdma_buffer][offset:]
        values = memory[: len(memory) - len(memory) % dtype.itemsize].view(dtype)
        assert size is None or size.numel() <= len(values)
        return values if size is None else values[: size.numel()].view(size)
