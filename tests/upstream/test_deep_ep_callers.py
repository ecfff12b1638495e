"""The frameworks' own dispatchers on the DeepEP stand-in, against one process, and recorded."""

import __future__

import builtins
import sys
import types
from types import SimpleNamespace
from unittest import mock

import pytest
import torch
import torch.distributed as dist
import wheels
from ranks import WORLD, checked, on_ranks, routing

from tokenyard import adapters, compat
from tokenyard.compat import deep_ep, flashinfer

FRAMEWORKS = "megatron-core", "vllm", "sglang"
EXPERTS, LOCAL, TOP_K, HIDDEN, MOST = 8, 2, 3, 2048, 4
TOKENS = 3, 0, 4, 1


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    """Before the ranks ask."""
    for requirement in FRAMEWORKS:
        wheels.unpacked(requirement)


class Rest:
    """The rest of a framework. Any name but those given is this, and a call gives None."""

    def __init__(self, **names):
        vars(self).update(names)

    def __getattr__(self, name):
        return self

    def __call__(self, *given, **named):
        return None

    def __mro_entries__(self, bases):
        return ()


def loaded(requirement, file, **names):
    """One file of a framework, with the stand-ins for its libraries."""
    rest = Rest(**names)

    def imported(name, scope, local, wanted, level):
        if name == "deep_ep":
            return deep_ep
        if name.partition(".")[0] == "flashinfer":
            return flashinfer if name == "flashinfer.moe_ep" else rest
        is_own = level or name.partition(".")[0] == file.partition("/")[0]
        return rest if is_own else __import__(name, scope, local, wanted)

    made = sys.modules["caller"] = types.ModuleType("caller")
    made.__builtins__ = {**vars(builtins), "__import__": imported}
    path = wheels.unpacked(requirement) / file
    flags = __future__.annotations.compiler_flag
    exec(compile(path.read_text(), path, "exec", flags), vars(made))  # noqa: S102
    return made


class Layer:
    """Each expert multiplies by its gains. The values are such that BF16 rounds nothing."""

    def __init__(self, rank):
        compat.settings.adversarial, compat.settings.ranks_per_node = True, 2
        self.x = torch.randint(-2, 3, [TOKENS[rank], HIDDEN]).bfloat16()
        self.weights = torch.randint(1, 3, [TOKENS[rank], TOP_K]) / 2
        self.ids = routing(TOKENS[rank], EXPERTS, TOP_K)[0]
        torch.manual_seed(0)
        self.all_gains = torch.randint(-2, 3, [EXPERTS, HIDDEN]).bfloat16()
        self.first = rank * LOCAL
        self.gains = self.all_gains[self.first :][:LOCAL]

    def right(self):
        terms = self.x[:, None] * self.all_gains[self.ids] * self.weights[..., None]
        return terms.sum(1).bfloat16()

    def on_tokens(self, rows, local_ids, weights):
        is_here = (local_ids >= 0) & (local_ids < LOCAL)
        gains = self.gains[local_ids * is_here] * (weights * is_here)[..., None]
        return (rows * gains.sum(1)).bfloat16()

    def on_lists(self, rows):
        return rows * self.gains[:, None]


def recorded(folder):
    return adapters.DeepEP(deep_ep).record(folder)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("is_v2", [False, True])
@on_ranks
def test_megatron_trains(rank, is_v2, is_async, tmp_path):
    layer, group = Layer(rank), dist.group.WORLD
    fused = loaded(
        "megatron-core",
        "megatron/core/transformer/moe/fused_a2a.py",
        internal_api=lambda own: own,
    )
    leaves = layer.x.requires_grad_(), layer.weights.requires_grad_()
    sent = layer.x, layer.ids, layer.weights, EXPERTS
    how = {"async_finish": is_async, "allocate_on_comm_stream": is_async}
    seed = (torch.rand(layer.x.shape) < 0.005).bfloat16()
    with recorded(tmp_path):
        if is_v2:
            # Its first collective is on a GPU.
            with mock.patch.object(fused, "torch", Rest()):
                buffer = fused.get_elastic_buffer(group, MOST, HIDDEN, TOP_K)
            *received, _, handle = fused.deepepv2_dispatch(buffer, *sent, MOST, **how)
            y = fused.deepepv2_combine(
                buffer, layer.on_tokens(*received), handle, **how
            )
        else:
            *received, _, handle = fused.fused_dispatch(*sent, group, **how)
            y = fused.fused_combine(layer.on_tokens(*received), group, handle, **how)
        found = y[0], *torch.autograd.grad(y[0], leaves, seed)
    right = layer.right()
    assert all(
        map(torch.equal, found, (right, *torch.autograd.grad(right, leaves, seed)))
    )
    assert checked(tmp_path) == (
        ["dispatch", "combine", "cached_dispatch", "combine"]
        if is_v2
        else ["v1_dispatch", "v1_combine"] * 2
    )


