from types import SimpleNamespace

import pytest
import torch
import torch.distributed as dist
from ranks import of_every_rank, on_ranks, routing

import tokenyard
from tokenyard import Fields, adapters, compat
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
        dist.group.WORLD, EXPERTS, 8, TOP_K, SIZE, SIZE, num_shared_experts=1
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


def with_shared_expert(buffer, tokens):
    """Its two matrices before and after the transform. The tokens are one block, of fewer than 32."""
    buffer.shared_l1_acts_sf[: 4 * tokens : 4] = buffer.x_sf[:tokens]
    plain = [torch.randint(-3, 4, (rows, SIZE)) / 64 for rows in (2 * SIZE, SIZE)]
    casts = [deep_gemm.per_token_cast_to_fp8(own, True, 32, True) for own in plain]
    return plain, deep_gemm.transform_weights_for_mega_moe(
        *((codes, scales.mT.contiguous().mT) for codes, scales in casts)
    )


def expert_of(x, first, second):
    gate, up = (x @ first.T).chunk(2, 1)
    return (torch.nn.functional.silu(gate) * up) @ second.T


@pytest.mark.parametrize("has_shared", [False, True])
@on_ranks
def test_the_fused_layer_is_near_a_plain_one(rank, has_shared):
    compat.settings.adversarial = True
    buffer, (x, ids, weights), plain, layers = filled(2 * rank)
    y, stats = (
        torch.empty(len(x), SIZE, dtype=torch.bfloat16),
        torch.tensor([100], dtype=torch.int32),
    )
    expected, shared = torch.zeros_like(x), (None, None)
    if has_shared:
        matrices, shared = with_shared_expert(buffer, len(x))
        expected = expert_of(x, *matrices)
    deep_gemm.fp8_fp4_mega_moe(y, *layers, buffer, *shared, stats)
    for expert, matrices in enumerate(of_every_rank(plain)):
        share = (weights * (ids == expert)).sum(1, keepdim=True)
        expected += expert_of(x, *matrices) * share
    assert (y - expected).norm() <= 0.08 * expected.norm()
    assert stats == 100 + (torch.cat(of_every_rank(ids)) == rank).sum()
    assert buffer.l2_acts.float().isnan().all()


@on_ranks
def test_the_buffer_has_upstreams_views_and_errors(rank):
    buffer, _, _, (l1, l2) = filled(1)
    assert buffer.num_max_tokens_per_rank == 1920 and buffer.x_sf.shape == (1920, 4)
    assert buffer.l1_acts_sf.stride() == (1, len(buffer.l1_acts_sf))
    assert buffer.topk_idx.untyped_storage().data_ptr() == buffer.buffer.data_ptr()
    y = torch.empty(1, SIZE, dtype=torch.bfloat16)
    shared = dict(
        zip(
            ("shared_l1_weights", "shared_l2_weights"),
            with_shared_expert(buffer, 0)[1],
            strict=True,
        )
    )
    for arguments, more, cause in (
        ((y, (l1[0], l1[1].contiguous()), l2), {}, "column by column"),
        ((y.expand(1921, SIZE).clone(), l1, l2), {}, "room for 1920"),
        ((y, l1, l2), {"shared_l1_weights": torch.zeros(1)}, "come together"),
        ((y, l1, l2), shared, "shared_l1_acts_sf must hold"),
        ((y, l1, l2), {"recipe": (1, 1, 128)}, "recipe"),
        ((y, l1, l2), {"activation_clamp": -1.0}, "negative"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            deep_gemm.fp8_fp4_mega_moe(*arguments, buffer, **more)
    with pytest.raises(NotImplementedError, match="post_expert_norm"):
        deep_gemm.fp8_fp4_mega_moe(y, l1, l2, buffer, post_expert_norm=True)
    sizes = dist.group.WORLD, EXPERTS, 8, TOP_K, SIZE, SIZE
    assert deep_gemm.SymmBuffer(*sizes, base=buffer).buffer is buffer.buffer
    with pytest.raises(AssertionError, match="base has"):
        deep_gemm.SymmBuffer(*sizes, num_shared_experts=2, base=buffer)
    with pytest.raises(RuntimeError, match="multiple of 256"):
        deep_gemm.get_symm_buffer_for_mega_moe(
            dist.group.WORLD, EXPERTS, 8, TOP_K, 128, SIZE
        )
    buffer.destroy()
    assert buffer.buffer is buffer.x is buffer.handle is None


def test_the_adapter_finds_out_its_build_and_skips_what_needs_another_gpu(monkeypatch):
    assert adapters.DeepGEMM(deep_gemm).stated_params == {
        "build": "sglang",
        "ties": "even",
        "num_sms": 148,
    }
    older = SimpleNamespace(
        __name__="older",
        fp8_fp4_mega_moe=lambda y: None,
        per_token_cast_to_fp4=lambda *_: (torch.tensor([[0x71]]), None),
        get_num_sms=lambda: 152,
    )
    assert adapters.DeepGEMM(older).stated_params == {
        "build": "891d57b",
        "ties": "toward_zero",
        "num_sms": 152,
    }
    assert "neither" in adapters.DeepGEMM(older).refuse(
        Fields(variant="mega-moe/buffer")
    )
    for major, skipped in ((9, True), (10, False), (12, True)):
        monkeypatch.setattr(
            torch.cuda, "get_device_capability", lambda own=major: (own, 0)
        )
        refuse = adapters.DeepGEMM(deep_gemm, "cuda").refuse
        assert bool(refuse(Fields(variant="mega-moe/layer"))) == skipped
        assert refuse(Fields(variant="mega-moe/casts")) is None


def test_a_backend_is_held_to_the_parameters_that_it_states(command, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import tokenyard\n"
        "class Mine(tokenyard.Backend):\n"
        "    operations = ['mega-moe.quantize_fp4']\n"
        "    stated_params = {'ties': 'toward_zero'}\n"
        "    def call(self, call):\n"
        "        params = {**call.params, 'ties': 'toward_zero'}\n"
        "        return tokenyard.reference.call(call.operation, [call.inputs], **params)[0]\n"
    )
    done = command(
        "verify",
        "--backend=mine.py:Mine",
        "--ranks=1",
        "--case=mega-moe/casts/uniform",
        cwd=tmp_path,
    )
    assert done.returncode == 0 and "1 passed" in done.stdout


@on_ranks
def test_the_recorder_joins_localized_weights_and_passes_over_other_arithmetic(
    rank, tmp_path
):
    buffer, _, _, layers = filled(1)
    y = torch.empty(1, SIZE, dtype=torch.bfloat16)
    deep_gemm.fp8_fp4_mega_moe(y, *layers, buffer)

    def done_already(
        y,
        l1_weights,
        l2_weights,
        sym_buffer,
        cumulative_local_expert_recv_stats=None,
        activation_clamp=None,
        fast_math=True,
        activation_alpha=1.0,
    ):
        pass

    library = SimpleNamespace(__name__="other", fp8_fp4_mega_moe=done_already)
    halves = [(torch.stack(codes.chunk(2, 1)), scales) for codes, scales in layers]
    with adapters.DeepGEMM(library).record(tmp_path) as files:
        library.fp8_fp4_mega_moe(y, *halves, buffer)
        with pytest.warns(UserWarning, match="only activation_alpha=1.0"):
            library.fp8_fp4_mega_moe(y, *layers, buffer, activation_alpha=1.702)
    dist.barrier()
    assert len(files) == 1 and tokenyard.check(*tmp_path.iterdir())
