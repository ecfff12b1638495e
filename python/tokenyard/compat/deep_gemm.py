"""Stands in for the Mega MoE of `deep_gemm` (deepseek-ai/DeepGEMM@891d57b), and the casts that feed it."""

from typing import Any

import numpy as np
import torch
import torch.distributed as dist

from tokenyard.compat._cost import Exchange
from tokenyard.compat._group import ALONE, Group, evaluate, require, require_tensor
from tokenyard.compat._settings import poison, settings

__all__ = [
    "SymmBuffer",
    "fp8_fp4_mega_moe",
    "get_symm_buffer_for_mega_moe",
    "per_token_cast_to_fp4",
    "per_token_cast_to_fp8",
    "transform_sf_into_required_layout",
    "transform_weights_for_mega_moe",
]

_Scaled = tuple[torch.Tensor, torch.Tensor]


def _layout(ranks: int, shape: dict[str, int]) -> Any:
    """The limits are those of the kernel, which meets them when it is called."""
    return evaluate("mega-moe.buffer_layout", [{}] * ranks, shape)[0][0]


def _shape(*sizes: int) -> dict[str, int]:
    names = (
        "num_experts",
        "num_max_tokens_per_rank",
        "num_topk",
        "hidden",
        "intermediate_hidden",
    )
    return dict(zip(names, sizes, strict=True))


