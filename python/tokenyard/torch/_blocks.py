"""The gates and weights of the MoE blocks of Hugging Face's transformers, from version 5 on."""

from collections.abc import Callable
from typing import Any

import torch

from tokenyard._errors import InputError
from tokenyard.reference import Gate


def _softmax(router: Any) -> Gate:
    return Gate(router.top_k, renormalize=getattr(router, "norm_topk_prob", True))


def _deepseek_v3(router: Any) -> Gate:
    return Gate(
        router.top_k,
        score="sigmoid",
        renormalize=router.norm_topk_prob,
        scale=router.routed_scaling_factor,
        bias=router.e_score_correction_bias,
        groups=router.num_group,
        top_groups=router.topk_group,
        group_keys=2,
    )


# Other blocks look the same and compute otherwise, so they are refused.
_GATES: dict[str, Callable[[Any], Gate]] = {
    "DeepseekV3MoE": _deepseek_v3,
    "MixtralSparseMoeBlock": _softmax,
    "OlmoeSparseMoeBlock": _softmax,
    "Qwen3MoeSparseMoeBlock": _softmax,
}


def read_block(block: Any) -> tuple[Gate, dict[str, torch.Tensor]]:
    """The weights are by the names of MoE's parameters."""
    name = type(block).__name__
    if name not in _GATES:
        raise InputError(f"a {name} is not known, out of: {', '.join(_GATES)}")
    experts = block.experts
    if not hasattr(experts, "gate_up_proj"):
        raise InputError(
            f"this {name} has a module for each expert; transformers 5 or later is needed"
        )
    probe = torch.linspace(-3, 3, 7)
    if not torch.allclose(experts.act_fn(probe), torch.nn.functional.silu(probe)):
        raise InputError(
            f"this {name} has the activation {experts.act_fn}, and only SiLU is computed"
        )
    weights = {
        "router": block.gate.weight.T,
        "up": experts.gate_up_proj.mT,
        "down": experts.down_proj.mT,
    }
    shared = getattr(block, "shared_experts", None)
    if shared is not None and shared.down_proj.weight.numel() > 0:
        weights["shared_up"] = torch.cat(
            [shared.gate_proj.weight, shared.up_proj.weight]
        ).T[None]
        weights["shared_down"] = shared.down_proj.weight.T[None]
    return _GATES[name](block.gate), weights
