"""What holds for all stand-ins, and what an adversary does to a tensor."""

import itertools
import os
from dataclasses import dataclass

import torch

from tokenyard._errors import InputError


@dataclass(slots=True)
class Settings:
    """They must be the same on all ranks."""

    adversarial: int = 0
    """True, or a seed above 0, shuffles what a library leaves open and poisons what it leaves
    unspecified. It starts as the variable TOKENYARD_ADVERSARIAL."""
    ranks_per_node: int | None = None
    """The ranks of an NVLink domain, which set the order of sums in TokenSwitch and DeepEP V2. None: all."""


def _from_environment() -> Settings:
    text = os.environ.get("TOKENYARD_ADVERSARIAL", "").strip() or "0"
    if not text.isdecimal():
        raise InputError(
            f"TOKENYARD_ADVERSARIAL must be 0, 1 or another seed, not {text!r}"
        )
    return Settings(int(text))


settings = _from_environment()
_turns = itertools.count()


def domain_size(ranks: int) -> int:
    """How many of a group's ranks share an NVLink domain."""
    return min(settings.ranks_per_node or ranks, ranks)


def next_seed() -> int | None:
    """Another for each call, as two runs of a kernel differ too."""
    if not settings.adversarial:
        return None
    return ((int(settings.adversarial) << 32) + next(_turns)) % 2**64


def poison(tensor: torch.Tensor) -> torch.Tensor:
    """For an adversary, fills it as the reference fills what is unspecified."""
    if settings.adversarial:
        byte = (
            0xFF
            if tensor.is_floating_point()
            else 1
            if tensor.dtype == torch.bool
            else 0x6B
        )
        value = torch.full([tensor.element_size()], byte, dtype=torch.uint8)
        tensor.detach().copy_(value.view(tensor.dtype)[0])
    return tensor


def unspecified(dtype: torch.dtype, *shape: int) -> torch.Tensor:
    return poison(torch.zeros(shape, dtype=dtype))
