"""The TokenSwitch adapter and stand-in against PyTorch's own, and NCCL EP's limits against its headers."""

import ast
import json
import re
import subprocess
import sys
import warnings

import nccl_ep_extension as extension
import pytest
import torch
import torch.distributed as dist
import wheels
from ranks import WORLD, on_ranks, routing, same_bits

import tokenyard
from tokenyard import adapters, reference
from tokenyard.compat import token_switch

LAYOUTS = pytest.mark.parametrize("layout", ["flat", "expert_major"])


@pytest.fixture(autouse=True, scope="module")
def _downloaded():
    wheels.unpacked("torch")


def defined(name):
    """A number in NCCL EP's headers."""
    folder = wheels.unpacked("nccl-extensions") / "nccl/ep/include"
    text = "".join(own.read_text() for own in folder.rglob("*.*h*"))
    (value,) = re.findall(rf"(?:#define {name}|constexpr int {name} =) (\d+)", text)
    return int(value)


def verify(backend, folder, *words):
    options = [
        f"--backend={extension.__file__}:{backend}",
        "--ranks=2",
        "--format=json",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "tokenyard", "verify", *options, *words],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout, done.stderr
    return json.loads(done.stdout, object_hook=tokenyard.Fields).cases


def layer(library, layout, ids, tokens, weights):
    """All that a layer's caller sees. Spare rows are cut off, as a right caller would."""
    switch = library.TokenSwitchNCCL(dist.group.WORLD, 8, 8, 96, 32)
    leaves = [own.clone().requires_grad_() for own in (tokens, weights)]
    counts = torch.zeros(2, dtype=torch.int32)
    plan = switch.create_routing(ids, counts, layout=layout)
    received = [own for own in switch.dispatch(plan, *leaves, 96) if own is not None]
    used = [own[: plan.handle.get_num_recv_tokens()] for own in received]
    factors = used[1].square().sum(1) if layout == "flat" else used[1].square()
    summed = switch.combine(plan, (used[0] * factors[:, None]).to(tokens.dtype))
    summed.square().sum().backward()
    return [counts, *received, summed, *(own.grad for own in leaves)]


def test_the_adapter_knows_todays_versions():
    first, last = adapters.TokenSwitch.known_versions["torch"]
    assert wheels.version("torch").rpartition(".")[0] in (first, last)
    assert (defined("NCCL_EP_MAJOR"), defined("NCCL_EP_MINOR")) == (0, 2)


def test_the_stand_in_has_upstreams_signatures():
    assert wheels.signature_differences(token_switch, extension.source()) == []


def test_a_subclass_of_the_stand_in_needs_upstreams_methods():
    (base,) = (
        node
        for node in ast.parse(extension.source().read_text()).body
        if getattr(node, "name", "") == "TokenSwitch"
    )
    abstract = {
        node.name: [own.arg for own in node.args.args]
        for node in base.body
        if "abc.abstractmethod" in map(ast.unparse, getattr(node, "decorator_list", ()))
    }
    assert token_switch.TokenSwitch.__abstractmethods__ == set(abstract)
    for name, arguments in abstract.items():
        ours = getattr(token_switch.TokenSwitch, name)
        code = getattr(ours, "fget", ours).__code__
        assert list(code.co_varnames[: code.co_argcount]) == arguments


@pytest.mark.parametrize("variant", ["flat", "unpadded"])
def test_the_adapter_passes_on_the_real_switch(variant, tmp_path):
    cases = verify(
        "adapter", tmp_path, f"--case=nccl-ep/{variant}", "--ranks-per-node=2"
    )
    assert len(cases) > 20
    assert [own.get("failure") for own in cases if own.status != "passed"] == []


def test_the_adapter_checks_the_weights_gradient(tmp_path):
    cases = verify(
        "adapter_without_weight_gradients", tmp_path, "--case=nccl-ep/flat/uniform"
    )
    (failure,) = (own.failure for own in cases if "failure" in own)
    assert failure.operation == "nccl-ep.dispatch_backward"
    assert "grad_topk_weights" in json.dumps(failure)


