import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Literal

import torch

from tokenyard import _core
from tokenyard._arrays import raw
from tokenyard._errors import InputError

Batch = torch.Tensor | Mapping[str, torch.Tensor]


def record_logits(
    model: torch.nn.Module,
    batches: Batch | Iterable[Batch],
    path: str | os.PathLike[str],
    *,
    score: Literal["softmax", "sigmoid"] | None = None,
) -> None:
    """Runs a Hugging Face MoE model, and writes its routers' logits and choices as a trace.

    A batch is a tensor of token ids, or what a tokenizer returns; its padding is left out. `score`
    is how the model turns logits into scores. By default that is a sigmoid where a router has a
    correction bias, and else a softmax. `path` must end in .safetensors.
    """
    if not os.fspath(path).lower().endswith(".safetensors") or not os.path.isdir(
        os.path.dirname(path) or "."
    ):
        raise InputError(
            f"{os.fspath(path)!r} must end in .safetensors, and be in a folder that exists"
        )
    if score not in (None, "softmax", "sigmoid"):
        raise InputError(f'score must be "softmax" or "sigmoid", not {score!r}')
    routers = _routers(model)
    seen: dict[str, torch.Tensor] = {}
    kept = defaultdict(list)
    modes = {module: module.training for module in model.modules()}
    hooks = [
        router.register_forward_hook(partial(_see, seen, layer))
        for layer, router in routers.items()
    ]
    try:
        model.eval()
        for batch in (
            [batches] if isinstance(batches, (torch.Tensor, Mapping)) else batches
        ):
            inputs = dict(batch) if isinstance(batch, Mapping) else {"input_ids": batch}
            seen.clear()
            with torch.no_grad():
                model(**inputs)
            mask = inputs.get("attention_mask")
            for name, values in seen.items():
                kept[name].append(
                    values if mask is None else values[mask.flatten().bool().cpu()]
                )
    finally:
        for hook in hooks:
            hook.remove()
        for module, mode in modes.items():
            module.training = mode
    tensors = {name: torch.cat(parts) for name, parts in kept.items()}
    if not any(len(own) for own in tensors.values()):
        raise InputError("no token reached a router")
    has_bias = any(
        hasattr(router, "e_score_correction_bias") for router in routers.values()
    )
    _core.write_logits(
        os.fspath(path),
        score or ("sigmoid" if has_bias else "softmax"),
        {name: raw(own) for name, own in tensors.items()},
    )


def _routers(model: torch.nn.Module) -> dict[int, torch.nn.Module]:
    """By the number of their layer: what is called gate or router, beside something called experts."""
    found: dict[int, torch.nn.Module] = {}
    for name, block in model.named_modules():
        router: Any = getattr(block, "gate", None) or getattr(block, "router", None)
        if not hasattr(block, "experts") or not isinstance(
            getattr(router, "weight", None), torch.Tensor
        ):
            continue
        numbers = re.findall(r"\.(\d+)\.", f".{name}.")
        layer = int(numbers[-1]) if numbers else len(found)
        if found.setdefault(layer, router) is not router:
            raise InputError(
                f"two routers are in layers numbered {layer}; pass one stack of the model"
            )
    if not found:
        raise InputError(
            f"this {type(model).__name__} has no block with experts and a linear gate or router"
        )
    return found


def _see(
    seen: dict[str, torch.Tensor],
    layer: int,
    router: Any,
    inputs: tuple[torch.Tensor, ...],
    output: Any,
) -> None:
    # Routers return all sorts of things, so the logits are made again from what they were given.
    bias = getattr(router, "bias", None)
    tokens = inputs[0].flatten(end_dim=-2).float()
    logits = torch.nn.functional.linear(
        tokens, router.weight.float(), None if bias is None else bias.float()
    )
    seen[f"logits.{layer}"] = logits.cpu()
    for own in output if isinstance(output, tuple) else ():
        if (
            isinstance(own, torch.Tensor)
            and own.dtype in (torch.int32, torch.int64)
            and own.dim() == 2
        ):
            seen[f"ids.{layer}"] = own.to("cpu", torch.int32)
