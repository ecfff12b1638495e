"""What DeepEP's calls return, by the contract's names."""

from typing import Any

import torch

from tokenyard.compat.deep_ep._handle import row_order
from tokenyard.compat.deep_ep._normal import as_sent
from tokenyard.compat.deep_ep._nvfp4 import untiled

FP8_FLAGS = "use_fp8", "round_scale", "use_ue8m0"


def named_rows(name: str, scales_name: str, value: Any) -> dict[str, Any]:
    rows, scales = value if isinstance(value, tuple) else (value, None)
    return {name: as_sent(rows, scales), scales_name: scales}


def as_counts(listed: list[int]) -> torch.Tensor:
    return torch.tensor(listed, dtype=torch.int32, device="cpu")


def dispatched(result: Any) -> dict[str, Any]:
    """A build may have ids of 32 bits."""
    return {
        **named_rows("recv_x", "recv_sf", result[0]),
        "recv_topk_idx": None if result[1] is None else result[1].long(),
        "recv_topk_weights": result[2],
    }


def dispatched_with_handle(result: Any) -> dict[str, Any]:
    handle = result[3]
    return {
        **dispatched(result),
        **row_order(handle, handle.do_expand),
        "num_recv_tokens_per_expert": as_counts(handle.num_recv_tokens_per_expert_list),
        "psum_expert": handle.psum_num_recv_tokens_per_expert,
        "psum_rank": handle.psum_num_recv_tokens_per_scaleup_rank,
    }


def dispatched_at_once(result: Any, is_nvfp4: bool = False) -> dict[str, Any]:
    """Given weights, the branch hybrid-ep returns two more tensors before the handle."""
    rows, counts, *beside, handle, _, _ = result
    return {
        **(
            dict(zip(("recv_x", "recv_sf"), untiled(*rows), strict=True))
            if is_nvfp4
            else named_rows("recv_x", "recv_sf", rows)
        ),
        **dict(zip(("recv_topk_weights", "recv_rank_info"), beside, strict=False)),
        "recv_count": counts,
        "src_info": handle[0],
        "layout_range": handle[1],
    }


def combined(result: Any) -> dict[str, Any]:
    return {"combined_x": result[0], "combined_topk_weights": result[1]}
