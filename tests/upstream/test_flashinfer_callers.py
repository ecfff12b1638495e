"""vLLM's and SGLang's own dispatchers on the FlashInfer stand-in, against one process, and recorded."""

from types import SimpleNamespace
from unittest import mock

import pytest
import torch
import torch.distributed as dist
import wheels
from ranks import WORLD, checked, on_ranks
from test_deep_ep_callers import (
    EXPERTS,
    HIDDEN,
    LOCAL,
    TOKENS,
    TOP_K,
    Layer,
    Rest,
    loaded,
)

from tokenyard import adapters
from tokenyard.compat import flashinfer

CAPACITY = 9
# An adversary's "auto" takes the fence protocol, and then the sentinel protocol.
STEPS = 2


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    """Before the ranks ask."""
    for requirement in ("vllm", "sglang"):
        wheels.unpacked(requirement)


def recorded(folder):
    return adapters.FlashInfer(flashinfer).record(folder)


def experts(layer, rows, ids, weights):
    """They read only the slots that are theirs: the rest may hold anything."""
    is_here = (ids >= layer.first) & (ids < layer.first + LOCAL)
    return layer.on_tokens(rows, ids - layer.first, weights.where(is_here, 0))


class Manager:
    def __init__(self, cpu_group, tcp_store_group=None):
        self.cpu_group, self.rank, self.world_size = cpu_group, dist.get_rank(), WORLD


def vllm_steps(sides, is_fp8):
    settings = SimpleNamespace(all2all_timeout_seconds=9)
    managers = loaded(
        "vllm",
        "vllm/distributed/device_communicators/all2all.py",
        All2AllManagerBase=Manager,
        VLLM_FLASHINFER_MOE_A2A_LOW_PRECISION_COMBINE=is_fp8,
        get_current_vllm_config=lambda: SimpleNamespace(parallel_config=settings),
        init_logger=lambda _: Rest(),
        **{f"has_flashinfer_nvlink_{sides}_sided": lambda: True},
    )
    managers._require_single_node_without_mnnvl = lambda: None
    name = f"FlashInferNVLink{sides.title()}Sided"
    kind = getattr(managers, f"{name}Manager")
    group = Rest(all2all_manager=kind(dist.group.WORLD))
    file = loaded(
        "vllm",
        f"vllm/model_executor/layers/fused_moe/prepare_finalize/flashinfer_nvlink_{sides}_sided.py",
        get_ep_group=lambda: group,
        get_forward_context=lambda: Rest(get_chunk_sizes_across_dp_rank=lambda: TOKENS),
        moe_kernel_quantize_input=lambda x, *_, **__: (x, None),
        TopKWeightAndReduceNoOP=object,
        **{kind.__name__: kind},
    )
    make = getattr(file, f"{name}PrepareAndFinalize")
    with mock.patch.object(torch, "accelerator", Rest()):
        # A later layer that needs more room makes the manager start anew.
        make(max(TOKENS), TOP_K, EXPERTS, HIDDEN)
        return make(CAPACITY, TOP_K, EXPERTS, HIDDEN)


@pytest.mark.parametrize(
    ("sides", "is_fp8"), [("two", False), ("one", False), ("one", True)]
)
@on_ranks
def test_vllm(rank, sides, is_fp8, tmp_path):
    layer = Layer(rank)
    steps = vllm_steps(sides, is_fp8)
    with recorded(tmp_path):
        for _ in range(STEPS):
            rows, _, _, ids, weights = steps.prepare(
                layer.x, layer.weights, layer.ids, EXPERTS, None, False, Rest()
            )
            rows, y = experts(layer, rows, ids, weights), torch.empty_like(layer.x)
            if sides == "one":
                form = rows.shape, rows.dtype, rows.device
                rows = steps.allocate_fused_expert_output(*form, None).copy_(rows)
            steps.finalize(y, rows, weights, ids, False, None)
            assert torch.equal(y, layer.right())
    steps.all2all_manager.cleanup()
    calls = ["dispatch", "combine"] if sides == "one" else ["prepare", "comm", "comm"]
    assert checked(tmp_path) == calls * STEPS


@pytest.mark.parametrize("runner", ["deep_gemm", "flashinfer_cutlass"])
@on_ranks
def test_sglang(rank, runner, tmp_path):
    """With the first, an unused slot has the id -1; with the second, the count of experts."""
    layer = Layer(rank)
    file = loaded(
        "sglang",
        "sglang/srt/layers/moe/token_dispatcher/flashinfer.py",
        DispatchOutput=object,
        CombineInput=object,
        CombineInputFormat=SimpleNamespace(FLASHINFER=0, STANDARD=1),
        StandardTopKOutput=lambda *given: given,
        debug_kernel_api=lambda own: own,
        flashinfer_a2a_max_dispatch_tokens_per_rank=lambda _: CAPACITY,
        get_dp_global_num_tokens=lambda: TOKENS,
        get_parallel=lambda: Rest(attn_tp_size=1),
    )
    backend = Rest(**{f"is_{runner}": lambda: True})
    dispatcher = file.FlashinferDispatcher(
        *(dist.group.WORLD, TOP_K, EXPERTS, LOCAL, HIDDEN),
        moe_runner_config=Rest(runner_backend=backend),
    )
    dispatcher.quant_config = {}
    picked = Rest(topk_ids=layer.ids, topk_weights=layer.weights)
    with recorded(tmp_path):
        for _ in range(STEPS):
            rows, _, (weights, ids, _), room, _ = dispatcher.dispatch(layer.x, picked)
            assert (EXPERTS if room is not None else -1) in ids
            rows = experts(layer, rows, ids, weights)
            rows = rows if room is None else room.copy_(rows)
            y = dispatcher.combine(file.FlashinferCombineInput(rows))
            assert torch.equal(y, layer.right())
    assert checked(tmp_path) == ["dispatch", "combine"] * STEPS