@on_ranks
def test_the_adapter_makes_the_communicator_that_pytorch_looks_up(rank):
    adapter = extension.adapter()
    with pytest.raises(RuntimeError, match="communicator"):
        sys.modules[extension.NAME].TokenSwitchNCCL(dist.group.WORLD, 8, 4, 4, 16)
    adapter.open(tokenyard.Fields(num_experts=8, max_tokens=4, max_recv=4, hidden=8))
    adapter.close()


@LAYOUTS
@pytest.mark.parametrize(
    ("id_type", "row_type"),
    [
        (torch.int64, torch.bfloat16),
        (torch.int32, torch.float16),
        (torch.int64, torch.float32),
    ],
)
@on_ranks
def test_the_stand_in_has_the_real_switchs_outputs_and_gradients(
    rank, layout, id_type, row_type
):
    ids, weights = routing(2 * rank, 8, 3)
    ids[::3, 1] = -1
    inputs = layout, ids.to(id_type), torch.randn(2 * rank, 8).to(row_type), weights
    theirs = layer(extension.real_token_switch(needs_communicator=False), *inputs)
    assert rank == 0 or theirs[-1].any()
    for ours, wanted in zip(layer(token_switch, *inputs), theirs, strict=True):
        assert ours.shape == wanted.shape and same_bits(ours, wanted)


@LAYOUTS
@on_ranks
def test_a_record_of_the_real_switch_has_the_backward_pass_and_passes_check(
    rank, layout, tmp_path
):
    library = extension.real_token_switch(needs_communicator=False)
    ids, weights = routing(2 * rank, 8, 3)
    with adapters.TokenSwitch(library).record(tmp_path):
        layer(library, layout, ids.int(), torch.randn(2 * rank, 8).bfloat16(), weights)
    dist.barrier()
    found = tokenyard.check(*sorted(tmp_path.iterdir()))
    assert [call.operation.partition(".")[2] for call in found.calls] == [
        *("dispatch", "combine", "combine_backward", "dispatch_backward")
    ]
    assert found, str(found)
    assert all(len(call.files) == WORLD and call.compared > 0 for call in found.calls)


def broken_limits(operation, experts, top_k=1, hidden=4096, **params):
    inputs = {
        "topk_idx": torch.zeros(0, top_k, dtype=torch.int64),
        "tokens": torch.zeros(0, hidden, dtype=torch.bfloat16),
    }
    if operation == "dispatch":
        inputs["topk_weights"] = torch.zeros(0, top_k)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        reference.call(
            f"nccl-ep.{operation}",
            [inputs],
            **{"num_experts": experts, "max_tokens": 4, "layout": "expert_major"}
            | params,
        )
    return [str(own.message) for own in caught]


def test_low_latency_takes_a_slot_for_each_warp_but_the_one_for_control():
    most = min(
        defined("MAX_NUM_TOPK"),
        defined("kWarpSize") - defined("kLlDispatchControlWarps"),
    )
    assert broken_limits("ll_dispatch", 64, most) == []
    assert "top-k" in broken_limits("ll_dispatch", 64, most + 1)[0]


def test_low_latency_takes_any_hidden_size_that_its_warps_divide():
    step = defined("kWarpSize") * defined("kNumRecvUnrolls") * 8  # Of BF16, in an int4.
    assert broken_limits("ll_dispatch", 8, hidden=7 * step) == []
    assert "hidden" in broken_limits("ll_dispatch", 8, hidden=7 * step + step // 2)[0]


def test_expert_major_takes_as_many_experts_a_rank_as_its_permutation():
    most, sizes = (
        defined("kLocalPermuteMaxExpertsPerRank"),
        {"max_recv": 4, "ranks_per_node": 1},
    )
    assert broken_limits("dispatch", most, **sizes) == []
    assert "experts per rank" in broken_limits("dispatch", most + 4, **sizes)[0]
