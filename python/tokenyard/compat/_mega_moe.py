"""How `deep_gemm` holds the tensors of the contract `mega-moe`."""

import torch

Scaled = tuple[torch.Tensor, torch.Tensor]
"""Codes, and their scales."""

SIZES = (
    "num_experts",
    "num_max_tokens_per_rank",
    "num_topk",
    "hidden",
    "intermediate_hidden",
)
TOKENS = "x", "x_sf", "topk_idx", "topk_weights"
RING = "l1_acts", "l1_acts_sf", "l2_acts", "l2_acts_sf"


def by_name(l1: Scaled, l2: Scaled, prefix: str = "") -> dict[str, torch.Tensor]:
    names = "l1_w", "l1_sf", "l2_w", "l2_sf"
    return {prefix + name: own for name, own in zip(names, (*l1, *l2), strict=True)}


def shared_scale_rows(tokens: int, block_m: int) -> torch.Tensor:
    """Where each token's scales go in `shared_l1_acts_sf`. Each block is padded to runs of 128 rows,
    and each run is transposed as 4 x 32."""
    block, row = torch.arange(tokens) // block_m, torch.arange(tokens) % block_m
    runs = block * -(-block_m // 128) + row // 128
    return 128 * runs + 4 * (row % 32) + row % 128 // 32