class Reduced:
    """vLLM's mark for rows that need no more weights."""

    def apply(self, fused_expert_output, **_):
        return fused_expert_output


def vllm_parts(manager, file, **sizes):
    """The buffer as vLLM's manager makes it, and the file that uses it."""
    settings = SimpleNamespace(enable_fault_tolerance=False, all2all_timeout_seconds=9)
    names = {
        "VLLM_DEEPEP_BUFFER_SIZE_MB": 1024,
        "VLLM_DEEPEP_V2_ALLOW_HYBRID_MODE": False,
        "VLLM_DEEPEP_V2_ALLOW_MULTIPLE_REDUCTION": True,
        "get_current_vllm_config": lambda: SimpleNamespace(parallel_config=settings),
        "dbo_current_ubatch_id": lambda: 0,
        "dbo_get_previous_event": lambda capture: capture(),
        "moe_kernel_quantize_input": lambda x, *_, **__: (x, None),
        "TopKWeightAndReduceDelegate": Reduced,
        "TopKWeightAndReduceContiguous": Reduced,
        "ExpertTokensMetadata": Rest(),
        "init_logger": lambda _: Rest(),
    }
    managers = "vllm/distributed/device_communicators/all2all.py"
    kind = getattr(loaded("vllm", managers, **names), manager)
    own = kind.__new__(kind)
    own.cpu_group = own._device_group = dist.group.WORLD
    own.internode = own.support_fault_tolerance = False
    own._gin_checked, own._num_sms = True, None
    own.handle_cache = Rest(get_or_create=lambda named, make: make(**named))
    folder = "vllm/model_executor/layers/fused_moe/prepare_finalize/"
    return own.get_handle(sizes), loaded("vllm", folder + file, **names)


def through_vllm(layer, steps, experts):
    plain = SimpleNamespace(
        is_block_quantized=False,
        act_scale_is_tensor_wide=lambda _: False,
        is_scale_swizzled=False,
        per_act_token_quant=False,
        **dict.fromkeys(["quant_dtype", "a1_scale", "a2_scale", "block_shape"]),
    )
    rows, _, _, ids, weights = steps.prepare(
        layer.x, layer.weights, layer.ids, EXPERTS, None, False, plain
    )
    y = torch.empty_like(layer.x)
    later = steps.finalize_async(
        y, experts(rows, ids, weights), layer.weights, layer.ids, False, Reduced()
    )
    for step in later if isinstance(later, tuple) else [later]:
        step()
    assert torch.equal(y, layer.right())


@on_ranks
def test_vllms_high_throughput(rank, tmp_path):
    layer = Layer(rank)
    buffer, file = vllm_parts("DeepEPHTAll2AllManager", "deepep_ht.py")
    with recorded(tmp_path):
        through_vllm(
            layer,
            file.DeepEPHTPrepareAndFinalize(buffer, WORLD, WORLD, layer.first),
            lambda rows, ids, weights: layer.on_tokens(
                rows, ids - layer.first, weights
            ),
        )
    assert checked(tmp_path) == ["v1_dispatch", "v1_combine"]


@on_ranks
def test_vllms_low_latency(rank, tmp_path):
    layer = Layer(rank)
    buffer, file = vllm_parts(
        "DeepEPLLAll2AllManager",
        "deepep_ll.py",
        max_num_tokens_per_dp_rank=MOST,
        token_hidden_size=HIDDEN,
        num_ep_ranks=WORLD,
        num_global_experts=EXPERTS,
        num_local_experts=LOCAL,
    )
    with recorded(tmp_path):
        through_vllm(
            layer,
            file.DeepEPLLPrepareAndFinalize(buffer, MOST, WORLD),
            lambda rows, *_: layer.on_lists(rows),
        )
    assert checked(tmp_path) == ["ll_dispatch", "ll_combine"]


@pytest.mark.parametrize("expands", [False, True])
@on_ranks
def test_vllms_v2(rank, expands, tmp_path):
    layer = Layer(rank)
    buffer, file = vllm_parts(
        "DeepEPV2All2AllManager",
        "deepep_v2.py",
        num_max_tokens_per_rank=MOST,
        hidden=HIDDEN,
        num_topk=TOP_K,
        use_fp8_dispatch=False,
    )
    batches = SimpleNamespace(num_tokens_across_dp_cpu=torch.tensor(TOKENS))
    file.is_forward_context_available = lambda: True
    file.get_forward_context = lambda: SimpleNamespace(dp_metadata=batches)
    file.cdiv = lambda count, _: count
    # In place of a kernel in Triton.
    file._globalize_recv_topk_idx = lambda ids, ends, first, _: torch.where(
        (ids >= 0) & (torch.arange(len(ids))[:, None] < ends[-1]), ids + first, -1
    )
    steps = file.DeepEPV2PrepareAndFinalize(
        *(buffer, WORLD, WORLD, layer.first, EXPERTS, TOP_K),
        do_expand=expands,
        expert_alignment=4 if expands else 1,
    )
    with recorded(tmp_path):
        through_vllm(
            layer,
            steps,
            lambda rows, ids, weights: layer.on_tokens(
                rows, ids - layer.first, weights
            ),
        )
    assert checked(tmp_path) == ["dispatch", "combine"]


