"""A dispatcher and a whole layer of no library, as `verify` takes them.

tokenyard verify --backend examples/my_moe.py:MyDispatcher
tokenyard verify --backend examples/my_moe.py:MyLayer
"""

from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

import tokenyard


class AllToAll(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, sent: list[int], received: list[int]) -> Tensor:
        ctx.back = received, sent
        arrived = rows.new_empty(sum(received), *rows.shape[1:])
        dist.all_to_all_single(arrived, rows.contiguous(), received, sent)
        return arrived

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return all_to_all(gradient, *ctx.back), None, None


all_to_all: Any = AllToAll.apply


class MyDispatcher(tokenyard.Dispatcher):
    def dispatch(self, x: Tensor, ids: Tensor, weights: Tensor) -> Any:
        token, slot = (ids >= 0).nonzero().T
        targets, order = self.expert_rank[ids[token, slot]].sort(stable=True)
        token, slot = token[order], slot[order]
        ones = [1] * self.group.size()
        counts = targets.bincount(minlength=len(ones))
        sent, received = counts.tolist(), all_to_all(counts, ones, ones).tolist()
        rows = all_to_all(x[token], sent, received)
        experts = all_to_all(ids[token, slot], sent, received)
        return rows, experts, (x.shape, token, weights[token, slot], sent, received)

    def combine(self, rows: Tensor, handle: Any) -> Tensor:
        shape, token, weights, sent, received = handle
        terms: Tensor = all_to_all(rows, received, sent) * weights[:, None]
        return terms.new_zeros(shape).index_add(0, token, terms).to(rows.dtype)


class MyMoE(torch.nn.Module):
    def __init__(self, router: Tensor, up: Tensor, down: Tensor, top_k: int) -> None:
        """It keeps this rank's block of the experts."""
        super().__init__()
        self.top_k = top_k
        self.exchange: MyDispatcher = MyDispatcher()
        mine = self.exchange.expert_rank == dist.get_rank()
        self.first = int(mine.nonzero()[0])
        self.router = torch.nn.Parameter(router.T.clone())
        self.up = torch.nn.Parameter(up[mine])
        self.down = torch.nn.Parameter(down[mine])

    def route(self, x: Tensor) -> tuple[Tensor, Tensor]:
        logits, ids = (x @ self.router.T).topk(self.top_k)
        return ids, logits.float().softmax(1)

    def expert(self, rows: Tensor, local: int) -> Tensor:
        gate, up = (rows @ self.up[local]).chunk(2, 1)
        return (torch.nn.functional.silu(gate) * up) @ self.down[local]

    def forward(self, x: Tensor) -> Tensor:
        rows, experts, handle = self.exchange.dispatch(x, *self.route(x))
        results = torch.empty_like(rows)
        for local in range(len(self.up)):
            own = experts == self.first + local
            results[own] = self.expert(rows[own], local)
        y: Tensor = self.exchange.combine(results, handle)
        return y


class MyLayer(tokenyard.Layer):
    def build(self, weights: tokenyard.Fields) -> torch.nn.Module:
        return MyMoE(weights.router, weights.up, weights.down, self.params.top_k)
