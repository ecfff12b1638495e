"""A gate that knows the topology, beside top-k and group-limited routing.

python examples/near_gate.py [PAGE.html]
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import tokenyard


def near(scores: NDArray[np.float32], context: tokenyard.Context) -> NDArray[np.intp]:
    """Keeps a token to its own node, and to the two others whose experts it wants most."""
    on_node = (
        context.expert_node == np.arange(context.nodes)[:, None]
    )  # [nodes, experts]
    appeal = scores @ on_node.T  # [tokens, nodes]
    appeal[:, context.node] = np.inf
    kept = np.argsort(-appeal, axis=1)[:, :3]
    keys = np.where(on_node[kept].any(axis=1), scores, -1)
    return np.argsort(-keys, axis=1)[:, : context.top_k]


if __name__ == "__main__":
    result = tokenyard.route("routing-study", gates=["group-limited", near], steps=20)
    print(result)
    if len(sys.argv) > 1:
        Path(sys.argv[1]).write_text(result.html(), encoding="utf-8")
