"""`mscclpp_benchmark.comm`, as of microsoft/mscclpp@1f5f065d."""

from collections.abc import Mapping
from typing import Any

import torch
import torch.distributed as dist

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._recorder import Member, Seen, Tap
from tokenyard.compat._buffers import STORED, bytes_of, dtype_of, type_name


class MSCCLPP(Adapter):
    known_versions: Mapping[str, tuple[str, str]] = {"mscclpp": ("0.10.0", "0.10.0")}
    _modules = "mscclpp_benchmark.comm", "mscclpp"
    operations = "mscclpp.allreduce", "mscclpp.allgather"

    def refuse(self, params: Fields) -> str | None:
        if "nvls" in params.variant and not self._named("is_nvls_supported")():
            return "this machine has no NVLS"
        is_old = self.device != "cpu" and torch.cuda.get_device_capability()[0] < 10
        return (
            "its switch cannot add FP8"
            if is_old and params.variant.endswith("fp8")
            else None
        )

    def open(self, params: Fields) -> None:
        self._comm = self._library.Comm(
            self._named("CommGroup")(torch_group=dist.group.WORLD)
        )
        # Algorithms remember buffers by address, so none may be freed and made anew.
        self._buffers: list[Any] = []

    def close(self) -> None:
        self._comm.close()
        self._buffers.clear()

    def _symmetric(self, tensor: torch.Tensor) -> torch.Tensor:
        """A copy in the library's memory. That is rounded up, and `run` would take all of it."""
        self._buffers.append(self._library.Buffer(tensor.nbytes))
        own = bytes_of(self._buffers[-1], self.device)[: tensor.nbytes]
        return own.copy_(tensor.view(torch.uint8))

    def call(self, call: Call) -> None:
        x, y = call.inputs.x, call.outputs.y
        # This one binds whole allocations to the switch, so they must be the library's own.
        is_symmetric = call.params.algorithm.endswith("nvls_zero_copy")
        given = [self._symmetric(own) if is_symmetric else own for own in (x, y)]
        self._buffers += given
        self._comm.run(
            given[0],
            self._library.TunedConfig(
                call.params.algorithm, symmetric_memory=is_symmetric
            ),
            collective=call.operation.partition(".")[2],
            output_tensor=given[1],
            dtype_override=getattr(self._named("DataType"), call.params.dtype),
        )
        if is_symmetric:
            y.view(torch.uint8).copy_(given[1])

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        def run(given: Fields) -> Seen:
            comm, x, y = given.self, given.buffer, given.output_tensor
            collective, dtype, accumulator = (
                given.collective,
                given.dtype_override,
                given.accum_dtype,
            )
            case = (
                x
                if hasattr(x, "dtype_spec")
                else Fields(collective=collective, input=x)
            )
            config = given.config or comm.resolve_config(
                case, symmetric_memory=given.symmetric_memory
            )
            if case is x:
                collective, x, y = case.collective, case.input, case.output
                dtype, accumulator = (
                    case.dtype_spec.mscclpp_dtype,
                    case.dtype_spec.accum_dtype,
                )
            name = type_name(dtype or dtype_of(x))
            params = {
                "algorithm": config.algorithm,
                "dtype": name,
                "nblocks": config.nblocks,
                "nthreads": config.nthreads,
            }
            if collective == "allreduce":
                params["accum_dtype"] = type_name(accumulator or name)
            copies = comm.nranks if collective == "allgather" else 1

            def values(buffer: Any, times: int) -> torch.Tensor:
                return bytes_of(buffer, self.device)[
                    : len(bytes_of(x, self.device)) * times
                ].view(STORED[name])

            return Seen(
                f"mscclpp.{collective}",
                Member(comm.rank, comm.nranks),
                params,
                lambda: {"x": values(x, 1)},
                lambda code: (
                    None if code != 0 else {"y": values(x if y is None else y, copies)}
                ),
            )

        return [(self._library.Comm, "run", run)]
