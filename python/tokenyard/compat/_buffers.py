"""What MSCCL++'s benchmark takes for a buffer: an address, a size and a type."""

import ctypes
from collections.abc import Container
from types import SimpleNamespace
from typing import Any

import torch

from tokenyard.compat._group import require

STORED: dict[str, torch.dtype] = {
    **{
        name: getattr(torch, name)
        for name in (
            "float16",
            "bfloat16",
            "float32",
            "int32",
            "uint32",
            "uint8",
            "float8_e4m3fn",
        )
    },
    "float8_e4m3fnuz": torch.uint8,
    "float8_e4m3b15": torch.uint8,
}
"""What holds each type's bytes in a capture."""


def type_name(dtype: Any, known: Container[str] = STORED) -> str:
    name = str(dtype).rpartition(".")[2].strip().lower().replace("-", "_")
    if name not in known:
        raise ValueError(f"Unknown data type: {dtype}")
    return name


def dtype_of(buffer: Any) -> Any:
    dtype = getattr(buffer, "dtype", None)
    return "uint8" if dtype is None else dtype


def _number(buffer: Any, what: str, *names: str) -> int:
    """The first of these attributes or methods that gives one."""
    for name in names:
        value = getattr(buffer, name, None)
        value = value() if callable(value) else getattr(value, "ptr", value)
        if isinstance(value, int):
            return value
    raise TypeError(f"Cannot get {what} from {type(buffer)!r}")


def size_of(buffer: Any) -> int:
    return _number(buffer, "byte size", "nbytes", "bytes")


def bytes_of(buffer: Any, device: str = "cpu") -> torch.Tensor:
    """By address, as upstream takes them, and so whatever the strides."""
    address, size = (
        _number(buffer, "device pointer", "data_ptr", "data"),
        size_of(buffer),
    )
    if device != "cpu":
        memory = {
            "shape": (size,),
            "typestr": "|u1",
            "data": (address, False),
            "version": 2,
        }
        return torch.as_tensor(
            SimpleNamespace(__cuda_array_interface__=memory), device=device
        )
    require(
        not hasattr(buffer, "__cuda_array_interface__"),
        "the stand-in takes memory of the host alone",
    )
    if isinstance(buffer, torch.Tensor):
        room = (
            buffer.untyped_storage().nbytes()
            - buffer.storage_offset() * buffer.element_size()
        )
        require(
            buffer.is_cpu and size <= room,
            "a tensor must be on the CPU, and have memory for all its values",
        )
    if size == 0:
        return torch.empty(0, dtype=torch.uint8)
    return torch.frombuffer(
        (ctypes.c_char * size).from_address(address), dtype=torch.uint8
    )
