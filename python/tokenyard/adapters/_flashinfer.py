"""The two NVLink exchanges of `flashinfer.moe_ep`."""

import importlib
from typing import Any

import torch
import torch.distributed as dist

from tokenyard._backend import Call
from tokenyard._errors import Unavailable
from tokenyard._host import synchronize
from tokenyard._result import Fields
from tokenyard.adapters import _flashinfer_one_sided as one_sided
from tokenyard.adapters import _flashinfer_two_sided as two_sided
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._recorder import Tap

_SENTINEL_GPUS = (10, 0), (10, 3), (10, 7)


class FlashInfer(Adapter):
    known_versions = {"flashinfer-python": ("0.7.6", "0.7.8")}  # noqa: RUF012
    _modules = (
        "flashinfer.moe_ep:NVLinkOneSidedAlltoAll",
        "flashinfer.moe_ep.backends.split.comm.nvlink_two_sided.kernels",
    )
    operations = (
        *(
            f"flashinfer-mnnvl.{own}"
            for own in ("prepare", "comm", "alltoallv", "combine")
        ),
        *(f"nvlink-one-sided.{own}" for own in ("dispatch", "combine")),
    )

    def __init__(self, library: Any = None, device: str | None = None) -> None:
        super().__init__(library, device)
        exchange = self._library.NVLinkTwoSidedAlltoAll
        if not exchange.is_platform_supported():
            raise Unavailable(
                "FlashInfer's exchanges need a GPU whose NVLinks are all up"
            )
        package = exchange.__module__.rpartition(".")[0]
        self._kernels = importlib.import_module(".kernels", package)

    def refuse(self, params: Fields) -> str | None:
        """Where the library lacks the sentinel protocol it takes the other, which has other rows."""
        if params.get("sync_protocol") != "sentinel":
            return None
        if params.ranks > 64 or params.hidden % 8 != 0:
            return (
                "the sentinel protocol takes up to 64 ranks, and rows of 16-byte units"
            )
        if (
            torch.device(self.device).type == "cuda"
            and torch.cuda.get_device_capability() not in _SENTINEL_GPUS
        ):
            return "the sentinel protocol needs sm_100, sm_103 or sm_107"
        return None

    def open(self, params: Fields) -> None:
        library = self._library
        config = library.NVLinkTwoSidedConfig()
        if params.variant.startswith("nvlink-one-sided/"):
            config = one_sided.config_for(library, params)
        self._communication = library.create_communication(
            library.BootstrapConfig(dist.get_world_size(), dist.get_rank()),
            library.MoEEpCommParams(
                params.num_experts, params.top_k, params.max_tokens, params.hidden
            ),
            config,
        )

    def call(self, call: Call) -> dict[str, Any] | None:
        if call.operation.startswith("nvlink-one-sided."):
            return one_sided.run(self._communication, call)
        return two_sided.run(self._communication, self._kernels, call)

    def close(self) -> None:
        # A peer may still be reading this rank's workspace.
        synchronize(torch.device(self.device))
        dist.all_reduce(torch.zeros(1))
        self._communication.destroy()

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        exchange = self._library.NVLinkOneSidedAlltoAll
        return [
            (self._kernels, "prepare", two_sided.seen_prepare),
            (self._kernels, "alltoallv", two_sided.seen_alltoallv),
            (exchange, "dispatch", one_sided.seen_dispatch),
            (exchange, "combine", one_sided.seen_combine),
        ]
