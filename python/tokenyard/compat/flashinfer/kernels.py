"""The kernels of the two-sided exchange.

With the workspace of an `NVLinkTwoSidedAlltoAll`, each rank is a process. With a plain tensor as the
workspace, all ranks are in this process, as on the streams of one GPU: a call's outputs are written
once the last rank has made it.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from tokenyard import _core
from tokenyard._result import Fields
from tokenyard.compat._cost import Exchange, pairs_in_row
from tokenyard.compat._group import require, require_tensor
from tokenyard.compat._settings import unspecified
from tokenyard.compat.flashinfer._workspace import Step, launch

_MODE = "flashinfer-mnnvl.alltoallv"
_PROTOCOL = "mnnvl-two-sided"


@dataclass
class _Budget:
    sms: int = _core.GPU_SMS
    is_in_use: bool = False


_budget = _Budget()


def set_max_usable_sm_count(max_sm_count: int) -> None:
    """The device is taken to be an H100."""
    require(
        not _budget.is_in_use, "the usable SM count can be set only before it is used"
    )
    if max_sm_count > _core.GPU_SMS:
        warnings.warn(
            f"the device has {_core.GPU_SMS} SMs, not {max_sm_count}", stacklevel=2
        )
    _budget.sms = min(max_sm_count, _core.GPU_SMS)


def comm_workspace_size_per_rank(ep_size: int) -> int:
    _budget.is_in_use = True
    least = 2 * -(-ep_size // 8)
    require(
        least <= _budget.sms,
        f"one channel for {ep_size} ranks needs {least} SMs, and {_budget.sms} are usable",
    )
    return _core.buffers(_MODE, ep_size, sms=_budget.sms)["comm"]


def prepare_workspace_size_per_rank(ep_size: int) -> int:
    return _core.buffers(_MODE, ep_size)["prepare"]


def _require_rank(ep_rank: int, ep_size: int) -> None:
    require(
        0 <= ep_rank < ep_size,
        f"ep_rank must be from 0 to {ep_size - 1}, not {ep_rank}",
    )


def _as_ids(cumsum: torch.Tensor) -> torch.Tensor:
    """Tokens that give each rank its count, for ranks of four experts."""
    counts = cumsum.diff(prepend=cumsum.new_zeros(1))
    goes = torch.arange(int(counts.max()))[:, None] < counts
    return torch.where(goes, 4 * torch.arange(len(counts)), -1)


def _charge_rows(
    rows: torch.Tensor, top_k: int | None
) -> Callable[[list[Fields]], None]:
    """With `top_k` they are on their way back."""

    def charge(ranks: list[Fields]) -> None:
        exchange = Exchange(
            _PROTOCOL, 4 * len(ranks), pairs_in_row(rows), top_k or 1, sms=_budget.sms
        )
        ids = [_as_ids(own.recv_cumsum if top_k else own.send_cumsum) for own in ranks]
        exchange.charge_all(
            "combine" if top_k else "alltoallv", "combine" if top_k else "dispatch", ids
        )

    return charge


def alltoallv(
    input: torch.Tensor,
    send_rank_cum_sum: torch.Tensor,
    send_indices: torch.Tensor,
    output: torch.Tensor,
    recv_rank_cum_sum: torch.Tensor,
    recv_indices: torch.Tensor,
    workspace: torch.Tensor,
    ep_rank: int,
    ep_size: int,
) -> None:
    _require_rank(ep_rank, ep_size)
    size = comm_workspace_size_per_rank(ep_size)
    for name, rows in (("input", input), ("output", output)):
        require_tensor(name, rows, input.dtype, None, input.shape[-1], contiguous=False)
        require(rows.stride(1) == 1, f"the values in a row of {name} must be adjacent")
    inputs = Fields(
        input=input,
        output=output,
        send_cumsum=send_rank_cum_sum,
        send_indices=send_indices,
        recv_cumsum=recv_rank_cum_sum,
        recv_indices=recv_indices,
    )
    charge = _charge_rows(input, getattr(output, "_slots_per_token", None))
    step = Step(
        "comm", inputs, {}, {"output": output}, ("send_cumsum", "recv_cumsum"), charge
    )
    launch(step, workspace, size, ep_rank, ep_size)


def prepare(
    expert_ids: torch.Tensor,
    scales: torch.Tensor | None,
    expert_statistics: torch.Tensor | None,
    workspace: torch.Tensor,
    max_token_count_per_rank: int,
    ep_rank: int,
    ep_size: int,
    expert_count: int,
    slot_count: int,
    top_k: int,
) -> tuple[Any, ...]:
    _require_rank(ep_rank, ep_size)
    room = max_token_count_per_rank * ep_size
    listed = max_token_count_per_rank * max(ep_size, top_k)
    integers = partial(unspecified, torch.int32)
    outputs = {
        "local_expert_ids": integers(room, top_k),
        "local_scales": None
        if scales is None
        else unspecified(torch.float32, room, top_k),
        "send_cumsum": integers(ep_size),
        "send_indices": integers(listed),
        "recv_cumsum": integers(ep_size),
        "recv_indices": integers(room),
        "backward_indices": integers(listed),
        "gathered_expert_statics": None
        if expert_statistics is None
        else integers(ep_size, expert_count),
    }
    params = {
        "max_token_count_per_rank": max_token_count_per_rank,
        "expert_count": expert_count,
        "slot_count": slot_count,
        "top_k": top_k,
    }

    def charge(ranks: list[Fields]) -> None:
        # C's division sends a small negative id to rank 0.
        local = slot_count // ep_size
        targets = [own.expert_ids.div(local, rounding_mode="trunc") for own in ranks]
        ids = [torch.where(own < ep_size, own * local, -1) for own in targets]
        Exchange(_PROTOCOL, slot_count, 8, sms=_budget.sms).charge_all(
            "prepare", "prepare", ids
        )

    inputs = Fields(
        expert_ids=expert_ids, scales=scales, expert_statics=expert_statistics
    )
    step = Step("prepare", inputs, params, outputs, ("expert_ids",), charge)
    launch(
        step,
        workspace,
        prepare_workspace_size_per_rank(ep_size),
        ep_rank,
        ep_size,
    )
    return tuple(outputs.values())
