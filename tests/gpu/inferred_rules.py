#!/usr/bin/env python3
"""Settles, with plain PyTorch on one device, the rules that docs/contracts marks as inferred.

Prints {"rules": [{"name", "holds", "detail"}]}. The exit status is 0 if all hold, 1 if one does not,
and 3 without the device. The rules are those of CUDA, so some do not hold on a CPU.
"""

import argparse
import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import torch

from tokenyard import reference

Way = Callable[..., torch.Tensor]


@dataclass(frozen=True)
class Trial:
    name: str
    inputs: Sequence[Any]
    expected: torch.Tensor
    """The reference's answer."""


@dataclass(frozen=True)
class Rule:
    name: str
    trials: Callable[[], Iterator[Trial]]
    upstream: Way
    """What the library asks of PyTorch."""
    rivals: Mapping[str, Way]
    """What PyTorch might do instead. The trials must tell each from the reference."""


def seeded() -> torch.Generator:
    return torch.Generator().manual_seed(1)


def sum_trials(slot_counts: Sequence[int]) -> Iterator[Trial]:
    """A pair of large values cancels in each column, and swallows the small ones that meet it."""
    random = seeded()
    shapes = (
        (1, 7168, torch.bfloat16),
        (33, 2880, torch.bfloat16),
        (300, 8, torch.float32),
    )
    for slots in slot_counts:
        for tokens, hidden, dtype in shapes:
            x = torch.randn(tokens, slots, hidden, generator=random)
            order = torch.rand(x.shape, generator=random).argsort(1)
            x[order == 0], x[order == 1] = 2.0**24, -(2.0**24)
            x = x.to(dtype)
            rows = torch.arange(tokens * slots, dtype=torch.int32)
            count = rows[-1:] + 1
            inputs = {
                "x": x.view(-1, hidden),
                "recv_cumsum": count,
                "recv_indices": rows,
                "send_cumsum": count,
                "backward_indices": rows,
            }
            (found,) = reference.call(
                "flashinfer-mnnvl.combine", [inputs], top_k=slots, token_counts=[tokens]
            )
            yield Trial(f"{dtype} {list(x.shape)}", [x], found["output"])


def in_accumulators(count: int, x: torch.Tensor) -> torch.Tensor:
    """Slot k goes to accumulator k mod `count`, and those are added from the left."""
    slots = x.float().unbind(1)
    sums = [reduce(torch.add, slots[k::count]) for k in range(min(count, len(slots)))]
    return reduce(torch.add, sums).to(x.dtype)


def in_pairs(x: torch.Tensor) -> torch.Tensor:
    sums = list(x.float().unbind(1))
    while len(sums) > 1:
        sums = [reduce(torch.add, sums[k : k + 2]) for k in range(0, len(sums), 2)]
    return sums[0].to(x.dtype)


OTHER_SUMS: dict[str, Way] = {
    "from the right": lambda x: in_accumulators(1, x.flip(1)),
    "in two accumulators": partial(in_accumulators, 2),
    "in pairs": in_pairs,
    "rounded at each step": lambda x: reduce(torch.add, x.unbind(1)),
}


def capacity_trials(policy: str) -> Iterator[Trial]:
    """Few distinct probabilities, so that each expert's last place is a tie. On CUDA, `topk` has
    another kernel for the longest."""
    random = seeded()
    experts, top_k, factor = 8, 2, 0.6
    for tokens, dtype in (
        (50, torch.float32),
        (1000, torch.bfloat16),
        (30000, torch.float32),
    ):
        routed = torch.rand(tokens, experts, generator=random).argsort(1) < top_k
        probs = (routed * torch.randint(1, 4, routed.shape, generator=random) / 8).to(
            dtype
        )
        (found,) = reference.call(
            "routing.capacity",
            [{"probs": probs, "map": routed}],
            top_k=top_k,
            capacity_factor=factor,
            drop_policy=policy,
            pad_to_capacity=True,
        )
        keys = probs if policy == "probs" else routed.int()
        capacity = math.ceil(tokens * top_k / experts * factor)
        yield Trial(f"{tokens} tokens", [keys, capacity], found["map"])