class SymmBuffer:
    """Copy a call's inputs into `x`, `x_sf`, `topk_idx` and `topk_weights`. The other views are the
    kernel's scratch memory, and are not filled in here."""

    def __init__(
        self,
        group: dist.ProcessGroup,
        num_experts: int,
        num_max_tokens_per_rank: int,
        num_topk: int,
        hidden: int,
        intermediate_hidden: int,
        use_fp8_dispatch: bool = True,
        activation: str = "swiglu",
    ) -> None:
        self.group: Any = group
        self.num_experts = num_experts
        self.num_max_tokens_per_rank = tokens = num_max_tokens_per_rank
        self.num_topk = num_topk
        self.hidden = hidden
        self.intermediate_hidden = inner = intermediate_hidden
        self._shape = _shape(num_experts, tokens, num_topk, hidden, inner)
        layout = _layout(group.size(), self._shape)
        # NumPy's zeros take memory only where they are written.
        self.buffer: Any = torch.from_numpy(np.zeros(int(layout.num_bytes), np.int8))
        self.handle: Any = Group(group)
        self.handle.gather(f"SymmBuffer with {self._shape}", None)
        offsets = iter(layout.offsets.tolist())

        def view(dtype: torch.dtype, rows: int, columns: int) -> Any:
            start = next(offsets)
            return (
                self.buffer[start : start + rows * columns * dtype.itemsize]
                .view(dtype)
                .view(rows, columns)
            )

        _, pool, scale_rows = layout.rows.tolist()
        self.x = view(torch.float8_e4m3fn, tokens, hidden)
        self.x_sf = view(torch.int32, tokens, hidden // 128)
        self.topk_idx = view(torch.int64, tokens, num_topk)
        self.topk_weights = view(torch.float32, tokens, num_topk)
        self.l1_acts = view(torch.float8_e4m3fn, pool, hidden)
        self.l1_acts_sf = view(torch.int32, hidden // 128, scale_rows).T
        self.l2_acts = view(torch.float8_e4m3fn, pool, inner)
        self.l2_acts_sf = view(torch.int32, inner // 128, scale_rows).T

    def destroy(self) -> None:
        self.handle = self.buffer = self.group = self.x = self.x_sf = None


def get_symm_buffer_for_mega_moe(
    group: dist.ProcessGroup,
    num_experts: int,
    num_max_tokens_per_rank: int,
    num_topk: int,
    hidden: int,
    intermediate_hidden: int,
    use_fp8_dispatch: bool = True,
    activation: str = "swiglu",
) -> SymmBuffer:
    """With the token count rounded up as the kernel needs it."""
    others = num_topk, hidden, intermediate_hidden
    tokens = int(
        _layout(
            group.size(), _shape(num_experts, num_max_tokens_per_rank, *others)
        ).rows[0]
    )
    return SymmBuffer(group, num_experts, tokens, *others, use_fp8_dispatch, activation)


def _named(l1_weights: _Scaled, l2_weights: _Scaled) -> dict[str, torch.Tensor]:
    return dict(
        zip(("l1_w", "l1_sf", "l2_w", "l2_sf"), (*l1_weights, *l2_weights), strict=True)
    )


def transform_weights_for_mega_moe(
    l1_weights: _Scaled, l2_weights: _Scaled
) -> tuple[_Scaled, _Scaled]:
    """Each result has the strides of its input."""
    given = _named(l1_weights, l2_weights)
    for scales in (l1_weights[1], l2_weights[1]):
        assert scales.dtype == torch.int32 and scales.shape[1] % 128 == 0, (
            "scales must be packed into int32, and have a multiple of 128 rows"
        )
    found = ALONE.run("mega-moe.transform_weights", given)
    l1_w, l1_sf, l2_w, l2_sf = (
        torch.empty_like(own).copy_(found[name]) for name, own in given.items()
    )
    return (l1_w, l1_sf), (l2_w, l2_sf)


def fp8_fp4_mega_moe(
    y: torch.Tensor,
    l1_weights: _Scaled,
    l2_weights: _Scaled,
    sym_buffer: SymmBuffer,
    cumulative_local_expert_recv_stats: torch.Tensor | None = None,
    recipe: tuple[int, int, int] = (1, 1, 32),
    activation: str = "swiglu",
    activation_clamp: float | None = None,
    fast_math: bool = True,
) -> None:
    """Fills `y`, whose rows say how many tokens this rank has."""
    buffer, stats = sym_buffer, cumulative_local_expert_recv_stats
    run = buffer.handle.run
    require_tensor("y", y, torch.bfloat16, None, buffer.hidden)
    require(
        len(y) <= len(buffer.x),
        f"y has {len(y)} tokens, and the buffer has room for {len(buffer.x)}",
    )
    for name, (codes, scales) in (
        ("l1_weights", l1_weights),
        ("l2_weights", l2_weights),
    ):
        require_tensor(f"{name}[0]", codes, torch.int8, None, None, None)
        require(
            scales.dim() == 3 and scales.mT.is_contiguous(),
            f"{name}[1] must lie column by column, as from transform_sf_into_required_layout",
        )
    inputs = {
        name: getattr(buffer, name)[: len(y)]
        for name in ("x", "x_sf", "topk_idx", "topk_weights")
    }
    found = run(
        "mega-moe.forward",
        {**inputs, **_named(l1_weights, l2_weights), "recv_stats": stats},
        **buffer._shape,
        recipe=recipe,
        activation=activation,
        activation_clamp=None if activation_clamp == float("inf") else activation_clamp,
        fast_math=bool(fast_math),
    )
    y.data.copy_(found.y)
    if stats is not None:
        stats.data.copy_(found.recv_stats)
    for name in (
        ("l1_acts", "l1_acts_sf", "l2_acts", "l2_acts_sf")
        if settings.adversarial
        else ()
    ):
        poison(getattr(buffer, name))
    exchange = Exchange(
        "mega-moe",
        buffer.num_experts,
        buffer.hidden,
        dispatch_dtype="mxfp8",
        intermediate=buffer.intermediate_hidden,
        expert_dtype="mxfp4",
    )
    exchange.charge(buffer.handle, "fp8_fp4_mega_moe", "layer", inputs["topk_idx"])


def _cast(kind: str, x: torch.Tensor, use_ue8m0: bool, gran_k: int, packs: bool) -> Any:
    params: dict[str, Any] = {
        "use_ue8m0": bool(use_ue8m0),
        "gran_k": gran_k,
        "use_packed_ue8m0": bool(packs),
    }
    return ALONE.run(f"mega-moe.quantize_{kind}", {"x": x}, **params)


def per_token_cast_to_fp8(
    x: torch.Tensor, use_ue8m0: bool, gran_k: int = 128, use_packed_ue8m0: bool = False
) -> _Scaled:
    found = _cast("fp8", x, use_ue8m0, gran_k, use_packed_ue8m0)
    return found.q, found.sf


def per_token_cast_to_fp4(
    x: torch.Tensor, use_ue8m0: bool, gran_k: int = 128, use_packed_ue8m0: bool = False
) -> _Scaled:
    found = _cast("fp4", x, use_ue8m0, gran_k, use_packed_ue8m0)
    return found.q.view(torch.int8), found.sf


def transform_sf_into_required_layout(
    sf: torch.Tensor,
    mn: int,
    k: int,
    recipe: tuple[int, int],
    num_groups: int | None = None,
) -> torch.Tensor:
    """For Mega MoE's weights alone: powers of two in FP32 become their exponents, column by column."""
    if tuple(recipe) != (1, 32) or k % 128 or mn % 4 or sf.dtype != torch.float32:
        raise NotImplementedError(
            "the stand-in takes FP32 scales with the recipe (1, 32), at Mega MoE's sizes"
        )
    groups = () if num_groups is None else (num_groups,)
    require_tensor("sf", sf, torch.float32, *groups, mn, k // 32, contiguous=False)
    fields = (sf.contiguous().view(torch.int32) >> 23).to(torch.uint8)
    return fields.view(torch.int32).mT.contiguous().mT
