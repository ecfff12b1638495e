"""MindSpeed-MM's `ep_dispatcher`, as of Ascend/MindSpeed-MM@57069cd5."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any
from unittest.mock import patch

import torch
import torch.distributed as dist
from torch.utils.weak import WeakIdKeyDictionary

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._recorder import Member, Seen, Tap

_SENT = "expert_input", "unpermute_indices", "post_dispatch_unpermute_indices"
_LAYER = "routing_weights", "hidden_states", "fc1_weight", "fc2_weight"


def _with_gradients(
    call: Call, result: str, names: tuple[str, ...], work: Callable[..., torch.Tensor]
) -> dict[str, Any]:
    """`work` takes those inputs."""
    leaves = [call.inputs[name].detach().requires_grad_() for name in names]
    value = work(*leaves)
    if f"grad_{result}" not in call.inputs:
        return {result: value}
    value.backward(call.inputs[f"grad_{result}"])  # type: ignore[no-untyped-call]
    return {
        result: value,
        **{f"grad_{name}": leaf.grad for name, leaf in zip(names, leaves, strict=True)},
    }


def _counts_by_name(counts: Any) -> dict[str, torch.Tensor]:
    names = "input_splits", "output_splits", "recv_counts", "tokens_per_expert"
    return {
        name: torch.as_tensor(own).long()
        for name, own in zip(names, counts, strict=True)
    }


@contextmanager
def _as_on_an_accelerator() -> Iterator[None]:
    """Upstream counts integers by `histc`, gathers into a matrix, and asks for the current device."""
    histc, gather = torch.histc, dist.all_gather_into_tensor
    with (
        patch.object(
            torch,
            "histc",
            lambda ids, **bins: histc(ids.double(), **bins).to(ids.dtype),
        ),
        patch.object(
            dist,
            "all_gather_into_tensor",
            lambda out, own, **group: gather(out.view(-1), own, **group),
        ),
        patch.object(torch.accelerator, "current_device_index", lambda: "cpu"),
    ):
        yield


class MindSpeed(Adapter):
    # Its releases all declare 0.1, so this does not tell them from the commit above.
    known_versions: Mapping[str, tuple[str, str]] = {"mindspeed-mm": ("0.1", "0.1")}
    _modules = ("mindspeed_mm.fsdp.distributed.expert_parallel.ep_dispatcher",)
    operations = tuple(
        f"mindspeed.{name}"
        for name in (
            "force_balance",
            "grouped_matmul",
            "swiglu",
            "preprocess",
            "dispatch",
            "combine",
            "forward",
            "backward",
        )
    )

    def __init__(
        self, library: Any = None, device: str | None = None, fused: bool = True
    ) -> None:
        """Without an NPU, the real library runs its unfused code on the CPU."""
        super().__init__(library, device)
        if device is None and library is None:
            self.device = "npu" if hasattr(torch, "npu") else "cpu"
        self._fused = fused

    def call(self, call: Call) -> Mapping[str, Any] | None:
        with _as_on_an_accelerator() if self.device == "cpu" else nullcontext():
            return super().call(call)

    def open(self, params: Fields) -> None:
        self._counts: dict[int, Any] = {}
        self._indices: dict[int, Any] = {}

    def force_balance(self, call: Call) -> dict[str, Any]:
        return {
            "selected_experts": self._library.force_ep_balance(
                call.params.num_experts, call.inputs.selected_experts
            )
        }

    def grouped_matmul(self, call: Call) -> dict[str, Any]:
        rest = call.inputs.group_list, self._fused
        return _with_gradients(
            call,
            "y",
            ("x", "weight"),
            lambda *own: self._library.grouped_matmul(*own, *rest),
        )

    def swiglu(self, call: Call) -> dict[str, Any]:
        limit = call.params.get("swiglu_limit", 0)
        return _with_gradients(
            call,
            "y",
            ("x",),
            lambda x: self._library.clamp_swiglu(x, -1, self._fused, limit),
        )

    def preprocess(self, call: Call) -> dict[str, Any]:
        experts = call.params.num_experts
        counts = self._library.dispatch_preprocess(
            call.inputs.selected_experts, experts, dist.group.WORLD
        )
        self._counts[call.handle] = (
            *counts[:2],
            experts,
            counts[2],
            dist.group.WORLD,
            self._fused,
        )
        return _counts_by_name(counts)

    def dispatch(self, call: Call) -> dict[str, Any]:
        sent = self._library.alltoall_dispatch(
            call.inputs.hidden_states,
            call.inputs.selected_experts,
            *self._counts[call.handle],
        )
        self._indices[call.handle] = sent[2], sent[1]
        return dict(zip(_SENT, sent, strict=True))

    def combine(self, call: Call) -> dict[str, Any]:
        rest = *self._indices[call.handle], *self._counts[call.handle]
        names = "expert_output", "routing_weights"
        return _with_gradients(
            call,
            "output",
            names,
            lambda *own: self._library.alltoall_combine(*own, *rest),
        )

    def forward(self, call: Call) -> dict[str, Any]:
        def layer(weights: torch.Tensor, *others: torch.Tensor) -> Any:
            routing = call.params.num_experts, weights, call.inputs.selected_experts
            return self._library.ep_forward(
                *routing,
                *others,
                dist.group.WORLD,
                self._fused,
                call.params.get("swiglu_limit", 0),
            )

        return _with_gradients(call, "output", _LAYER, layer)

    backward = forward

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        """Stage by stage, as the bound on a whole layer says little. MC2 has no stages."""
        ids_of: Any = WeakIdKeyDictionary()

        def seen(
            operation: str,
            given: Fields,
            inputs: dict[str, Any],
            outputs: Any,
            **more: Any,
        ) -> Seen:
            params = {"num_experts": given.num_global_experts}
            ids = inputs["selected_experts"]
            whole = {
                **inputs,
                "selected_experts": (
                    ids[:, None] if ids.dim() == 1 else ids.flatten(0, -2)
                ).long(),
            }
            return Seen(
                f"mindspeed.{operation}",
                Member.of(given.ep_group),
                params,
                lambda: whole,
                outputs,
                **more,
            )

        def preprocess(given: Fields) -> Seen:
            return seen(
                "preprocess",
                given,
                {"selected_experts": given.selected_experts},
                _counts_by_name,
            )

        def dispatch(given: Fields) -> Seen:
            inputs = {
                name: given[name] for name in ("hidden_states", "selected_experts")
            }

            def note(sent: Any) -> None:
                ids_of[sent[1]] = given.selected_experts

            return seen(
                "dispatch",
                given,
                inputs,
                lambda sent: dict(zip(_SENT, sent, strict=True)),
                note=note,
            )

        def combine(given: Fields) -> Seen | None:
            if (ids := ids_of.get(given.unpermute_indices)) is None:
                return None
            inputs = {
                "expert_output": given.hidden_states,
                "routing_weights": given.routing_weights,
                "selected_experts": ids,
            }
            return seen("combine", given, inputs, lambda output: {"output": output})

        taps: dict[str, Tap] = {
            "dispatch_preprocess": preprocess,
            "alltoall_dispatch": dispatch,
            "alltoall_combine": combine,
        }
        return [(self._library, name, tap) for name, tap in taps.items()]
