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
    """Each token's weights, and their experts."""
    return (tokens @ router).softmax(1).topk(TOP_K)


def expert(rows: torch.Tensor, up: torch.Tensor, down: torch.Tensor) -> torch.Tensor:
    return (rows @ up).tanh() @ down


def in_one_process(
    tokens: torch.Tensor, router: torch.Tensor, up: torch.Tensor, down: torch.Tensor
) -> torch.Tensor:
    weights, ids = gate(tokens, router)
    chosen = expert(tokens, up, down)[ids, torch.arange(len(tokens))[:, None]]
    return (weights[:, :, None] * chosen).sum(1)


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
room = ranks * TOKENS * TOP_K
switch = TokenSwitchNCCL(dist.group.WORLD, EXPERTS, TOKENS, room, 4 * HIDDEN)


def through_the_switch(tokens: torch.Tensor) -> torch.Tensor:
    weights, ids = gate(tokens, router)
    counts = torch.zeros(len(up), dtype=torch.int32)
    routing = switch.create_routing(ids, counts, layout="expert_major")
    rows, row_weights, _ = switch.dispatch(routing, tokens, weights, room)
    assert row_weights is not None
    # The spare rows may hold anything. The router learns through the weights of the others.
    used = int(counts.sum())
    lists = torch.split(rows[:used], counts.tolist())
    results = torch.cat(list(map(expert, lists, up, down)))
    return switch.combine(routing, results * row_weights[:used, None])


with compat.timed("h100-ib") as cost:
    for step in range(1, STEPS + 1):
        batch = torch.randn(ranks * TOKENS, HIDDEN)
        target = (batch @ teacher).tanh()
        alone = (in_one_process(batch, *whole) - target).square().mean()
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
    moved, apart = ((router - other).norm() for other in (start[0], whole[0]))
    print(f"The router has moved by {moved:.4f}, and is {apart:.4f} from that one.")
    print(f"\nOn {ranks} H100s the exchange would have taken:\n{cost}")
dist.destroy_process_group()
