"""PyTorch's `torch.distributed._token_switch`, over NCCL EP 0.2."""

import os
import warnings
from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

import torch
import torch.distributed as dist

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._nodes import OnNodes
from tokenyard.adapters._recorder import Member, Seen, Tap

_ARGUMENTS = {
    "dispatch": {
        "tokens": "tokens",
        "topk_weights": "topk_weights",
        "recv_tokens": "out_tokens",
        "recv_topk_weights": "out_topk_weights",
        "recv_topk_idx": "out_topk_idx",
    },
    "combine": {"expert_tokens": "expert_tokens", "tokens": "out_tokens"},
    "dispatch_backward": {
        "grad_recv_tokens": "grad_recv_tokens",
        "grad_recv_topk_weights": "grad_recv_topk_weights",
        "grad_tokens": "out_token_grads",
        "grad_topk_weights": "out_topk_weight_grads",
    },
    "combine_backward": {
        "grad_tokens": "grad_tokens",
        "grad_expert_tokens": "out_expert_grads",
    },
}
"""For each operation's tensors, the arguments of the switch's private method of that name."""


class TokenSwitch(OnNodes):
    known_versions: Mapping[str, tuple[str, str]] = {"torch": ("2.16", "2.16")}
    _modules = ("torch.distributed._token_switch:TokenSwitchNCCL",)
    operations = tuple(f"nccl-ep.{way}" for way in _ARGUMENTS)
    omitted_outputs = ("expert_offsets",)

    def _is_on(self, mode: str) -> bool:
        """NCCL EP's variables choose how expert_major's rows are made. The stand-in has none."""
        value = os.environ.get(f"NCCL_EP_HT_EM_{mode}", "")
        return self.device != "cpu" and value.lower() in ("1", "on", "true")

    def refuse(self, params: Fields) -> str | None:
        if "max_recv" not in params:
            return "TokenSwitch has only the high-throughput mode"
        if params.get("alignment", 1) > 1:
            return "TokenSwitch does not pad an expert's rows"
        if self._is_on("NVLINK_DUP") or self._is_on("LOCAL_DUP"):
            return "the cases are for NCCL EP's default, without NCCL_EP_HT_EM_*_DUP"
        size = self._node_size(range(params.ranks))
        return None if params.ranks_per_node == size else f"its nodes have {size} ranks"

    def open(self, params: Fields) -> None:
        sizes = (
            params.num_experts,
            params.max_tokens,
            params.max_recv,
            2 * params.hidden,
        )
        # PyTorch only looks the group's NCCL communicator up. A collective on the device makes it.
        dist.all_reduce(torch.zeros(1, device=self.device))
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
                self._switch.create_routing(ids, counts, layout=call.params.layout),
                counts,
            )
        return self._routings[call.handle][0]

    def dispatch(self, call: Call) -> dict[str, torch.Tensor]:
        routing = self._routing(call)
        out = (
            call.outputs.recv_tokens,
            call.outputs.recv_topk_weights,
            call.outputs.get("recv_topk_idx"),
        )
        self._switch.dispatch(
            routing, call.inputs.tokens, call.inputs.topk_weights, out=out
        )
        call.outputs.recv_total.fill_(routing.handle.get_num_recv_tokens())
        return {"expert_counts": self._routings[call.handle][1]}

    def combine(self, call: Call) -> None:
        self._switch.combine(
            self._routing(call), call.inputs.expert_tokens, out=call.outputs.tokens
        )

    def dispatch_backward(self, call: Call) -> dict[str, Any]:
        tokens, weights = (
            torch.zeros_like(own, requires_grad=True)
            for own in (call.outputs.grad_tokens, call.outputs.grad_topk_weights)
        )
        received = self._switch.dispatch(
            self._routing(call), tokens, weights, call.params.max_recv
        )
        torch.autograd.backward(
            received[:2],
            (call.inputs.grad_recv_tokens, call.inputs.grad_recv_topk_weights),
        )
        return {"grad_tokens": tokens.grad, "grad_topk_weights": weights.grad}

    def combine_backward(self, call: Call) -> dict[str, Any]:
        rows = torch.zeros_like(call.outputs.grad_expert_tokens, requires_grad=True)
        self._switch.combine(self._routing(call), rows).backward(
            call.inputs.grad_tokens
        )
        return {"grad_expert_tokens": rows.grad}

    def _params(self, made: Fields, layout: str, member: Member) -> dict[str, Any]:
        most = made.max_dispatch_tokens_per_rank
        params = {
            "version": "0.2",
            "layout": layout,
            "num_experts": made.num_experts,
            "max_tokens": most,
            "max_recv": made.max_recv_tokens_per_rank or member.ranks * most,
            "ranks_per_node": self._node_size(member.processes),
        }
        if layout == "expert_major":
            params["nvlink_dup"] = self._is_on("NVLINK_DUP")
        return params

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        made: WeakKeyDictionary[Any, Fields] = WeakKeyDictionary()

        def create(given: Fields) -> None:
            made[given.pop("self")] = given

        def tap_of(way: str) -> Tap:
            def tap(given: Fields) -> Seen | None:
                if (own := made.get(given.self)) is None:
                    warnings.warn(
                        "a switch that was made before the recording began is not recorded",
                        stacklevel=2,
                    )
                    return None
                member = Member.of(own.process_group)
                params = self._params(own, given.routing.layout, member)

                def tensors(outputs: bool) -> dict[str, torch.Tensor]:
                    return {
                        name: given[argument][: params["max_recv"]]
                        for name, argument in _ARGUMENTS[way].items()
                        if argument.startswith("out_") == outputs
                        and given[argument] is not None
                    }

                return Seen(
                    f"nccl-ep.{way}",
                    member,
                    params,
                    lambda: {"topk_idx": given.routing.topk_idx, **tensors(False)},
                    lambda _: tensors(True),
                )

            return tap

        switch = self._library.TokenSwitchNCCL
        return [
            (switch, "__init__", create),
            *((switch, f"_{way}", tap_of(way)) for way in _ARGUMENTS),
        ]
