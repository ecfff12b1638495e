"""The MoE block of a model of transformers, at any size."""

import copy
import functools
import importlib
import inspect
import os
import re
from contextlib import suppress
from typing import Any

import torch

from tokenyard._errors import InputError, Unavailable
from tokenyard.torch._blocks import first_of, read_block

# What configs call each size.
_KEYS = {
    "hidden": "hidden_size",
    "num_experts": "num_experts num_local_experts n_routed_experts moe_num_experts",
    "top_k": "num_experts_per_tok moe_k moe_topk moe_top_k",
    "intermediate": (
        "intermediate_size moe_intermediate_size expert_ffn_hidden_size ffn_hidden_size"
        " shared_expert_intermediate_size moe_shared_expert_intermediate_size"
        " shared_intermediate_size shared_experts_intermediate_size share_expert_dim"
    ),
}


@functools.cache
def _config(like: str) -> Any:
    try:
        from transformers import CONFIG_MAPPING, AutoConfig
    except ImportError:
        raise Unavailable(
            "`like` needs transformers: pip install transformers"
        ) from None
    if os.path.exists(like):
        whole = AutoConfig.from_pretrained(like)
    elif like in CONFIG_MAPPING:
        whole = AutoConfig.for_model(like)
    else:
        raise InputError(f"{like!r} is neither a file nor a model type of transformers")
    config = whole.get_text_config()
    if getattr(config, "n_shared_experts", 0) is None:
        config.n_shared_experts = 1
    return config


def _construct(kind: type, config: Any) -> Any:
    """Of the last layer, as the first ones are often special."""
    takes_layer = "layer_idx" in inspect.signature(kind).parameters
    last = {"layer_idx": config.num_hidden_layers - 1} if takes_layer else {}
    return kind(config, **last)


def _resized(config: Any, sizes: dict[str, int]) -> Any:
    config = copy.deepcopy(config)
    for own in (config, first_of(config, "ffn_config", config)):
        for name, size in sizes.items():
            for key in _KEYS[name].split():
                if hasattr(own, key):
                    setattr(own, key, size)
    return config


@functools.cache
def _template(like: str) -> Any:
    """Its block, without memory."""
    config = _config(like)
    sizes = {"intermediate": 16}
    if not first_of(config, _KEYS["top_k"]):
        sizes |= {"num_experts": 64, "top_k": 2}
    code = type(config).__module__.replace(".configuration_", ".modeling_")
    for name, kind in vars(importlib.import_module(code)).items():
        if isinstance(kind, type) and re.search(
            "(Mo[eE](Block|Layer)?|MLP|FFN)$", name
        ):
            with suppress(TypeError, AttributeError), torch.device("meta"):
                block = _construct(kind, _resized(config, sizes))
                if hasattr(block, "experts"):
                    return block
    raise InputError(f"{like} has no MoE block of its own")


def options_like(like: str) -> dict[str, Any]:
    """Those that do not depend on its sizes."""
    options = read_block(_template(like)).options
    top_k = options.pop("top_k")
    if options["score"] == "sparse-mixer" or options.get("weighs_inputs"):
        options["top_k"] = top_k
    if options.get("zero_experts"):
        options["zero_experts"] = 8
    return options


def block_like(like: str, params: Any, implementation: str = "eager") -> Any:
    """With those sizes, and weights that are not set."""
    config = _resized(_config(like), {name: params[name] for name in _KEYS})
    config._experts_implementation = implementation
    if "zero_experts" in params:
        config.zero_expert_num = params["zero_experts"]
    return _construct(type(_template(like)), config)
