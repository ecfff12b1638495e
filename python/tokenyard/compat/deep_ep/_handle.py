"""V2's handle, and a call's arguments in the contract's terms. `buffer` may be the real one."""

from dataclasses import dataclass
from typing import Any

import torch

from tokenyard._result import Fields

Sizes = tuple[int | None, int | None, int | None]
"""The experts, the most tokens of a rank, and the alignment."""


@dataclass(eq=False)
class EPHandle:
    """What is for the kernels alone is unspecified: column 1 of the metadata, and the last three."""

    do_expand: bool
    num_experts: int
    expert_alignment: int
    num_max_tokens_per_rank: int
    num_sms: int
    topk_idx: torch.Tensor
    num_recv_tokens: int
    num_expanded_tokens: int
    num_recv_tokens_per_expert_list: list[int]
    psum_num_recv_tokens_per_scaleup_rank: torch.Tensor
    psum_num_recv_tokens_per_expert: torch.Tensor
    num_unaligned_recv_tokens_per_expert: torch.Tensor
    recv_src_metadata: torch.Tensor
    dst_buffer_slot_idx: torch.Tensor
    token_metadata_at_forward: torch.Tensor | None
    channel_linked_list: torch.Tensor | None


def sizes_of(handle: EPHandle) -> Sizes:
    return handle.num_experts, handle.num_max_tokens_per_rank, handle.expert_alignment


def row_order(handle: EPHandle, is_expanded: bool) -> dict[str, torch.Tensor | None]:
    return {
        "recv_src": handle.recv_src_metadata[:, 0],
        "recv_slots": handle.recv_src_metadata[:, 2:] if is_expanded else None,
    }


def _common_params(buffer: Any, sizes: Sizes, expands: bool) -> Fields:
    return Fields(
        num_experts=sizes[0],
        max_tokens=buffer.num_max_tokens_per_rank if sizes[1] is None else sizes[1],
        ranks_per_node=buffer.num_nvlink_ranks,
        allow_hybrid_mode=bool(buffer.allow_hybrid_mode),
        do_expand=bool(expands),
    )


def dispatch_params(
    buffer: Any,
    handle: EPHandle | None,
    sizes: Sizes,
    syncs: bool | None,
    expands: bool,
    zeroes_padding: bool,
) -> Fields:
    sizes = sizes if handle is None else sizes_of(handle)
    params = _common_params(buffer, sizes, expands)
    params["expert_alignment"] = 1 if sizes[2] is None else sizes[2]
    params["do_zero_padding"] = bool(zeroes_padding)
    if handle is None:
        params["do_cpu_sync"] = syncs is None or bool(syncs)
        params["deterministic"] = bool(buffer.deterministic)
    else:
        params["do_cpu_sync"] = bool(handle.num_recv_tokens_per_expert_list)
    return params


def combine_params(buffer: Any, handle: EPHandle) -> Fields:
    params = _common_params(buffer, sizes_of(handle), handle.do_expand)
    params["allow_multiple_reduction"] = bool(buffer.allow_multiple_reduction)
    return params
