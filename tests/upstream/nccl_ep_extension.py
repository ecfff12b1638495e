"""PyTorch's real TokenSwitch on a CPU. Only its extension `torch._nccl_ep` is replaced.

The kernels are restated here in plain PyTorch, for one NVLink domain, and use none of tokenyard.
Like NCCL EP 0.2's, they leave spare rows alone.
"""

import importlib.util
import sys
from types import SimpleNamespace

import torch
import torch.distributed as dist
import wheels

NAME = "torch.distributed._token_switch"


def source():
    return wheels.unpacked("torch") / NAME.replace(".", "/") / "__init__.py"


def gathered(value):
    values = [None] * dist.get_world_size()
    dist.all_gather_object(values, value)
    return values


class Handle:
    def __init__(self, group, topk_idx, counts, layout):
        self.ids, self.is_flat = topk_idx.tolist(), layout == "flat"
        self.local = local = group.experts // dist.get_world_size()
        first = dist.get_rank() * local
        # A row is a sender, its token, and a slot for each of the row's local experts.
        rows = [
            (sender, token, dict(sorted(slots.items())))
            for sender, own in enumerate(gathered(self.ids))
            for token, ids in enumerate(own)
            if (
                slots := {
                    e - first: k for k, e in enumerate(ids) if 0 <= e - first < local
                }
            )
        ]
        by_expert = [
            [
                (sender, token, {e: slots[e]})
                for sender, token, slots in rows
                if e in slots
            ]
            for e in range(local)
        ]
        self.rows = rows if self.is_flat else [row for own in by_expert for row in own]
        assert len(self.rows) <= group.room
        if counts is not None:
            assert (counts.dtype, counts.shape) == (torch.int32, (local,))
            counts.copy_(torch.tensor([len(own) for own in by_expert]))

    def get_num_recv_tokens(self):
        return len(self.rows)


def move_rows(handle, tokens, out):
    everyones = gathered(tokens.detach().clone())
    for row, (sender, token, _) in enumerate(handle.rows):
        out.data[row] = everyones[sender][token]


def dispatch(handle, tokens, weights, out_tokens, out_weights, out_ids):
    assert (out_ids is not None) == handle.is_flat == (out_weights.dim() == 2)
    move_rows(handle, tokens, out_tokens)
    everyones = gathered(weights.detach().clone())
    for row, (sender, token, slots) in enumerate(handle.rows):
        own = everyones[sender][token, list(slots.values())]
        if handle.is_flat:
            out_weights.data[row], out_ids[row] = 0, -1
            out_weights.data[row, : len(slots)] = own
            out_ids[row, : len(slots)] = torch.tensor(list(slots))
        else:
            out_weights.data[row] = own[0]


def combine(handle, rows, out):
    sums = {}
    for row, (sender, token, _) in enumerate(handle.rows):
        sums[sender, token] = sums.get((sender, token), 0) + rows.detach()[row].float()
    total = torch.zeros(out.shape, dtype=torch.float32)
    for theirs in gathered({key: own.to(out.dtype) for key, own in sums.items()}):
        for (sender, token), own in theirs.items():
            if sender == dist.get_rank():
                total[token] += own
    out.data.copy_(total)


def combine_backward(handle, rows, weights, out_tokens, out_weights):
    combine(handle, rows, out_tokens)
    first = dist.get_rank() * handle.local
    own = {
        (sender, token, first + expert): float(weights[row].flatten()[place])
        for row, (sender, token, slots) in enumerate(handle.rows)
        for place, expert in enumerate(slots)
    }
    dense = {key: value for theirs in gathered(own) for key, value in theirs.items()}
    for token, ids in enumerate(handle.ids):
        for slot, expert in enumerate(ids):
            out_weights[token, slot] = dense.get((dist.get_rank(), token, expert), 0)


def real_token_switch(needs_communicator=True, **replaced):
    """`replaced` are functions of the extension. The group starts without a communicator."""
    collectives = dist.group.WORLD._get_sequence_number_for_group()

    def create_group(process_group, experts, _tokens, room, row_bytes):
        if (
            needs_communicator
            and process_group._get_sequence_number_for_group() == collectives
        ):
            raise RuntimeError("no collective has made the group's NCCL communicator")
        assert row_bytes % 16 == 0
        return SimpleNamespace(experts=experts, room=room)

    functions = {
        "_nccl_ep_dispatch": dispatch,
        "_nccl_ep_dispatch_backward": move_rows,
        "_nccl_ep_combine": combine,
        "_nccl_ep_combine_backward": combine_backward,
    }
    wheels.module(
        "torch._nccl_ep",
        Layout=SimpleNamespace(FLAT="flat", EXPERT_MAJOR="expert_major"),
        _NcclEpGroup=SimpleNamespace(create=create_group),
        _NcclEpHandle=SimpleNamespace(create=Handle),
        **functions | replaced,
    )
    spec = importlib.util.spec_from_file_location(NAME, source())
    module = sys.modules[NAME] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def adapter(**options):
    from tokenyard import adapters

    return adapters.TokenSwitch(real_token_switch(**options))


def adapter_without_weight_gradients():
    return adapter(
        needs_communicator=False,
        _nccl_ep_combine_backward=lambda handle, rows, _, out, __: combine(
            handle, rows, out
        ),
    )
