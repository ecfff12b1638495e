"""Stands in for the Mega MoE of `deep_gemm` (sgl-deep-gemm 0.2.5) on a B200, and the casts that feed it."""

import warnings
from typing import Any

import numpy as np
import torch
import torch.distributed as dist

from tokenyard.compat._cost import Exchange
from tokenyard.compat._group import ALONE, Group, evaluate, require, require_tensor
from tokenyard.compat._mega_moe import (
    RING,
    SIZES,
    TOKENS,
    Scaled,
    by_name,
    shared_scale_rows,
)
from tokenyard.compat._settings import poison, settings

__all__ = [
    "SymmBuffer",
    "fp8_fp4_mega_moe",
    "get_block_m_for_mega_moe",
    "get_num_sms",
    "get_symm_buffer_for_mega_moe",
    "per_token_cast_to_fp4",
    "per_token_cast_to_fp8",
    "transform_sf_into_required_layout",
    "transform_weights_for_mega_moe",
]

_BUILD = "sglang"


def get_num_sms() -> int:
    return 148


def _only(name: str, value: object, supported: object) -> None:
    if isinstance(value, torch.Tensor) or value != supported:
        raise NotImplementedError(f"the stand-in has only {name}={supported!r}")


def _only_plain(mma_type: str, activation: str) -> None:
    assert activation in ("swiglu", "swigluoai", "situ"), (
        f"no activation is named {activation!r}"
    )
    _only("activation", activation, "swiglu")
    _only("mma_type", mma_type, "fp8xfp4")