def marked(keys: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
    return torch.zeros_like(keys, dtype=torch.bool).scatter(0, tokens, True)


def top_tokens(keys: torch.Tensor, capacity: int) -> torch.Tensor:
    return marked(keys, torch.topk(keys, capacity, dim=0, sorted=False).indices)


def latest_tokens(keys: torch.Tensor, capacity: int) -> torch.Tensor:
    return marked(keys, keys.argsort(dim=0, stable=True)[-capacity:])


def scale_trials(division: str) -> Iterator[Trial]:
    x = torch.randn(64, 16, 32, generator=seeded())
    for kind, top in ("fp8", 448.0), ("fp4", 6.0):
        (found,) = reference.call(
            f"mega-moe.quantize_{kind}",
            [{"x": x.flatten(1)}],
            gran_k=32,
            use_ue8m0=False,
            division=division,
        )
        yield Trial(f"{kind} scales", [x.abs().amax(2), top], found["sf"])


def divided(largest: torch.Tensor, top: float) -> torch.Tensor:
    return largest / torch.full_like(largest, top)


def times_reciprocal(largest: torch.Tensor, top: float) -> torch.Tensor:
    return largest * torch.full_like(largest, 1 / top)


RULES = [
    Rule(
        "flashinfer-mnnvl: torch.sum adds up to 4 slots from the left",
        partial(sum_trials, (3, 4)),
        partial(torch.sum, dim=1),
        OTHER_SUMS,
    ),
    Rule(
        "flashinfer-mnnvl: torch.sum adds more slots in four accumulators",
        partial(sum_trials, (6, 8, 10, 16)),
        partial(torch.sum, dim=1),
        {"from the left": partial(in_accumulators, 1), **OTHER_SUMS},
    ),
    *(
        Rule(
            f"routing: capacity by {policy} keeps the earliest of tied tokens",
            partial(capacity_trials, policy),
            top_tokens,
            {"the latest": latest_tokens},
        )
        for policy in ("probs", "position")
    ),
    Rule(
        "mega-moe: a division by a scalar multiplies by its reciprocal",
        partial(scale_trials, "reciprocal"),
        torch.div,
        {"an exact division": divided},
    ),
    Rule(
        "mega-moe: a division by a tensor is exact",
        partial(scale_trials, "exact"),
        divided,
        {"the reciprocal": times_reciprocal},
    ),
]


def judge(rule: Rule, device: torch.device) -> dict[str, Any]:
    untold, fitting = set(rule.rivals), set(rule.rivals)
    compared, misses = 0, []
    for trial in rule.trials():
        there = [
            own.to(device) if torch.is_tensor(own) else own for own in trial.inputs
        ]
        got = rule.upstream(*there).cpu()
        compared += got.numel()
        if wrong := int((got != trial.expected).sum()):
            misses.append(f"{wrong} of {got.numel()} in {trial.name}")
        for name, rival in rule.rivals.items():
            theirs = rival(*trial.inputs)
            if not torch.equal(theirs, trial.expected):
                untold.discard(name)
            if not torch.equal(theirs, got):
                fitting.discard(name)
    if untold:
        detail = f"the inputs do not tell it from: {', '.join(sorted(untold))}"
    elif misses:
        fits = ", ".join(sorted(fitting)) or "no other rule that was tried"
        detail = (
            f"values differ from the reference's: {'; '.join(misses)}. They fit: {fits}"
        )
    else:
        detail = f"all {compared} values are the reference's, which rules out: {', '.join(rule.rivals)}"
    return {"name": rule.name, "holds": not untold and not misses, "detail": detail}


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    name = parser.parse_args(words).device
    try:
        device = torch.zeros(1, device=name).device
    except (AssertionError, RuntimeError, ImportError) as error:
        reason = str(error).partition("\n")[0]
        print(f"PyTorch has no device {name!r} here: {reason}", file=sys.stderr)
        return 3
    rules = [judge(rule, device) for rule in RULES]
    print(json.dumps({"rules": rules}, indent=2))
    return 0 if all(rule["holds"] for rule in rules) else 1


if __name__ == "__main__":
    sys.exit(main())
