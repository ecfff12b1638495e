"""Stands in for `mscclpp_benchmark.comm` and `.tuning_config` (microsoft/mscclpp@1f5f065d), and for
what they need of `mscclpp`. A buffer is a `Buffer`, a tensor on the CPU, or anything else that has
`data_ptr` and `nbytes`."""

import enum
import logging
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as dist

from tokenyard import _core
from tokenyard.compat._buffers import STORED, bytes_of, dtype_of, size_of, type_name
from tokenyard.compat._cost import charge_collective
from tokenyard.compat._group import Group, Invalid, require, round_up
from tokenyard.compat._tuning import (
    HardwareProfile,
    TunedConfig,
    TunedConfigBySize,
    TunedConfigStore,
    normalize_sku,
)

__all__ = [
    "Buffer",
    "Comm",
    "CommGroup",
    "DataType",
    "HardwareProfile",
    "RawGpuBuffer",
    "TunedConfig",
    "TunedConfigBySize",
    "TunedConfigStore",
    "is_nvls_supported",
    "normalize_sku",
]

_log = logging.getLogger(__name__)

_INVALID_ARGUMENT = 4
_GRANULARITY = 2 << 20
"""Of multicast memory. The library asks the driver for it."""
_WITHOUT_NVLS = ("A100", "MI300X")

DataType = enum.Enum("DataType", list(STORED))  # type: ignore[misc]


def is_nvls_supported() -> bool:
    """But for a `Comm` whose hardware profile says otherwise."""
    return True


class CommGroup:
    """Over `torch_group`. Given `mpi_comm`, it takes the default group, which must have the same ranks."""

    def __init__(
        self, mpi_comm: Any = None, torch_group: dist.ProcessGroup | None = None
    ) -> None:
        require(
            mpi_comm is not None or torch_group is not None,
            "mpi_comm or torch_group must be given",
        )
        self.communicator = Group(torch_group or dist.group.WORLD)
        self.my_rank, self.nranks = self.communicator.rank, self.communicator.size
        require(
            mpi_comm is None
            or (mpi_comm.Get_rank(), mpi_comm.Get_size())
            == (self.my_rank, self.nranks),
            "the stand-in runs over torch.distributed, whose group must have the ranks of mpi_comm",
        )

        self.nranks_per_node = self.nranks_per_ipc_domain = self.nranks

    def barrier(self) -> None:
        self.communicator.gather("barrier", None)


class RawGpuBuffer:
    """Zeros in the host's memory. As on a machine with NVLS, `bytes()` is rounded up to 2 MiB."""

    def __init__(self, nelems: int) -> None:
        self._nelems = nelems
        self._memory = torch.zeros(round_up(nelems, _GRANULARITY), dtype=torch.uint8)

    def nelems(self) -> int:
        return self._nelems

    def data(self) -> int:
        return self._memory.data_ptr()

    def bytes(self) -> int:
        return len(self._memory)


