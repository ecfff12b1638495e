"""`torch.distributed._token_switch`, as of pytorch/pytorch@c7b8dcd0."""

import os
import warnings
from typing import Any
from weakref import WeakKeyDictionary

import torch
import torch.distributed as dist

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._recorder import Member, Seen, Tap
from tokenyard.compat import settings


class TokenSwitch(Adapter):
    _modules = ("torch.distributed._token_switch",)
    operations = (
        "nccl-ep.dispatch",
        "nccl-ep.combine",
        "nccl-ep.dispatch_backward",
        "nccl-ep.combine_backward",
    )
    omitted_outputs = ("recv_total", "grad_topk_weights")

    def __init__(
        self,
        library: Any = None,
        device: str | None = None,
        ranks_per_node: int | None = None,
    ) -> None:
        """`ranks_per_node` is the NVLink domain, if that is not the processes of one machine."""
        super().__init__(library, device)
        self._domain = ranks_per_node

    def _node_size(self, ranks: int) -> int:
        usual = (
            settings.ranks_per_node
            if self.device == "cpu"
            else os.environ.get("LOCAL_WORLD_SIZE")
        )
        return min(int(self._domain or usual or ranks), ranks)

    def refuse(self, params: Fields) -> str | None:
        if params.variant != "nccl-ep/flat":
            return "TokenSwitch has only the flat layout"
        size = self._node_size(params.ranks)
        return None if params.ranks_per_node == size else f"its nodes have {size} ranks"

    def open(self, params: Fields) -> None:
        sizes = (
            params.num_experts,
            params.max_tokens,
            params.max_recv,
            2 * params.hidden,
        )
        self._switch = self._library.TokenSwitchNCCL(dist.group.WORLD, *sizes)
        self._routings: dict[int, tuple[Any, torch.Tensor]] = {}

    def close(self) -> None:
        del self._routings, self._switch

    def _routing(self, call: Call) -> Any:
        if call.handle not in self._routings:
            ids = call.inputs.topk_idx
            counts = ids.new_zeros(
                call.params.num_experts // dist.get_world_size(), dtype=torch.int32
            )
            self._routings[call.handle] = (
                self._switch.create_routing(ids, counts),
                counts,
            )
        return self._routings[call.handle][0]

    def dispatch(self, call: Call) -> dict[str, torch.Tensor]:
        out = (
            call.outputs.recv_tokens,
            call.outputs.recv_topk_weights,
            call.outputs.recv_topk_idx,
        )
        self._switch.dispatch(
            self._routing(call), call.inputs.tokens, call.inputs.topk_weights, out=out
        )
        return {"expert_counts": self._routings[call.handle][1]}

    def combine(self, call: Call) -> None:
        self._switch.combine(
            self._routing(call), call.inputs.expert_tokens, out=call.outputs.tokens
        )

    def dispatch_backward(self, call: Call) -> dict[str, Any]:
        tokens = torch.zeros_like(call.outputs.grad_tokens, requires_grad=True)
        weights = torch.zeros_like(call.inputs.topk_idx, dtype=torch.float32)
        rows, _, _ = self._switch.dispatch(
            self._routing(call), tokens, weights, call.params.max_recv
        )
        rows.backward(call.inputs.grad_recv_tokens)
        return {"grad_tokens": tokens.grad}

    def combine_backward(self, call: Call) -> dict[str, Any]:
        rows = torch.zeros_like(call.outputs.grad_expert_tokens, requires_grad=True)
        self._switch.combine(self._routing(call), rows).backward(
            call.inputs.grad_tokens
        )
        return {"grad_expert_tokens": rows.grad}

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        """Gradients pass through the same two methods."""
        made: WeakKeyDictionary[Any, Fields] = WeakKeyDictionary()

        def create(given: Fields) -> None:
            made[given.pop("self")] = given

        def seen(
            way: str, given: Fields, inputs: dict[str, Any], outputs: Any
        ) -> Seen | None:
            if (own := made.get(given.self)) is None:
                warnings.warn(
                    "a switch that was made before the recording began is not recorded",
                    stacklevel=2,
                )
                return None
            member = Member.of(own.process_group)
            params = {
                "num_experts": own.num_experts,
                "max_tokens": own.max_dispatch_tokens_per_rank,
                "max_recv": own.max_recv_tokens_per_rank,
                "ranks_per_node": self._node_size(member.ranks),
                "layout": "flat",
            }
            cut = {
                name: tensor[: own.max_recv_tokens_per_rank]
                for name, tensor in outputs.items()
            }
            return Seen(
                f"nccl-ep.{way}",
                member,
                params,
                lambda: {"topk_idx": given.routing.topk_idx, **inputs},
                lambda _: cut,
            )

        def dispatch(given: Fields) -> Seen | None:
            outputs = {
                "recv_tokens": given.out_tokens,
                "recv_topk_weights": given.out_topk_weights,
                "recv_topk_idx": given.out_topk_idx,
            }
            return seen(
                "dispatch",
                given,
                {"tokens": given.tokens, "topk_weights": given.topk_weights},
                outputs,
            )

        def combine(given: Fields) -> Seen | None:
            outputs = {"tokens": given.out_tokens[: len(given.routing.topk_idx)]}
            return seen(
                "combine", given, {"expert_tokens": given.expert_tokens}, outputs
            )

        switch = self._library.TokenSwitchNCCL
        return [
            (switch, "__init__", create),
            (switch, "_dispatch", dispatch),
            (switch, "_combine", combine),
        ]
