"""Stands in for the two NVLink exchanges of `flashinfer.moe_ep` (flashinfer-python 0.7.8).

`kernels` stands in for `flashinfer.moe_ep.backends.split.comm.nvlink_two_sided.kernels`.
"""

from typing import Any

from tokenyard.compat.flashinfer import kernels
from tokenyard.compat.flashinfer._communication import (
    BootstrapConfig,
    MoEEpCommParams,
    MoEEpCommunication,
    MoEEpDispatchResult,
    QuantFormat,
)
from tokenyard.compat.flashinfer._one_sided import (
    NVLinkOneSidedAlltoAll,
    NVLinkOneSidedConfig,
)
from tokenyard.compat.flashinfer._two_sided import (
    NVLinkTwoSidedAlltoAll,
    NVLinkTwoSidedConfig,
)

__all__ = [
    "BootstrapConfig",
    "MoEEpCommParams",
    "MoEEpCommunication",
    "MoEEpDispatchResult",
    "NVLinkOneSidedAlltoAll",
    "NVLinkOneSidedConfig",
    "NVLinkTwoSidedAlltoAll",
    "NVLinkTwoSidedConfig",
    "QuantFormat",
    "available_communication_backends",
    "create_communication",
    "kernels",
]

_BACKENDS: dict[str, type[MoEEpCommunication]] = {
    own.backend_name: own for own in (NVLinkOneSidedAlltoAll, NVLinkTwoSidedAlltoAll)
}


def available_communication_backends() -> list[str]:
    return sorted(_BACKENDS)


def create_communication(
    bootstrap: BootstrapConfig, params: MoEEpCommParams, backend: Any, **options: Any
) -> MoEEpCommunication:
    """`backend` is a name, or a config of one."""
    name = getattr(backend, "backend_name", backend)
    if not isinstance(name, str):
        raise TypeError(f"backend must be a name or a config, not {backend!r}")
    if name not in _BACKENDS:
        raise KeyError(
            f"unknown communication backend {name!r}; there are {', '.join(_BACKENDS)}"
        )
    if name is not backend:
        options["config"] = backend
    return _BACKENDS[name](bootstrap, params, **options)
