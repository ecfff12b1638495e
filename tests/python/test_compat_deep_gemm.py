import pytest
import torch
import torch.distributed as dist
from ranks import of_every_rank, on_ranks, routing

from tokenyard import compat
from tokenyard.compat import deep_gemm

SIZE, EXPERTS, TOP_K = 512, 4, 2


def quantized(matrix):
    codes, scales = deep_gemm.per_token_cast_to_fp4(matrix, use_ue8m0=True, gran_k=32)
    return codes[None], deep_gemm.transform_sf_into_required_layout(
        scales[None], *matrix.shape, (1, 32), 1
    )


def filled(tokens):
    """A buffer with its inputs, those inputs, and this rank's matrices before and after the transform."""
    buffer = deep_gemm.get_symm_buffer_for_mega_moe(
        dist.group.WORLD, EXPERTS, 8, TOP_K, SIZE, SIZE
    )
    x, (ids, weights) = torch.randn(tokens, SIZE), routing(tokens, EXPERTS, TOP_K)
    buffer.x[:tokens], buffer.x_sf[:tokens] = deep_gemm.per_token_cast_to_fp8(
        x, True, 32, True
    )
    buffer.topk_idx[:tokens], buffer.topk_weights[:tokens] = ids, weights
    # FP4 holds these exactly, under scales that differ from row to row.
    plain = [
        torch.randint(-1, 2, (rows, SIZE)) / 2 ** torch.randint(4, 7, (rows, 1))
        for rows in (2 * SIZE, SIZE)
    ]
    return (
        buffer,
        (x, ids, weights),
        plain,
        deep_gemm.transform_weights_for_mega_moe(*map(quantized, plain)),
    )


@on_ranks
def test_the_fused_layer_is_near_a_plain_one(rank):
    compat.settings.adversarial = True
    buffer, (x, ids, weights), plain, layers = filled(2 * rank)
    y, stats = (
        torch.empty(len(x), SIZE, dtype=torch.bfloat16),
        torch.tensor([100], dtype=torch.int32),
    )
    deep_gemm.fp8_fp4_mega_moe(y, *layers, buffer, stats)
    expected = torch.zeros_like(x)
    for expert, (first, second) in enumerate(of_every_rank(plain)):
        gate, up = (x @ first.T).chunk(2, 1)
        expected += (
            (torch.nn.functional.silu(gate) * up)
            @ second.T
            * (weights * (ids == expert)).sum(1, keepdim=True)
        )
    assert (y - expected).norm() <= 0.08 * expected.norm()
    assert stats == 100 + (torch.cat(of_every_rank(ids)) == rank).sum()
    assert buffer.l2_acts.float().isnan().all()


@on_ranks
def test_the_buffer_has_upstreams_views_and_errors(rank):
    buffer, _, _, (l1, l2) = filled(1)
    assert buffer.num_max_tokens_per_rank == 384 and buffer.x_sf.shape == (384, 4)
    assert buffer.l1_acts_sf.stride() == (1, len(buffer.l1_acts_sf))
    assert buffer.topk_idx.untyped_storage().data_ptr() == buffer.buffer.data_ptr()
    y = torch.empty(1, SIZE, dtype=torch.bfloat16)
    for arguments, more, cause in (
        ((y, (l1[0], l1[1].contiguous()), l2), {}, "column by column"),
        ((y.expand(385, SIZE).clone(), l1, l2), {}, "room for 384"),
        ((y, l1, l2), {"recipe": (1, 1, 128)}, "recipe"),
        ((y, l1, l2), {"activation_clamp": -1.0}, "negative"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            deep_gemm.fp8_fp4_mega_moe(*arguments, buffer, **more)
    with pytest.raises(RuntimeError, match="multiple of 512"):
        deep_gemm.get_symm_buffer_for_mega_moe(
            dist.group.WORLD, EXPERTS, 8, TOP_K, 128, SIZE
        )
    buffer.destroy()
    assert buffer.buffer is buffer.x is buffer.handle is None
