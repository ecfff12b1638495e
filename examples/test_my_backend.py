"""Your own exchange under pytest: `pytest examples/test_my_backend.py`.

This one has the results of DeepEP's normal mode, by two all-to-alls of `torch.distributed`.
"""

import torch
import torch.distributed as dist

import tokenyard
from tokenyard.testing import suite


def all_to_all(
    rows: torch.Tensor, sent: list[int], received: list[int]
) -> torch.Tensor:
    data = rows.contiguous().view(torch.uint8)
    arrived = data.new_empty(sum(received), data.shape[1])
    dist.all_to_all_single(arrived, data, received, sent)
    return arrived.view(rows.dtype)


class MyBackend(tokenyard.Backend):
    operations = ("deepep.v1_dispatch", "deepep.v1_combine")
    omitted_outputs = (
        "recv_topk_idx",
        "recv_topk_weights",
        "num_recv_tokens_per_expert",
        "combined_topk_weights",
    )

    def refuse(self, params: tokenyard.Fields) -> str | None:
        return "it sums as on one node" if params.ranks > 8 else None

    def plan(self, call: tokenyard.Call) -> tuple[torch.Tensor, list[int], list[int]]:
        """The tokens to send, by receiver, and the rows to and from each rank."""
        ranks = dist.get_world_size()
        targets = call.inputs.topk_idx // (call.params.num_experts // ranks)
        goes = (targets == torch.arange(ranks)[:, None, None]).any(2)
        sent = goes.sum(1)
        received = torch.empty_like(sent)
        dist.all_to_all_single(received, sent)
        return goes.nonzero()[:, 1], sent.tolist(), received.tolist()

    def v1_dispatch(self, call: tokenyard.Call) -> dict[str, torch.Tensor]:
        tokens, sent, received = self.plan(call)
        return {
            f"recv_{name}": all_to_all(call.inputs[name][tokens], sent, received)
            for name in ("x", "sf")
            if name in call.inputs
        }

    def v1_combine(self, call: tokenyard.Call) -> dict[str, torch.Tensor]:
        tokens, sent, received = self.plan(call)
        rows = all_to_all(call.inputs.x, received, sent).float()
        total = torch.zeros(call.outputs.combined_x.shape)
        if "bias_0" in call.inputs:
            total = call.inputs.bias_0.float() + call.inputs.bias_1.float()
        for own, part in zip(
            torch.split(tokens, sent), torch.split(rows, sent), strict=True
        ):
            total[own] += part
        return {"combined_x": total.bfloat16()}


test_my_backend = suite(MyBackend, ranks=2, cases=["deepep/normal/"])