class Buffer:
    """`nbytes` is the rounded size of its memory, and a collective runs on all of that."""

    def __init__(
        self,
        nbytes: int | None = None,
        *,
        dtype: Any = "float16",
        shape: tuple[int, ...] | None = None,
        buffer: Any = None,
    ) -> None:
        self.dtype = dtype
        self.element_size: int = STORED[type_name(dtype)].itemsize
        if buffer is None and nbytes is None and shape is None:
            raise ValueError("Either nbytes or shape is required")
        wanted = (
            math.prod(shape or ()) * self.element_size if nbytes is None else nbytes
        )
        self.buffer = RawGpuBuffer(int(wanted)) if buffer is None else buffer
        self.nbytes = int(self.buffer.bytes())
        self.shape = (self.nbytes // self.element_size,) if shape is None else shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def data_ptr(self) -> int:
        return int(self.buffer.data())


@dataclass(frozen=True)
class _Algorithm:
    name: str
    collective: str

    def reset(self) -> None:
        """It keeps nothing between calls."""


@dataclass
class _Operation:
    """Runs when it is called, and returns `y`."""

    run: Callable[[], int]
    y: Any

    def __call__(self, **_: Any) -> Any:
        self.run()
        return self.y


class Comm:
    def __init__(
        self,
        comm_group: CommGroup,
        scratch_buffer_size: int = 1 << 27,
        *,
        config_store: TunedConfigStore | None = None,
        hardware_profile: HardwareProfile | None = None,
    ) -> None:
        """No GPU is there to detect, so give `hardware_profile` if the store names one."""
        self.comm_group = comm_group
        self.rank, self.nranks = comm_group.my_rank, comm_group.nranks
        # Upstream learns the scale from this attribute alone, which its benchmark sets.
        mpi = getattr(comm_group, "_mpi_comm", None)
        self._scale = 1 if mpi is None else int(mpi.Get_size())
        self.hardware_profile = hardware_profile or HardwareProfile(
            "UNKNOWN", self._scale
        )
        self.algorithms: dict[str, dict[str, _Algorithm]] = {}
        for name in _core.ALGORITHMS:
            collective = name.split("_")[1]
            self.algorithms.setdefault(collective, {})[name] = _Algorithm(
                name, collective
            )
        self._store = config_store or TunedConfigStore.empty()
        self._untuned: set[str] = set()

    def make_allreduce(self, x: Any, *, symmetric_memory: bool = False) -> _Operation:
        return _Operation(lambda: self.run(x, symmetric_memory=symmetric_memory), x)

    def make_allgather(
        self, x: Any, dim: int, y: Any = None, *, symmetric_memory: bool = False
    ) -> _Operation:
        dtype = dtype_of(x)
        shape = getattr(x, "shape", None)
        if shape is None:
            shape = (size_of(x) // STORED[type_name(dtype)].itemsize,)
        if not shape:
            raise ValueError("MSCCL++ allgather requires a non-scalar buffer")
        if dim % len(shape):
            raise NotImplementedError(
                "Raw-buffer allgather currently supports only dim=0"
            )
        out = (
            Buffer(dtype=dtype, shape=(self._scale * shape[0], *shape[1:]))
            if y is None
            else y
        )
        return _Operation(
            lambda: self.run(
                x,
                collective="allgather",
                output_tensor=out,
                symmetric_memory=symmetric_memory,
            ),
            out,
        )

    def resolve_config(
        self, case: Any, *, symmetric_memory: bool = False
    ) -> TunedConfig:
        """`case` has `collective` and `input`."""
        is_symmetric = symmetric_memory or getattr(case, "symmetric_memory", False)
        return self._config_for(case.collective, case.input, is_symmetric)

    def _config_for(
        self, collective: str, buffer: Any, is_symmetric: bool
    ) -> TunedConfig:
        size = size_of(buffer)
        tuned = self._store.select(self.hardware_profile, collective, size)
        if tuned is not None and tuned.algorithm in self.algorithms.get(collective, {}):
            return tuned
        require(
            collective in self.algorithms,
            f"No MSCCL++ algorithm is available for {collective}",
        )
        if self.rank == 0 and collective not in self._untuned:
            self._untuned.add(collective)
            _log.warning(
                "MSCCL++ default config: no tuning for %s on %s",
                collective,
                self.hardware_profile,
            )
        has_nvls = self.hardware_profile.sku not in _WITHOUT_NVLS
        return TunedConfig(
            *_core.default_config(collective, size, bool(is_symmetric), has_nvls)
        )

    def run(
        self,
        buffer: Any,
        config: TunedConfig | None = None,
        stream: Any = None,
        *,
        collective: str = "allreduce",
        output_tensor: Any = None,
        dtype_override: Any = None,
        accum_dtype: Any = None,
        symmetric_memory: bool = False,
    ) -> int:
        """Returns 0. A launch that upstream rejects raises, or for a benchmark's case returns its code.

        One that upstream runs and gets wrong gives a warning, and an unspecified output.
        """
        require(self.algorithms, "Cannot use a closed MSCCL++ comm")
        is_case = all(
            hasattr(buffer, name) for name in ("input", "output", "dtype_spec")
        )
        if is_case:
            symmetric_memory = symmetric_memory or getattr(
                buffer, "symmetric_memory", False
            )
            config = config or self.resolve_config(
                buffer, symmetric_memory=symmetric_memory
            )
            dtype_override, accum_dtype = (
                buffer.dtype_spec.mscclpp_dtype,
                buffer.dtype_spec.accum_dtype,
            )
            collective, output_tensor, buffer = (
                buffer.collective,
                buffer.output,
                buffer.input,
            )
        require(
            collective in self.algorithms,
            f"No supported MSCCL++ {collective} algorithm is available",
        )
        config = config or self._config_for(collective, buffer, symmetric_memory)
        algorithm = self.algorithms[collective][config.algorithm].name
        # Upstream's table of types lacks these two.
        dtype = (
            type_name(dtype_override)
            if dtype_override
            else type_name(dtype_of(buffer), STORED.keys() - {"bfloat16", "uint32"})
        )
        x, y = (
            bytes_of(buffer),
            bytes_of(buffer if output_tensor is None else output_tensor),
        )
        needed = len(x) * (self.nranks if collective == "allgather" else 1)
        require(
            len(y) >= needed,
            f"the output has {len(y)} bytes, and MSCCL++ would write {needed}; make_allgather "
            "sizes one by comm_group._mpi_comm and the input's shape, though a Buffer's nbytes is rounded up",
        )
        blocks, threads = config.nblocks or 0, config.nthreads or 0
        params: dict[str, Any] = {
            "algorithm": algorithm,
            "dtype": dtype,
            "nblocks": blocks,
            "nthreads": threads,
        }
        if collective == "allreduce":
            params["accum_dtype"] = type_name(accum_dtype or dtype)
        try:
            if algorithm.endswith("nvls_zero_copy") and not (
                symmetric_memory or config.symmetric_memory
            ):
                raise Invalid(f"{algorithm} needs symmetric_memory")
            if (
                _adds_in_switch(algorithm)
                and dtype == "float8_e4m3fn"
                and self.hardware_profile.sku == "H100"
            ):
                raise Invalid("an H100's switch cannot add FP8")
            inputs = {"x": x.view(STORED[dtype])}
            found = self.comm_group.communicator.run(
                f"mscclpp.{collective}", inputs, _warn, **params
            )
        except Invalid as error:
            if is_case:
                return _INVALID_ARGUMENT
            raise RuntimeError(
                f"MSCCL++ {collective} failed on rank {self.rank} with error code {_INVALID_ARGUMENT}: {error}"
            ) from None
        y[:needed] = found.y.view(torch.uint8)
        charge_collective(self.nranks, collective, needed, algorithm, blocks, threads)
        return 0

    def reset(self, config: TunedConfig | None = None) -> None:
        """The stand-in's algorithms keep nothing between calls."""

    def close(self) -> None:
        self.algorithms = {}


def _adds_in_switch(algorithm: str) -> bool:
    return "nvls" in algorithm and not algorithm.endswith("packet")


def _warn(limit: str) -> None:
    warnings.warn(
        f"{limit}; MSCCL++ does not check that, and its result may be wrong",
        stacklevel=4,
    )
