"""A `Layer` as a backend of the contract `layer`."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.distributed as dist
from torch.utils.checkpoint import checkpoint

from tokenyard._backend import Call
from tokenyard._own_backend import OwnBackend
from tokenyard._own_code import Layer
from tokenyard._result import Fields

_OF_EXPERTS = ("up", "down", "up_bias", "down_bias")
_BASE = 256
"""Every type of weights holds the whole numbers below it."""


def _local(tensor: Any) -> Any:
    """A DTensor's own part."""
    return tensor.to_local() if hasattr(tensor, "to_local") else tensor


def _parameters(module: Any) -> dict[str, torch.nn.Parameter]:
    return dict(module.named_parameters()) if hasattr(module, "parameters") else {}


class _Built:
    """A module, and the way from its parameters' gradients to those of the full weights."""

    def __init__(self, layer: Layer, weights: Fields, trains: bool) -> None:
        self._layer = layer
        self.weights = weights
        self._leaves = Fields(
            {
                name: torch.nn.Parameter(own.clone(), trains)
                if name != "score_bias"
                else own.clone()
                for name, own in weights.items()
            }
        )
        self.module = layer.build(Fields(self._leaves))
        if isinstance(self.module, torch.nn.Module):
            self.module.train(trains)
        self._sources: dict[str, torch.Tensor] | None = None

    def forward(self, x: torch.Tensor) -> Any:
        y = self.module(x)
        return y[0] if isinstance(y, tuple) else y

    def take_gradients(self) -> Iterator[tuple[str, torch.Tensor]]:
        """This rank's part of each."""
        sizes = [own.numel() for own in self.weights.values()]
        whole = torch.zeros(1 + sum(sizes), device=self.weights.up.device)
        parts = dict(zip(self.weights, torch.split(whole[1:], sizes), strict=True))
        for name, leaf in self._leaves.items():
            if leaf.grad is not None:
                parts[name] += leaf.grad.flatten()
                leaf.grad = None
        for name, own in _parameters(self.module).items():
            if own.grad is not None:
                gradient = _local(own.grad).flatten().float()
                whole.index_add_(0, self._source_of(name), gradient)
                own.grad = None
        for name, part in parts.items():
            yield name, part.view(self.weights[name].shape)

    def _source_of(self, name: str) -> torch.Tensor:
        """For each element, 1 + its place among those of all weights; or 0 if it is padding."""
        if self._sources is None:
            self._sources = self._trace()
        values = _local(_parameters(self.module)[name]).detach().flatten()
        weights = (own.flatten().to(values.dtype) for own in self.weights.values())
        every = torch.cat([values.new_zeros(1), *weights])
        places = self._sources[name].clamp(0, len(every) - 1)
        if not torch.equal(every[places], values):
            raise TypeError(
                f"the parameter {name} is no plain copy of the given weights, so its gradient"
                " cannot be compared; compute it in forward, or set differentiable = False"
            )
        return places

    def _trace(self) -> dict[str, torch.Tensor]:
        """Builds the module again from weights that spell out their places, digit by digit."""
        sizes = [own.numel() for own in self.weights.values()]
        places = torch.arange(1, 1 + sum(sizes), device=self.weights.up.device)
        sources: dict[str, torch.Tensor] = {}
        unit = 1
        while unit <= len(places):
            digits = torch.split(places // unit % _BASE, sizes)
            spelled = Fields(
                {
                    name: torch.nn.Parameter(part.view(own.shape).to(own.dtype))
                    for (name, own), part in zip(
                        self.weights.items(), digits, strict=True
                    )
                }
            )
            for name, own in _parameters(self._layer.build(spelled)).items():
                digit = _local(own).detach().flatten().long()
                sources[name] = digit * unit + sources.get(name, 0)
            unit *= _BASE
        return sources


class LayerBackend(OwnBackend[Layer]):
    def __init__(self, first: Layer, make: Callable[[], Layer]) -> None:
        super().__init__(first, make)
        like = {}
        if first.like is not None:
            from tokenyard.torch._templates import options_like

            like = options_like(first.like)
        self.stated_params = {**like, **first.options}
        self._built: _Built | None = None
        self._passes: dict[int, tuple[_Built, torch.Tensor, Any]] = {}

    def close(self) -> None:
        self._built = None
        self._passes.clear()

    def forward(self, call: Call) -> Any:
        weights = Fields(call.inputs)
        x, trains = weights.pop("x"), self.params.gradients
        built = self._built
        if built is None or not all(
            map(torch.equal, built.weights.values(), weights.values())
        ):
            self._built = built = None
            self._built = built = _Built(self.own, weights, trains)
        x.requires_grad_(trains)
        with torch.set_grad_enabled(trains):
            if self.params.recompute:
                y = checkpoint(built.forward, x, use_reentrant=False)
            else:
                y = built.forward(x)
        if trains:
            self.require_gradients(lambda: y.requires_grad)
            self._passes[call.handle] = built, x, y
        return {"y": y}

    def backward(self, call: Call) -> Any:
        built, x, y = self._passes.pop(call.handle)
        if y.requires_grad:
            y.backward(call.inputs.grad_y.clone())
        outputs = {"grad_x": torch.zeros_like(x) if x.grad is None else x.grad}
        for name, gradient in built.take_gradients():
            dist.reduce(gradient, 0)
            if self.own.reduces_gradients and name not in _OF_EXPERTS:
                gradient /= self.params.ranks
            if f"grad_{name}" in call.outputs:
                outputs[f"grad_{name}"] = gradient
        return outputs