class SymmBuffer:
    """Copy a call's inputs into `x`, `x_sf`, `topk_idx` and `topk_weights`, and for shared experts
    the scales into `shared_l1_acts_sf` too. The other views are the kernel's scratch memory, and are
    not filled in here."""

    def __init__(
        self,
        group: dist.ProcessGroup,
        num_experts: int,
        num_max_tokens_per_rank: int,
        num_topk: int,
        hidden: int,
        intermediate_hidden: int,
        num_shared_experts: int = 0,
        mma_type: str = "fp8xfp4",
        activation: str = "swiglu",
        base: "SymmBuffer | None" = None,
    ) -> None:
        _only_plain(mma_type, activation)
        self.group: Any = group
        self.num_experts = num_experts
        self.num_max_tokens_per_rank = num_max_tokens_per_rank
        self.num_topk = num_topk
        self.hidden = hidden
        self.intermediate_hidden = inner = intermediate_hidden
        self.num_shared_experts = num_shared_experts
        self.mma_type = mma_type
        self.activation = activation
        params = {**self._params(num_shared_experts), "num_sms": get_num_sms()}
        # The limits are those of the kernel, which meets them when it is called.
        layout = evaluate("mega-moe.buffer_layout", [{}] * group.size(), params)[0][0]
        tokens, rows, scale_rows = layout.rows.tolist()
        self.num_max_tokens_per_rank = tokens
        size = int(layout.num_bytes)
        if base is None:
            # NumPy's zeros take memory only where they are written.
            self.buffer: Any = torch.from_numpy(np.zeros(size, np.int8))
            self.handle: Any = Group(group)
            self.handle.gather(
                f"SymmBuffer with {self._params(num_shared_experts)}", None
            )
        else:
            assert base.group is group, "base is destroyed, or of another group"
            assert size <= base.buffer.nbytes, (
                f"this takes {size} bytes, and base has {base.buffer.nbytes}"
            )
            self.buffer, self.handle = base.buffer, base.handle
        offsets = iter(layout.offsets.tolist())

        def view(dtype: torch.dtype, rows: int, columns: int) -> Any:
            start = next(offsets)
            return (
                self.buffer[start : start + rows * columns * dtype.itemsize]
                .view(dtype)
                .view(rows, columns)
            )

        self.x = self.shared_l1_acts = view(torch.float8_e4m3fn, tokens, hidden)
        self.x_sf = view(torch.int32, tokens, hidden // 128)
        self.topk_idx = view(torch.int64, tokens, num_topk)
        self.topk_weights = view(torch.float32, tokens, num_topk)
        absent = torch.empty(0, dtype=torch.uint8)
        self.shared_l1_acts_sf = self.shared_l2_acts = self.shared_l2_acts_sf = absent
        if wide := num_shared_experts * inner:
            padded = tokens * scale_rows // rows
            self.shared_l1_acts_sf = view(torch.int32, hidden // 128, padded).T
            self.shared_l2_acts = view(torch.float8_e4m3fn, tokens, wide)
            self.shared_l2_acts_sf = view(torch.int32, wide // 128, padded).T
        self.l1_acts = view(torch.float8_e4m3fn, rows, hidden)
        self.l1_acts_sf = view(torch.int32, hidden // 128, scale_rows).T
        self.l2_acts = view(torch.float8_e4m3fn, rows, inner)
        self.l2_acts_sf = view(torch.int32, inner // 128, scale_rows).T

    def _params(self, shared_experts: int) -> dict[str, Any]:
        sizes = {name: getattr(self, name) for name in SIZES}
        return {**sizes, "num_shared_experts": shared_experts, "build": _BUILD}

    def destroy(self) -> None:
        self.handle = self.buffer = self.group = self.x = self.x_sf = None


def get_symm_buffer_for_mega_moe(
    group: dist.ProcessGroup,
    num_experts: int,
    num_max_tokens_per_rank: int,
    num_topk: int,
    hidden: int,
    intermediate_hidden: int,
    num_shared_experts: int = 0,
    use_fp8_dispatch: bool | None = None,
    mma_type: str = "fp8xfp4",
    activation: str = "swiglu",
) -> SymmBuffer:
    if use_fp8_dispatch is not None:
        assert use_fp8_dispatch == mma_type.startswith("fp8x")
        warnings.warn(
            "give mma_type in place of use_fp8_dispatch",
            DeprecationWarning,
            stacklevel=2,
        )
    sizes = num_experts, num_max_tokens_per_rank, num_topk, hidden, intermediate_hidden
    return SymmBuffer(group, *sizes, num_shared_experts, mma_type, activation)


def transform_weights_for_mega_moe(
    l1_weights: Scaled,
    l2_weights: Scaled,
    activation: str = "swiglu",
    mma_type: str = "fp8xfp4",
) -> tuple[Scaled, Scaled]:
    """Of stacks of matrices, or of the shared experts' two. Each result has the strides of its input."""
    _only_plain(mma_type, activation)
    if isinstance(l1_weights, torch.Tensor):
        raise NotImplementedError("the stand-in has only weights with scales")
    for scales in (l1_weights[1], l2_weights[1]):
        assert scales.dtype == torch.int32 and scales.shape[-2] % 128 == 0, (
            "scales must be packed into int32, and have a multiple of 128 rows"
        )
    given = by_name(l1_weights, l2_weights)
    stacks = {
        name: (own.view(torch.uint8) if own.itemsize == 1 else own).reshape(
            -1, *own.shape[-2:]
        )
        for name, own in given.items()
    }
    found = ALONE.run("mega-moe.transform_weights", stacks)
    l1_w, l1_sf, l2_w, l2_sf = (
        torch.empty_like(own).copy_(found[name].view(own.dtype).view(own.shape))
        for name, own in given.items()
    )
    return (l1_w, l1_sf), (l2_w, l2_sf)


def get_block_m_for_mega_moe(
    num_ranks: int,
    num_experts: int,
    num_max_tokens_per_rank: int,
    num_tokens: int,
    num_topk: int,
    mma_type: str = "fp8xfp4",
    global_num_tokens: int | None = None,
) -> int:
    """The height by which to lay out `shared_l1_acts_sf`. It is the stand-in's own choice."""
    most = num_ranks * num_max_tokens_per_rank
    if global_num_tokens is None:
        global_num_tokens = num_ranks * num_tokens
    elif not 0 <= global_num_tokens <= most:
        raise ValueError(
            f"global_num_tokens must be from 0 to {most}, not {global_num_tokens}"
        )
    rows = global_num_tokens * num_topk / num_experts
    return next((own for own in (16, 32, 64, 96, 128, 192) if rows <= own), 240)


def _matrices(
    prefix: str, l1: Scaled, l2: Scaled, dtype: torch.dtype, axes: int
) -> dict[str, torch.Tensor]:
    for name, (codes, scales) in (
        (f"{prefix}l1_weights", l1),
        (f"{prefix}l2_weights", l2),
    ):
        require_tensor(f"{name}[0]", codes, dtype, *[None] * axes)
        require(
            scales.dim() == axes and scales.mT.is_contiguous(),
            f"{name}[1] must lie column by column, as from transform_sf_into_required_layout",
        )
    return by_name(l1, l2, prefix)


def fp8_fp4_mega_moe(
    y: torch.Tensor,
    l1_weights: Scaled,
    l2_weights: Scaled,
    sym_buffer: SymmBuffer,
    shared_l1_weights: Scaled | None = None,
    shared_l2_weights: Scaled | None = None,
    cumulative_local_expert_recv_stats: torch.Tensor | None = None,
    recipe: tuple[int, int, int] = (1, 1, 32),
    activation: str = "swiglu",
    activation_clamp: float | None = None,
    fast_math: bool = True,
    use_x_scales: bool = False,
    l1_alphas: torch.Tensor | None = None,
    l2_alphas: torch.Tensor | None = None,
    l2_act_scales: torch.Tensor | None = None,
    weight_layout: str = "megamoe",
    global_num_tokens: int | None = None,
    post_expert_norm: bool = False,
    post_expert_norm_weight: torch.Tensor | None = None,
    post_expert_norm_eps: float = 1e-6,
    post_expert_norm_weight_first: bool = False,
) -> None:
    """Fills `y`, whose rows say how many tokens this rank has."""
    buffer, stats = sym_buffer, cumulative_local_expert_recv_stats
    if use_x_scales or weight_layout != "megamoe":
        raise ValueError(
            f"{buffer.mma_type} takes neither use_x_scales nor a weight_layout but 'megamoe'"
        )
    _only_plain(buffer.mma_type, activation)
    _only("l1_alphas", l1_alphas, None)
    _only("l2_alphas", l2_alphas, None)
    _only("l2_act_scales", l2_act_scales, None)
    _only("post_expert_norm", post_expert_norm, False)
    _only("post_expert_norm_weight", post_expert_norm_weight, None)
    capacity = buffer.num_max_tokens_per_rank
    block_m = get_block_m_for_mega_moe(
        buffer.group.size(),
        buffer.num_experts,
        capacity,
        len(y),
        buffer.num_topk,
        global_num_tokens=global_num_tokens,
    )
    require_tensor("y", y, torch.bfloat16, None, buffer.hidden)
    require(
        len(y) <= capacity,
        f"y has {len(y)} tokens, and the buffer has room for {capacity}",
    )
    inputs = {name: getattr(buffer, name)[: len(y)] for name in TOKENS}
    inputs |= _matrices("", l1_weights, l2_weights, torch.int8, 3)
    require(
        (shared_l1_weights is None) == (shared_l2_weights is None),
        "shared_l1_weights and shared_l2_weights come together, and before cumulative_local_expert_recv_stats",
    )
    shared_experts = 0
    if shared_l1_weights is not None and shared_l2_weights is not None:
        inputs |= _matrices(
            "shared_", shared_l1_weights, shared_l2_weights, torch.float8_e4m3fn, 2
        )
        shared_experts = inputs["shared_l2_w"].shape[1] // buffer.intermediate_hidden
        require(
            0 < shared_experts <= buffer.num_shared_experts,
            f"the weights are of {shared_experts} shared experts, and the buffer is for {buffer.num_shared_experts}",
        )
        require(
            torch.equal(
                buffer.shared_l1_acts_sf[shared_scale_rows(len(y), block_m)],
                inputs["x_sf"],
            ),
            f"shared_l1_acts_sf must hold the scales of x_sf, laid out for blocks of {block_m} rows",
        )
    found = buffer.handle.run(
        "mega-moe.forward",
        {**inputs, "recv_stats": stats},
        **buffer._params(shared_experts),
        recipe=recipe,
        activation_clamp=None if activation_clamp == float("inf") else activation_clamp,
        fast_math=bool(fast_math),
    )
    y.data.copy_(found.y)
    if stats is not None:
        stats.data.copy_(found.recv_stats)
    for name in (
        (*RING, "shared_l2_acts", "shared_l2_acts_sf") if settings.adversarial else ()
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


def _cast(
    kind: str, x: torch.Tensor, use_ue8m0: bool, gran_k: int, packs: bool, **params: Any
) -> Any:
    params |= {
        "use_ue8m0": bool(use_ue8m0),
        "gran_k": gran_k,
        "use_packed_ue8m0": bool(packs),
    }
    return ALONE.run(f"mega-moe.quantize_{kind}", {"x": x}, **params)


def per_token_cast_to_fp8(
    x: torch.Tensor, use_ue8m0: bool, gran_k: int = 128, use_packed_ue8m0: bool = False
) -> Scaled:
    found = _cast("fp8", x, use_ue8m0, gran_k, use_packed_ue8m0)
    return found.q, found.sf


def per_token_cast_to_fp4(
    x: torch.Tensor, use_ue8m0: bool, gran_k: int = 128, use_packed_ue8m0: bool = False
) -> Scaled:
    found = _cast("fp4", x, use_ue8m0, gran_k, use_packed_ue8m0, ties="even")
    return found.q.view(torch.int8), found.sf


def transform_sf_into_required_layout(
    sf: torch.Tensor,
    mn: int,
    k: int,
    recipe: tuple[int, int],
    num_groups: int | None = None,
    is_sfa: bool | None = None,
    disable_ue8m0_cast: bool = False,
    psum_layout: torch.Tensor | None = None,
) -> torch.Tensor:
    """For Mega MoE's weights alone: powers of two in FP32 become their exponents, column by column."""
    _only("is_sfa", is_sfa, None)
    _only("disable_ue8m0_cast", disable_ue8m0_cast, False)
    _only("psum_layout", psum_layout, None)
    if tuple(recipe) != (1, 32) or k % 128 or mn % 4 or sf.dtype != torch.float32:
        raise NotImplementedError(
            "the stand-in takes FP32 scales with the recipe (1, 32), at Mega MoE's sizes"
        )
    groups = () if num_groups is None else (num_groups,)
    require_tensor("sf", sf, torch.float32, *groups, mn, k // 32, contiguous=False)
    fields = (sf.contiguous().view(torch.int32) >> 23).to(torch.uint8)
    return fields.view(torch.int32).mT.contiguous().mT
