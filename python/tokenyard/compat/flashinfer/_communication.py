"""What the two exchanges share: their sizes, their result and their group."""

import enum
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
import torch.distributed as dist

from tokenyard.compat._group import Group, require


class QuantFormat(enum.Enum):
    """Those of `flashinfer.fused_moe`'s that can be dispatched."""

    BF16 = 0
    FP16 = 1
    FP8PerTensor = 2
    DeepSeekFp8 = 3
    MXFP8 = 4
    NVFP4 = 5
    MXFP4 = 6


# The bits of a value, the values that share a scale, and the bytes of a scale.
_FORMATS = {
    "BF16": (16, 1, 0),
    "FP16": (16, 1, 0),
    "FP8PerTensor": (8, 1, 0),
    "DeepSeekFp8": (8, 128, 4),
    "MXFP8": (8, 32, 1),
    "NVFP4": (4, 16, 1),
    "MXFP4": (4, 32, 1),
}


def quantized_bytes(name: str, hidden: int) -> tuple[int, int]:
    """Of a token's values, and of its scales."""
    bits, block, size = _FORMATS[name]
    return -(-hidden * bits // 8), -(-hidden // block) * size


def require_value(holds: object, message: str) -> None:
    """For what the library's Python checks."""
    if not holds:
        raise ValueError(message)


@dataclass(frozen=True)
class BootstrapConfig:
    world_size: int
    rank: int
    stream: int = 0
    auto_bootstrap: bool = True
    device: int | None = field(default=None, kw_only=True)
    nccl_comm: int | None = None
    process_group: dist.ProcessGroup | None = field(default=None, compare=False)
    tcp_store: Any = None

    def __post_init__(self) -> None:
        require_value(
            0 <= self.rank < self.world_size,
            f"there is no rank {self.rank} in a world_size of {self.world_size}",
        )


@dataclass(frozen=True)
class MoEEpCommParams:
    num_experts: int
    top_k: int
    max_tokens_per_rank: int
    hidden_size: int
    dtype: torch.dtype | None = None
    dispatch_format: QuantFormat | None = None
    invalid_expert_id: int = -1

    def __post_init__(self) -> None:
        for name in ("num_experts", "top_k", "max_tokens_per_rank", "hidden_size"):
            size = getattr(self, name)
            require_value(
                isinstance(size, int) and size > 0,
                f"{name} must be a positive int, not {size!r}",
            )
        require_value(
            self.top_k <= self.num_experts,
            f"top_k is {self.top_k}, and num_experts only {self.num_experts}",
        )
        require_value(
            not 0 <= self.invalid_expert_id < self.num_experts,
            f"invalid_expert_id is {self.invalid_expert_id}, which is an expert",
        )
        require_value(
            self.dispatch_format is None
            or getattr(self.dispatch_format, "name", None) in _FORMATS,
            f"dispatch_format must be None or the QuantFormat {', '.join(_FORMATS)}",
        )

    @property
    def token_dtype(self) -> torch.dtype:
        return self.dtype or torch.bfloat16

    @property
    def dispatch_bytes_per_token(self) -> int:
        if self.dispatch_format is None:
            return self.hidden_size * self.token_dtype.itemsize
        return sum(quantized_bytes(self.dispatch_format.name, self.hidden_size))


@dataclass(frozen=True)
class MoEEpDispatchResult:
    hidden_states: torch.Tensor
    topk_ids: torch.Tensor
    topk_weights: torch.Tensor | None
    tokens_per_rank: int
    hidden_states_scale: torch.Tensor | None = None
    eplb_gathered_stats: torch.Tensor | None = None


class MoEEpCommunication(ABC):
    """Its ranks are those of `bootstrap.process_group`, or else all."""

    backend_name: ClassVar[str]
    supports_cuda_graph: ClassVar[bool] = True
    combine_reads_only_local_expert_rows: ClassVar[bool] = False

    def __init__(self, bootstrap: BootstrapConfig, params: MoEEpCommParams) -> None:
        self.bootstrap, self.params = bootstrap, params
        self.ep_rank, self.ep_size = bootstrap.rank, bootstrap.world_size
        require(
            dist.is_initialized() or self.ep_size == 1,
            "the stand-in needs torch.distributed; call init_process_group('gloo')",
        )
        self._group = Group(bootstrap.process_group or dist.group.WORLD)
        require_value(
            (self._group.rank, self._group.size) == (self.ep_rank, self.ep_size),
            f"this is rank {self._group.rank} of {self._group.size} in the process_group, not {self.ep_rank} of {self.ep_size}",
        )
        self.num_local_experts, rest = divmod(params.num_experts, self.ep_size)
        require_value(
            rest == 0,
            f"num_experts, {params.num_experts}, must be divisible by the {self.ep_size} ranks",
        )
        self._is_destroyed = False

    @classmethod
    def is_platform_supported(cls) -> bool:
        return True

    def _begin_step(self, is_idle: bool, runtime_max_tokens: int | None) -> int:
        """Returns the step's rows for each rank."""
        require(not self._is_destroyed, f"this {type(self).__name__} was destroyed")
        require(is_idle, "dispatch was called twice, with no combine between")
        capacity = self.params.max_tokens_per_rank
        tokens = capacity if runtime_max_tokens is None else runtime_max_tokens
        require_value(
            0 < tokens <= capacity,
            f"runtime_max_tokens_per_rank must be from 1 to {capacity}, not {tokens}",
        )
        return tokens

    @abstractmethod
    def dispatch(
        self,
        hidden_states: torch.Tensor,
        topk_ids: torch.Tensor,
        topk_weights: torch.Tensor | None = None,
        *,
        hidden_states_scale: torch.Tensor | None = None,
        runtime_max_tokens_per_rank: int | None = None,
        eplb_local_stats: torch.Tensor | None = None,
    ) -> MoEEpDispatchResult: ...

    @abstractmethod
    def combine(
        self, expert_output: torch.Tensor, *, output: torch.Tensor | None = None
    ) -> torch.Tensor: ...

    def get_combine_input_buffer(self, dtype: torch.dtype) -> torch.Tensor | None:
        return None

    def destroy(self) -> None:
        self._is_destroyed = True
