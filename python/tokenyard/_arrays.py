"""NumPy's arrays and PyTorch's tensors to C++ and back. Only what is not contiguous is copied."""

import sys
from typing import Any, NamedTuple

import ml_dtypes  # noqa: F401  (It gives NumPy the names of BF16 and FP8.)
import numpy as np

from tokenyard import _core
from tokenyard._errors import InputError

Array = Any
"""A `numpy.ndarray`, or a `torch.Tensor` on the CPU."""

# The two libraries agree on these names.
NAMES = {
    "f64": "float64",
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "e4m3fn": "float8_e4m3fn",
    "e4m3fnuz": "float8_e4m3fnuz",
    "e5m2": "float8_e5m2",
    "ue8m0": "float8_e8m0fnu",
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
_CODES = {name: _core.DTYPES.index(own) for own, name in NAMES.items()}


class Raw(NamedTuple):
    owner: Array
    address: int
    dtype: int
    shape: list[int]


def is_torch(array: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(array, torch.Tensor)


def raw(array: Array) -> Raw:
    if is_torch(array):
        if array.device.type != "cpu" or str(array.layout) != "torch.strided":
            raise InputError(
                f"tensors must be dense and on the CPU, and one is {array.layout} on {array.device}"
            )
        owner = array.detach().resolve_neg().contiguous()
        name, address = str(owner.dtype).removeprefix("torch."), owner.data_ptr()
        if address == 0 and owner.numel() > 0:
            raise InputError(
                f"a {type(array).__name__} has no memory of its own to read"
            )
    else:
        owner = np.asarray(array)
        native = owner.dtype if owner.dtype.isnative else owner.dtype.newbyteorder()
        owner = np.require(owner, native, ["C_CONTIGUOUS", "ALIGNED"])
        name, address = owner.dtype.name, owner.ctypes.data
    if name not in _CODES:
        raise InputError(
            f"tensors of {name} are not taken; the types are {', '.join(_CODES)}"
        )
    return Raw(owner, address, _CODES[name], list(owner.shape))


def wrap(tensor: _core.Tensor, as_torch: bool = False) -> Array:
    """A type that neither library has comes as its bytes."""
    data, shape = tensor.bytes(), tensor.shape
    name = NAMES.get(tensor.dtype, "uint8")
    if tensor.dtype == "e2m1":
        shape[-1] //= 2
    if not as_torch:
        return data.view(name).reshape(shape)
    torch = sys.modules["torch"]
    if data.size == 0:
        return torch.empty(shape, dtype=getattr(torch, name))
    # Detached, as autograd forbids changing a view that a function has made.
    return torch.from_numpy(data).view(getattr(torch, name)).reshape(shape).detach()
