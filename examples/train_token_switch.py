"""Trains a small MoE through TokenSwitch, beside the same model in one process without it.

torchrun --standalone --nproc-per-node 4 examples/train_token_switch.py
"""

import os

import torch
import torch.distributed as dist

from tokenyard import compat
from tokenyard.compat.token_switch import TokenSwitchNCCL

TOKENS, HIDDEN, INNER, EXPERTS, TOP_K, STEPS = 64, 16, 32, 8, 2, 50


def gate(
    tokens: torch.Tensor, router: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Each token's experts, and a weight for every expert, which is 0 for the others."""
    scores = (tokens @ router).softmax(1)
    weights, ids = scores.topk(TOP_K)
    return ids, torch.zeros_like(scores).scatter(1, ids, weights)


def experts(
    rows: torch.Tensor, weights: torch.Tensor, up: torch.Tensor, down: torch.Tensor
) -> torch.Tensor:
    return torch.einsum("eth,te->th", (rows @ up).tanh() @ down, weights)


rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
mine = slice(rank * TOKENS, (rank + 1) * TOKENS)
local = slice(rank * EXPERTS // ranks, (rank + 1) * EXPERTS // ranks)

torch.manual_seed(0)
teacher = torch.randn(HIDDEN, HIDDEN) / 4
start = [
    torch.randn(shape) / 4
    for shape in ((HIDDEN, EXPERTS), (EXPERTS, HIDDEN, INNER), (EXPERTS, INNER, HIDDEN))
]
whole = [own.clone().requires_grad_() for own in start]
router, up, down = (
    own.clone().requires_grad_() for own in (start[0], start[1][local], start[2][local])
)
optimizer = torch.optim.Adam([*whole, router, up, down], lr=0.02)

# After the first optimizer, whose imports would keep the group alive and may then abort the exit.
dist.init_process_group("gloo")
assert dist.group.WORLD is not None
switch = TokenSwitchNCCL(
    dist.group.WORLD, EXPERTS, TOKENS, ranks * TOKENS, 2 * (HIDDEN + EXPERTS)
)


def through_the_switch(tokens: torch.Tensor) -> torch.Tensor:
    ids, weights = gate(tokens, router)
    routing = switch.create_routing(ids)
    # TokenSwitch gives `topk_weights` no gradient, so the weights travel inside the rows.
    sent = torch.cat([tokens, weights], 1).bfloat16()
    rows, _, received_ids = switch.dispatch(
        routing, sent, weights.gather(1, ids), ranks * TOKENS
    )
    rows = rows[: int((received_ids[:, 0] >= 0).sum())].float()
    results = experts(rows[:, :HIDDEN], rows[:, HIDDEN:][:, local], up, down)
    return switch.combine(routing, results.bfloat16()).float()


with compat.timed("h100-ib") as cost:
    for step in range(1, STEPS + 1):
        batch = torch.randn(ranks * TOKENS, HIDDEN)
        target = (batch @ teacher).tanh()
        alone = (
            (experts(batch, gate(batch, whole[0])[1], *whole[1:]) - target)
            .square()
            .mean()
        )
        share = (through_the_switch(batch[mine]) - target[mine]).square().mean() / ranks
        optimizer.zero_grad()
        torch.autograd.backward([alone, share])
        loss = share.detach()
        for summed in (router.grad, loss):
            dist.all_reduce(summed)
        optimizer.step()
        if rank == 0 and (step == 1 or step % 10 == 0):
            print(f"step {step:2}: loss {loss:.4f}, and in one process {alone:.4f}")
if rank == 0:
    print(f"\nOn {ranks} H100s the exchange would have taken:\n{cost}")
dist.destroy_process_group()
