"""Trains a small MoE on 8 ranks in 4 nodes, with the gate of near_gate.py. Needs PyTorch.

python examples/train_moe.py
"""

import torch
from near_gate import near

from tokenyard.reference import Gate
from tokenyard.torch import MoE

torch.manual_seed(0)
layer = MoE(
    16, 32, 16, Gate(2, renormalize=True), ranks=8, ranks_per_node=2, choose=near
)
optimizer = torch.optim.Adam(layer.parameters(), lr=0.01)

# Four clusters of tokens, each with a linear map of its own to be learnt.
centres = torch.randn(4, 16)
maps = torch.randn(4, 16, 16) / 4

for step in range(201):
    cluster = torch.randint(4, (256,))
    tokens = centres[cluster] + 0.5 * torch.randn(256, 16)
    wanted = torch.einsum("th,thj->tj", tokens, maps[cluster])
    loss = (layer(tokens) - wanted).square().mean()
    optimizer.zero_grad()
    (loss + 0.01 * layer.balance_loss).backward()
    optimizer.step()
    if step % 50 == 0:
        print(
            f"step {step:3}: loss {loss.item():.3f}, balance {layer.balance_loss.item():.2f}"
        )