def sglang_file(name, is_prefill, **names):
    resources = SimpleNamespace(buffers={})
    most = Rest(get=lambda: MOST)
    return loaded(
        "sglang",
        f"sglang/srt/layers/moe/token_dispatcher/{name}",
        DispatchOutput=object,
        CombineInput=object,
        get_resources=lambda: resources,
        get_is_extend_in_batch=is_prefill,
        SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK=most,
        SGLANG_DEEPEP_V2_NUM_MAX_DISPATCH_TOKENS_PER_RANK=most,
        **names,
    )


@pytest.mark.parametrize("has_hook", [False, True])
@on_ranks
def test_sglangs_two_modes_on_one_buffer(rank, has_hook, tmp_path):
    layer = Layer(rank)
    modes = Rest(NORMAL="normal", LOW_LATENCY="low latency")
    modes.AUTO = Rest(
        enable_normal=lambda: True,
        enable_low_latency=lambda: True,
        resolve=lambda is_prefill: "normal" if is_prefill else "low latency",
    )
    types = SimpleNamespace(
        **{own: own for own in ("BF16", "FP8", "INT8", "NVFP4", "MXFP4", "MXFP8")}
    )
    file = sglang_file(
        "deepep.py",
        lambda: is_prefill,
        DeepEPMode=modes,
        DispatcherOutputDtype=types,
        DispatcherBaseHooks=type("Hooks", (), {"hook_dict": {}}),
        get_deepep_output_dtype=lambda _: "BF16",
        get_global_expert_distribution_recorder=Rest,
        is_tbo_enabled=lambda: True,
    )
    file.logger = Rest()
    dispatcher = file.DeepEPDispatcher(
        *(dist.group.WORLD, TOP_K, False, EXPERTS, LOCAL, HIDDEN, torch.bfloat16),
        async_finish=True,
        return_recv_hook=has_hook,
    )
    picked = SimpleNamespace(topk_ids=layer.ids.int(), topk_weights=layer.weights)
    with (
        recorded(tmp_path),
        mock.patch.object(torch.cuda, "get_device_properties", return_value=Rest()),
        mock.patch.dict("os.environ"),
    ):
        for is_prefill in (True, False):
            rows, _, ids, weights, *_ = dispatcher.dispatch(layer.x, picked)
            rows = (
                layer.on_tokens(rows, ids, weights)
                if is_prefill
                else layer.on_lists(rows)
            )
            assert torch.equal(dispatcher.combine((rows, ids, weights)), layer.right())
    assert checked(tmp_path) == [
        "v1_dispatch",
        "v1_combine",
        "ll_dispatch",
        "ll_combine",
    ]


@pytest.mark.parametrize(
    ("is_prefill", "expands"), [(True, False), (True, True), (False, True)]
)
@on_ranks
def test_sglangs_v2(rank, is_prefill, expands, tmp_path):
    layer = Layer(rank)
    file = sglang_file(
        "deepep_v2.py",
        lambda: is_prefill,
        get_exec=lambda: Rest(deepep_v2_mode="hybrid"),
        get_parallel=Rest,
        SGLANG_DEEPEP_V2_NUM_SMS=Rest(get=lambda: 0),
        SGLANG_DEEPEP_V2_ENABLE_PREFILL_EXPAND=Rest(get=lambda: expands),
    )
    dispatcher = file.DeepEPv2Dispatcher(
        dist.group.WORLD, TOP_K, EXPERTS, LOCAL, HIDDEN, torch.bfloat16, False
    )
    picked = SimpleNamespace(topk_ids=layer.ids.int(), topk_weights=layer.weights)
    with recorded(tmp_path), mock.patch.dict("os.environ"):
        rows, _, ids, weights, ends, *_ = dispatcher.dispatch(layer.x, picked)
        if expands:
            numbers = torch.arange(len(rows))
            ids = torch.bucketize(numbers, ends, right=True)[:, None]
        rows = layer.on_tokens(rows, ids, weights.view(ids.shape))
        y = dispatcher.combine(file.DeepEPv2CombineInput(rows, weights))
    assert torch.equal(y, layer.right())
    assert checked(tmp_path) == ["dispatch", "combine"]
