"""The probes that a GPU runs, on the CPU."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from tokenyard import Fields

probes = Fields(runpy.run_path(Path(__file__).parents[1] / "gpu/inferred_rules.py"))
CPU = torch.device("cpu")


def earliest_tokens(keys, capacity):
    order = keys.argsort(dim=0, descending=True, stable=True)
    return probes.marked(keys, order[:capacity])


AS_DOCUMENTED = {
    "up to 4 slots": lambda x: probes.in_accumulators(1, x),
    "four accumulators": lambda x: probes.in_accumulators(4, x),
    "earliest": earliest_tokens,
    "by a scalar": lambda largest, top: largest * (1 / torch.tensor(top)),
    "by a tensor": lambda largest, top: (largest.double() / top).float(),
}


@pytest.mark.parametrize("rule", probes.RULES, ids=lambda rule: rule.name)
def test_a_probe_passes_the_documented_rule_and_names_another(rule):
    trials = list(rule.trials())
    rule = replace(rule, trials=lambda: trials)
    (ours,) = (way for words, way in AS_DOCUMENTED.items() if words in rule.name)
    assert probes.judge(replace(rule, upstream=ours), CPU)["holds"]
    for name, rival in rule.rivals.items():
        found = probes.judge(replace(rule, upstream=rival, rivals={name: rival}), CPU)
        assert not found["holds"] and found["detail"].endswith(f"They fit: {name}")
    blind = probes.judge(replace(rule, upstream=ours, rivals={"itself": ours}), CPU)
    assert not blind["holds"] and "do not tell it from: itself" in blind["detail"]


def test_a_cpu_divides_by_a_scalar_exactly_and_so_fails(capsys):
    assert probes.main(["--device", "cpu"]) == 1
    *_, by_scalar, by_tensor = json.loads(capsys.readouterr().out)["rules"]
    assert not by_scalar["holds"] and by_tensor["holds"]
    assert by_scalar["detail"].endswith("an exact division")


def test_a_missing_device_is_one_line_and_no_verdict(capsys):
    assert probes.main(["--device", "cuda:99"]) == 3
    printed = capsys.readouterr()
    assert printed.out == "" and printed.err.count("\n") == 1
