import json
import os
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch
from safetensors import safe_open

from tokenyard import InputError, _arrays, reference
from tokenyard.reference import Gate, Plan

IDS = [np.array([[0, 1], [3, 0]]), np.array([[2, -1], [1, 3], [-1, -1]])]
VECTORS = Path(__file__).parents[3] / "shared/vectors"


def randn(*shape):
    return torch.randn(*shape, dtype=torch.float64, requires_grad=True)


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def test_a_worked_exchange():
    tokens = [np.array([[1.0], [2]]), np.array([[10.0], [20], [30]])]
    plan = Plan(IDS, 4)
    rows = reference.dispatch(plan, tokens)
    assert [own.ravel().tolist() for own in rows] == [[1, 2, 1, 20], [10, 2, 20]]
    assert plan.counts.tolist() == [[2, 2], [1, 2]]
    assert plan.sources[1].tolist() == [[1, 0, 0], [0, 1, 0], [1, 1, 1]]
    weights = [np.array([[0.5, 1], [2, 3]]), np.array([[4.0, 9], [1, 1], [9, 9]])]
    sums = reference.combine(plan, rows, weights)
    assert [own.ravel().tolist() for own in sums] == [[1.5, 10], [40, 40, 0]]

    once = Plan(IDS, 4, row_per="rank")
    rows = reference.dispatch(once, tokens)
    assert [own.ravel().tolist() for own in rows] == [[1, 2, 20], [2, 10, 20]]
    assert [own.ravel().tolist() for own in reference.combine(once, rows)] == [
        [1, 4],
        [10, 40, 0],
    ]


