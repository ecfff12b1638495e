"""How a low-latency dispatch lays out NVFP4, for FlashInfer's masked GEMM.

The contract has [experts, rows, columns]. Here the experts are the last axis, and the scales lie in
tiles of 128 rows and 4 columns.
"""

import torch

from tokenyard.compat._group import round_up
from tokenyard.compat._settings import unspecified

Pair = tuple[torch.Tensor, torch.Tensor]


def tiled(codes: torch.Tensor, scales: torch.Tensor) -> Pair:
    experts, rows, columns = scales.shape
    padded = unspecified(scales.dtype, experts, round_up(rows, 128), columns)
    padded[:, :rows] = scales
    tiles = padded.view(experts, -1, 4, 32, columns // 4, 4).transpose(2, 4)
    return codes.permute(1, 2, 0), tiles.contiguous().permute(3, 4, 1, 5, 2, 0)


def untiled(codes: torch.Tensor, tiles: torch.Tensor) -> Pair:
    scales = tiles.view(torch.uint8).permute(5, 2, 1, 0, 4, 3).flatten(4).flatten(1, 3)
    return codes.permute(2, 0, 1), scales[:, : len(codes)].view(torch.float8_e4m3fn)
