"""Triton kernels under `verify`, with the results of NCCL EP's `flat` layout.

    tokenyard verify --backend examples/triton_backend.py:TritonBackend --case nccl-ep/flat/

Without a GPU, set TRITON_INTERPRET=1. The interpreter converts BF16 otherwise than a GPU does, so
the kernels take rows as int16, and widen and round them in integers.
"""

# mypy: disable-error-code="untyped-decorator"
import torch
import torch.distributed as dist
import triton
import triton.language as tl

import tokenyard

BLOCK = 1024


@triton.jit
def gather_rows(
    source: tl.tensor,
    index: tl.tensor,
    target: tl.tensor,
    hidden: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    inside = columns < hidden
    values = tl.load(source + tl.load(index + row) * hidden + columns, inside)
    tl.store(target + row * hidden + columns, values, inside)


@triton.jit
def widen(codes: tl.tensor) -> tl.tensor:
    return (codes.to(tl.int32) << 16).to(tl.float32, bitcast=True)


@triton.jit
def narrow(values: tl.tensor) -> tl.tensor:
    """To the nearest BF16, with ties to even."""
    bits = values.to(tl.int32, bitcast=True)
    nearest = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
    # A GPU's NaN is 0x7FFFFFFF, which would carry into the sign.
    is_nan = (bits & 0x7FFFFFFF) > 0x7F800000
    return tl.where(is_nan, 0x7FFF, nearest).to(tl.int16)


@triton.jit
def sum_rows(
    source: tl.tensor,
    index: tl.tensor,
    target: tl.tensor,
    hidden: tl.tensor,
    NODES: tl.constexpr,
    RANKS_PER_NODE: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """`index` is [tokens, nodes, ranks per node] in the order of the sum: a row, or -1."""
    token = tl.program_id(0).to(tl.int64)
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    inside = columns < hidden
    total = tl.zeros([BLOCK], tl.float32)
    for node in tl.static_range(NODES):
        # Term by term: `tl.sum` adds in an order of its own.
        part = tl.zeros([BLOCK], tl.float32)
        for rank in tl.static_range(RANKS_PER_NODE):
            row = tl.load(index + (token * NODES + node) * RANKS_PER_NODE + rank)
            if row >= 0:
                part += widen(tl.load(source + row * hidden + columns, inside))
        if node > 0:
            part = widen(narrow(part))  # It would cross the network as BF16.
        total += part
    tl.store(target + token * hidden + columns, narrow(total), inside)


def launch(
    kernel: triton.JITFunction,
    source: torch.Tensor,
    index: torch.Tensor,
    target: torch.Tensor,
    *sizes: int,
) -> None:
    """A program for each block of each row of `target`."""
    rows, hidden = target.shape
    kernel[rows, triton.cdiv(hidden, BLOCK)](
        source.view(torch.int16),
        index.contiguous().to(target.device),
        target.view(torch.int16),
        hidden,
        *sizes,
        BLOCK=BLOCK,
    )


def all_to_all(
    rows: torch.Tensor, sent: list[int], received: list[int]
) -> torch.Tensor:
    """Through the host and gloo, as NCCL refuses ranks that share a GPU."""
    data = rows.cpu().view(torch.uint8)
    arrived = data.new_empty(sum(received), data.shape[1])
    dist.all_to_all_single(arrived, data, received, sent)
    return arrived.view(rows.dtype).to(rows.device)


def plan(call: tokenyard.Call) -> tuple[torch.Tensor, list[int], list[int]]:
    """Whether each rank gets each token, and the rows to and from each rank."""
    ranks = dist.get_world_size()
    targets = call.inputs.topk_idx.cpu() // (call.params.num_experts // ranks)
    goes = (targets == torch.arange(ranks)[:, None, None]).any(2)
    sent = goes.sum(1)
    received = torch.empty_like(sent)
    dist.all_to_all_single(received, sent)
    return goes, sent.tolist(), received.tolist()


class TritonBackend(tokenyard.Backend):
    operations = ("nccl-ep.dispatch", "nccl-ep.combine")
    omitted_outputs = (
        "recv_topk_idx",
        "recv_topk_weights",
        "expert_counts",
        "recv_total",
    )

    def __init__(self) -> None:
        self.description = f"Triton {triton.__version__}"
        if triton.knobs.runtime.interpret:
            self.description += "'s interpreter"
        elif torch.cuda.is_available():
            self.device = "cuda"
        else:
            raise tokenyard.Unavailable("Triton needs a GPU, or TRITON_INTERPRET=1")

    def refuse(self, params: tokenyard.Fields) -> str | None:
        return None if params.get("layout") == "flat" else "it has only the flat layout"

    def dispatch(self, call: tokenyard.Call) -> None:
        goes, sent, received = plan(call)
        tokens = call.inputs.tokens
        rows = tokens.new_empty(sum(sent), tokens.shape[1])
        launch(gather_rows, tokens, goes.nonzero()[:, 1], rows)
        call.outputs.recv_tokens[: sum(received)] = all_to_all(rows, sent, received)

    def combine(self, call: tokenyard.Call) -> None:
        goes, sent, received = plan(call)
        rows = all_to_all(call.inputs.expert_tokens[: sum(received)], received, sent)
        index = torch.full(goes.shape, -1)
        index[goes] = torch.arange(len(rows))
        per_node = call.params.ranks_per_node
        nodes = dist.get_world_size() // per_node
        # The token's own node comes first, and then the others, downwards.
        order = (dist.get_rank() // per_node - torch.arange(nodes)) % nodes
        index = index.T.reshape(goes.shape[1], nodes, per_node)[:, order]
        launch(sum_rows, rows, index, call.outputs.tokens, nodes, per_node)