@pytest.mark.parametrize(
    "name", ["bfloat16", "float16", "float8_e4m3fn", "float8_e5m2", "int32"]
)
def test_tensors_keep_their_type_and_bits_and_are_not_copied(name):
    ids = [np.zeros((256, 1), int)]
    size = getattr(torch, name).itemsize
    bits = (np.arange(256 * 4) * 37 % 256).astype(np.uint8).reshape(256, 4)
    for tokens in [bits.view(name), torch.from_numpy(bits).view(getattr(torch, name))]:
        assert _arrays.raw(tokens).address == bits.ctypes.data
        (rows,) = reference.dispatch(Plan(ids, 1), [tokens])
        assert (type(rows), rows.dtype, rows.shape) == (
            type(tokens),
            tokens.dtype,
            (256, 4 // size),
        )
        assert np.array_equal(
            rows.view(torch.uint8 if torch.is_tensor(rows) else np.uint8), bits
        )


def test_strides_and_byte_order_make_no_difference():
    logits = np.random.default_rng(0).normal(size=(6, 5)).astype(np.float32)
    wanted = np.argsort(-logits)[:, :2]
    for own in [
        logits.T.copy().T,
        logits.astype(">f4"),
        torch.tensor(logits.T.copy()).T,
        logits.tolist(),
    ]:
        assert np.array_equal(reference.gate(own, Gate(2))[0], wanted)


def test_bf16_is_summed_in_fp32_and_rounded_once():
    rows = [np.array([[256], [1], [1]], ml_dtypes.bfloat16)]
    assert reference.combine(Plan([np.array([[0, 1, 2]])], 3), rows)[0].tolist() == [
        [258]
    ]


@pytest.mark.parametrize(
    "gate", [Gate(2), Gate(2, score="sigmoid", renormalize=True, scale=2.5, groups=2)]
)
def test_gradients_of_gates_match_differences(gate):
    logits = randn(5, 8)
    ids, _ = reference.gate(logits, gate)
    assert torch.autograd.gradcheck(lambda x: reference.gate(x, gate)[1], [logits])
    assert torch.autograd.gradcheck(
        lambda x: reference.balance_loss(x, ids, gate), [logits]
    )


def test_gradients_of_the_exchange_match_differences():
    plan = Plan(IDS, 4)

    def whole(a, b, for_a, for_b, up, down):
        rows = reference.experts(plan, reference.dispatch(plan, [a, b]), up, down)
        return *reference.combine(plan, rows, [for_a, for_b]), *reference.combine(
            plan, rows
        )

    inputs = [
        randn(2, 3),
        randn(3, 3),
        randn(2, 2),
        randn(3, 2),
        randn(4, 3, 4),
        randn(4, 2, 3),
    ]
    assert torch.autograd.gradcheck(whole, inputs)


def test_the_layer_is_its_steps_together_even_with_an_empty_rank():
    tokens, router, up, down = (
        [randn(5, 3), randn(0, 3)],
        randn(3, 4),
        randn(4, 3, 4),
        randn(4, 2, 3),
    )
    gate = Gate(2, renormalize=True)
    ids, weights = zip(
        *(reference.gate(own @ router, gate) for own in tokens), strict=True
    )
    plan = Plan(ids, 4)
    rows = reference.experts(plan, reference.dispatch(plan, tokens), up, down)
    stepwise = reference.combine(plan, rows, weights)
    whole, its_ids = reference.layer(tokens, gate, router, up, down)
    torch.testing.assert_close((whole, its_ids), (stepwise, list(ids)))
    inputs = [tokens[0], router, up, down]
    torch.testing.assert_close(
        *(torch.autograd.grad(own[0].sum(), inputs) for own in [whole, stepwise])
    )


def test_a_token_with_no_expert_gets_zeros():
    gate = Gate(2, renormalize=True, choose=lambda scores: np.array([[-1], [2]]))
    logits = randn(2, 4)
    ids, weights = reference.gate(logits, gate)
    assert (ids.tolist(), weights.tolist()) == ([[-1, -1], [2, -1]], [[0, 0], [1, 0]])
    assert torch.autograd.grad(weights.sum(), logits)[0].abs().max() < 1e-12


def test_a_weight_changed_before_backward_is_noticed():
    plan, up = Plan(IDS, 4), randn(4, 3, 4)
    rows = reference.experts(plan, [randn(4, 3), randn(3, 3)], up, randn(4, 2, 3))
    with torch.no_grad():
        up += 1
    with pytest.raises(RuntimeError, match="inplace"):
        rows[0].sum().backward()


ROWS = [np.ones((4, 3)), np.ones((3, 3))]


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (
            lambda: Plan([np.array([[1, 1]])], 4),
            "rank 0: token 0 has expert 1 more than once",
        ),
        (lambda: Plan([np.array([[4]])], 4), "token 0 has the id 4"),
        (lambda: Plan([np.array([[1.0]])], 4), "ids must be integers"),
        (lambda: Plan(IDS, 5), "5 experts do not divide among 2 ranks"),
        (lambda: Plan(IDS, 2**40), "16384 experts at most"),
        (
            lambda: reference.gate(ROWS[0], Gate(1.5)),
            "top_k must be a whole number, not 1.5",
        ),
        (lambda: Plan([], 4), "1 to 4096 ranks"),
        (lambda: Plan(IDS[0], 4), "a list with an entry for each rank"),
        (
            lambda: reference.dispatch(Plan(IDS, 4), ROWS),
            "4 rows are given for 2 routed tokens",
        ),
        (lambda: reference.dispatch(Plan(IDS, 4), [1.0, 2.0]), "no rows"),
        (lambda: reference.combine(Plan(IDS, 4), ROWS[:1]), "the plan has 2 ranks"),
        (lambda: reference.combine(Plan(IDS, 4), ROWS[::-1]), "rank 0 receives 4 rows"),
        (
            lambda: reference.combine(Plan(IDS, 4), [x.astype(int) for x in ROWS]),
            "cannot be summed",
        ),
        (
            lambda: reference.combine(Plan(IDS, 4), ROWS, ROWS),
            "not of the shape of its ids",
        ),
        (
            lambda: reference.experts(
                Plan(IDS, 4), ROWS, np.ones((4, 3, 4)), np.ones((4, 3, 3))
            ),
            "experts must be",
        ),
        (
            lambda: reference.experts(
                Plan(IDS, 4), ROWS, np.ones((2, 3, 4)), np.ones((2, 2, 3))
            ),
            "plan has 4 experts",
        ),
        (
            lambda: reference.layer(
                ROWS, Gate(1), np.ones((3, 2)), np.ones((4, 3, 4)), np.ones((4, 2, 3))
            ),
            "does not score 4",
        ),
        (lambda: reference.layer([], Gate(1), 0, 0, 0), "1 to 4096 ranks"),
        (lambda: reference.gate(np.ones(3), Gate(1)), "logits must have 2 axes"),
        (lambda: reference.gate(np.ones((2, 0)), Gate(1)), "top-1 cannot be chosen"),
        (lambda: reference.gate(np.full((1, 2), np.nan), Gate(1)), "NaN"),
        (
            lambda: reference.gate(ROWS[0], Gate(1, score="softmix")),
            'did you mean "softmax"',
        ),
        (
            lambda: reference.gate(ROWS[0].astype(complex), Gate(1)),
            "complex128 are not taken",
        ),
        (
            lambda: reference.gate(torch.ones(2, 2, device="meta"), Gate(1)),
            "on the CPU",
        ),
        (
            lambda: reference.call("deepep.fp8_cats", [{}]),
            'did you mean "deepep.fp8_cast"',
        ),
    ],
)
def test_bad_tensors_are_refused_with_the_cause(work, cause):
    with pytest.raises(InputError, match=cause):
        work()


def test_a_librarys_operation_gives_pytorchs_bits():
    x = torch.randn(4, 256).bfloat16()
    (out,) = reference.call("deepep.fp8_cast", [{"x": x}])
    blocks = x.float().view(4, 2, 128)
    largest = blocks.abs().amax(-1, keepdim=True)
    codes = (
        (blocks * (torch.tensor(448.0) / largest)).to(torch.float8_e4m3fn).view(4, 256)
    )
    assert out["q"].dtype == codes.dtype
    assert torch.equal(out["q"].view(torch.uint8), codes.view(torch.uint8))


@pytest.mark.skipif(not VECTORS.is_dir(), reason="needs the shared folder")
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_call_gives_upstreams_outputs_on_many_ranks():
    compared = 0
    for path in VECTORS.rglob("*.safetensors"):
        with safe_open(os.fspath(path), "pt") as file:
            about = file.metadata()
            if about["op"] != "deepep.layout":
                continue
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        sides = [{"in": {}, "out": {}} for _ in range(int(about["ranks"]))]
        for full, tensor in tensors.items():
            side, rank, name = full.split(".")
            sides[int(rank)][side][name] = tensor
        outputs = reference.call(
            about["op"], [own["in"] for own in sides], **json.loads(about["params"])
        )
        for own, wanted in zip(outputs, sides, strict=True):
            for name, tensor in wanted["out"].items():
                assert own[name].tolist() == tensor.tolist()
                compared += 1
    assert compared > 0
