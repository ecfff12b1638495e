"""PyTorch's side of two rows of tests/bench/speed.py, on one thread and with all buffers allocated."""

import json
import sys
import timeit
from collections.abc import Callable

import torch

RANKS, TOKENS, EXPERTS, TOP_K, HIDDEN = 8, 1024, 256, 8, 7168


def best_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=4))


def combine() -> dict[str, float]:
    """In FP32, rounded once. It goes by pieces that stay in the caches, which is its fastest way."""
    targets = torch.rand(RANKS * TOKENS, EXPERTS).topk(TOP_K).indices // (
        EXPERTS // RANKS
    )
    piece = 32
    tokens = torch.zeros(RANKS * TOKENS, HIDDEN, dtype=torch.bfloat16)
    total, wide = torch.zeros(piece, HIDDEN), torch.zeros(piece, HIDDEN)
    parts = [
        [(own == rank).any(1).nonzero().flatten() for rank in range(RANKS)]
        for own in torch.split(targets, piece)
    ]
    rows = [
        [torch.ones(len(own), HIDDEN, dtype=torch.bfloat16) for own in part]
        for part in parts
    ]
    weights = torch.rand(piece, 1)

    def work(is_weighted: bool) -> None:
        for out, places, received in zip(
            torch.split(tokens, piece), parts, rows, strict=True
        ):
            total.zero_()
            for own, values in zip(places, received, strict=True):
                terms = wide[: len(own)].copy_(values)
                total.index_add_(
                    0, own, terms.mul_(weights[: len(own)]) if is_weighted else terms
                )
            out.copy_(total)

    return {
        "plain": best_seconds(lambda: work(False)),
        "weighted": best_seconds(lambda: work(True)),
    }


def quantize() -> float:
    """Likewise by pieces."""
    blocks = torch.randn(RANKS * TOKENS * HIDDEN // 128, 128).bfloat16()
    codes, scales = (
        torch.zeros_like(blocks, dtype=torch.float8_e4m3fn),
        torch.zeros(len(blocks), 1),
    )
    piece = 1024
    wide, sizes, most = (
        torch.zeros(piece, 128),
        torch.zeros(piece, 128),
        torch.zeros(piece, 1),
    )
    pieces = list(
        zip(*(torch.split(own, piece) for own in (blocks, codes, scales)), strict=True)
    )

    def work() -> None:
        for values, own_codes, own_scales in pieces:
            torch.amax(
                torch.abs(wide.copy_(values), out=sizes), 1, keepdim=True, out=most
            )
            torch.div(most.clamp_(min=1e-4), 448, out=own_scales)
            own_codes.copy_(wide.div_(own_scales))

    return best_seconds(work)


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(json.dumps(combine() if sys.argv[1] == "combine" else quantize()))
