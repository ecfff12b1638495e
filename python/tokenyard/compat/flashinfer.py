"""Stands in for `flashinfer.comm.trtllm_alltoall` (flashinfer-ai/flashinfer@fb28d7242).

With a workspace from `MnnvlMoe`, each rank is a process. With a plain tensor as the workspace, all
ranks are in this process, as on the streams of one GPU: a call's outputs are written once the last
rank has made it.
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
from tokenyard.compat._group import ALONE, evaluate_all, require, require_tensor
from tokenyard.compat._mnnvl import (
    Mapping,
    MnnvlConfig,
    MnnvlMemory,
    Step,
    TorchDistBackend,
    afterwards,
    launch,
    require_dense,
)
from tokenyard.compat._settings import unspecified

__all__ = [
    "Mapping",
    "MnnvlConfig",
    "MnnvlMemory",
    "MnnvlMoe",
    "MoEAlltoallInfo",
    "TorchDistBackend",
    "get_moe_commworkspace_size_per_rank",
    "get_moe_prepare_workspace_size_per_rank",
    "moe_comm",
    "moe_comm_prepare_indices",
    "moe_local_gather",
    "moe_prepare",
    "set_moe_max_usable_sm_count",
]

_MODE = "flashinfer-mnnvl.alltoallv"
_PROTOCOL = "mnnvl-two-sided"


@dataclass
class _Budget:
    sms: int = _core.GPU_SMS
    is_in_use: bool = False


_budget = _Budget()


def set_moe_max_usable_sm_count(max_sm_count: int) -> None:
    """The device is taken to be an H100."""
    require(
        not _budget.is_in_use, "the usable SM count can be set only before it is used"
    )
    if max_sm_count > _core.GPU_SMS:
        warnings.warn(
            f"the device has {_core.GPU_SMS} SMs, not {max_sm_count}", stacklevel=2
        )
    _budget.sms = min(max_sm_count, _core.GPU_SMS)


def get_moe_commworkspace_size_per_rank(ep_size: int) -> int:
    _budget.is_in_use = True
    least = 2 * -(-ep_size // 8)
    require(
        least <= _budget.sms,
        f"one channel for {ep_size} ranks needs {least} SMs, and {_budget.sms} are usable",
    )
    return _core.buffers(_MODE, ep_size, sms=_budget.sms)["comm"]


def get_moe_prepare_workspace_size_per_rank(ep_size: int) -> int:
    return _core.buffers(_MODE, ep_size)["prepare"]


def _require_rank(ep_rank: int, ep_size: int) -> None:
    require(
        0 <= ep_rank < ep_size,
        f"ep_rank must be from 0 to {ep_size - 1}, not {ep_rank}",
    )


def moe_comm_prepare_indices(
    gathered_target_rank_ids: torch.Tensor,
    real_rank_token_count_cum_sum: torch.Tensor | None,
    max_token_count_per_rank: int,
    expert_count: int,
    top_k: int,
    ep_rank: int,
    ep_size: int,
) -> tuple[torch.Tensor, ...]:
    _require_rank(ep_rank, ep_size)
    inputs = {
        "gathered_target_rank_ids": gathered_target_rank_ids,
        "token_count_cumsum": real_rank_token_count_cum_sum,
    }
    require_dense(inputs)
    own = evaluate_all(
        "flashinfer-mnnvl.prepare_indices",
        [inputs] * ep_size,
        max_token_count_per_rank=max_token_count_per_rank,
        expert_count=expert_count,
        top_k=top_k,
    )[ep_rank]
    return (
        own.local_gather_indices,
        own.send_cumsum,
        own.send_indices,
        own.recv_cumsum,
        own.recv_indices,
        own.backward_indices,
    )


def moe_local_gather(
    recv_rank_cum_sum: torch.Tensor,
    local_gather_indices: torch.Tensor,
    gathered_expert_ids: torch.Tensor,
    gathered_scales: torch.Tensor,
    local_expert_ids: torch.Tensor,
    local_scales: torch.Tensor,
    max_token_count_per_rank: int,
    expert_count: int,
    top_k: int,
    ep_rank: int,
    ep_size: int,
) -> None:
    _require_rank(ep_rank, ep_size)
    room = max_token_count_per_rank * ep_size
    require_tensor("recv_rank_cum_sum", recv_rank_cum_sum, torch.int32, ep_size)
    require_tensor("local_gather_indices", local_gather_indices, torch.int32, None)
    require_tensor("local_expert_ids", local_expert_ids, torch.int32, room, top_k)
    require_tensor("local_scales", local_scales, torch.float32, room, top_k)
    # No other rank plays a part, so it is that of one rank with all the room.
    inputs = {
        "recv_cumsum": recv_rank_cum_sum[-1:],
        "local_gather_indices": torch.nn.functional.pad(
            local_gather_indices, (0, room - len(local_gather_indices)), value=-1
        ),
        "gathered_expert_ids": gathered_expert_ids,
        "gathered_scales": gathered_scales,
    }
    require_dense(inputs)
    own = ALONE.run(
        "flashinfer-mnnvl.local_gather",
        inputs,
        max_token_count_per_rank=room,
        expert_count=expert_count,
        top_k=top_k,
    )
    local_expert_ids.data.copy_(own.local_expert_ids)
    local_scales.data.copy_(own.local_scales)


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


def moe_comm(
    input: torch.Tensor,
    send_rank_cum_sum: torch.Tensor,
    send_indices: torch.Tensor,
    output: torch.Tensor,
    recv_rank_cum_sum: torch.Tensor,
    recv_indices: torch.Tensor,
    all_workspaces: torch.Tensor,
    ep_rank: int,
    ep_size: int,
) -> None:
    _require_rank(ep_rank, ep_size)
    size = get_moe_commworkspace_size_per_rank(ep_size)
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
    launch(step, all_workspaces, size, ep_rank, ep_size)


def moe_prepare(
    experts_ids: torch.Tensor,
    scales: torch.Tensor | None,
    experts_statics: torch.Tensor | None,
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
        if experts_statics is None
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
        expert_ids=experts_ids, scales=scales, expert_statics=experts_statics
    )
    step = Step("prepare", inputs, params, outputs, ("expert_ids",), charge)
    launch(
        step,
        workspace,
        get_moe_prepare_workspace_size_per_rank(ep_size),
        ep_rank,
        ep_size,
    )
    return tuple(outputs.values())


@dataclass
class MoEAlltoallInfo:
    local_gather_indices: torch.Tensor | None
    send_rank_count_cumsum: torch.Tensor
    send_rank_local_indices: torch.Tensor
    recv_rank_count_cumsum: torch.Tensor
    recv_rank_local_indices: torch.Tensor
    backward_recv_rank_local_indices: torch.Tensor
    local_token_allocation_count: int


def _info(arrays: tuple[Any, ...]) -> MoEAlltoallInfo:
    gather, send_totals, send, recv_totals, recv, backward = arrays
    return MoEAlltoallInfo(
        gather, send_totals, send, recv_totals, recv, backward, len(recv)
    )


def _workspace(
    name: str,
    mapping: Mapping,
    config: MnnvlConfig | None,
    size_of: Callable[[int], int],
) -> torch.Tensor:
    """Made once in a process, and kept in the two attributes of that name."""
    if getattr(MnnvlMoe, name) is None:
        if config:
            MnnvlMemory.set_comm_from_config(mapping, config)
        memory = MnnvlMemory(mapping, size_of(mapping.tp_size))
        setattr(MnnvlMoe, name, memory)
        setattr(
            MnnvlMoe, f"{name}_tensor", memory.as_torch_strided_tensor(torch.uint64)
        )
    else:
        assert mapping == MnnvlMoe.moe_mapping, "only one moe mapping supported now"
    tensor: torch.Tensor = getattr(MnnvlMoe, f"{name}_tensor")
    return tensor


class MnnvlMoe:
    moe_workspace: MnnvlMemory | None = None
    moe_prepare_workspace: MnnvlMemory | None = None
    moe_workspace_tensor: torch.Tensor | None = None
    moe_prepare_workspace_tensor: torch.Tensor | None = None
    moe_mapping: Mapping | None = None

    @staticmethod
    def get_moe_workspaces(
        mapping: Mapping, config: MnnvlConfig | None = None
    ) -> torch.Tensor:
        tensor = _workspace(
            "moe_workspace", mapping, config, get_moe_commworkspace_size_per_rank
        )
        MnnvlMoe.moe_mapping = mapping
        return tensor

    @staticmethod
    def get_moe_prepare_workspace(
        mapping: Mapping, config: MnnvlConfig | None = None
    ) -> torch.Tensor:
        return _workspace(
            "moe_prepare_workspace",
            mapping,
            config,
            get_moe_prepare_workspace_size_per_rank,
        )

    @staticmethod
    def compute_target_rank_id(
        token_selected_experts: torch.Tensor, expert_count: int, ep_size: int
    ) -> torch.Tensor:
        assert expert_count % ep_size == 0, (
            f"{expert_count} experts do not divide among {ep_size} ranks"
        )
        inputs = {"token_selected_experts": token_selected_experts.reshape(-1, 1)}
        found = ALONE.run(
            "flashinfer-mnnvl.target_rank",
            inputs,
            expert_count=expert_count,
            ep_size=ep_size,
        )
        targets: torch.Tensor = found.target_rank_ids
        return targets.view(token_selected_experts.shape)

    @staticmethod
    def mnnvl_moe_alltoallv_prepare_without_allgather(
        expert_ids: torch.Tensor,
        scales: torch.Tensor | None,
        expert_statics: torch.Tensor | None,
        workspace: torch.Tensor,
        max_token_count_per_rank: int,
        ep_rank: int,
        ep_size: int,
        expert_count: int,
        slot_count: int,
        top_k: int,
    ) -> tuple[MoEAlltoallInfo, torch.Tensor, Any, Any]:
        sizes = (
            max_token_count_per_rank,
            ep_rank,
            ep_size,
            expert_count,
            slot_count,
            top_k,
        )
        ids, own_scales, *arrays, statics = moe_prepare(
            expert_ids, scales, expert_statics, workspace, *sizes
        )
        return _info((None, *arrays)), ids, own_scales, statics

    @staticmethod
    def mnnvl_moe_alltoallv_prepare(
        gathered_target_rank_ids: torch.Tensor,
        real_rank_token_count_cumsum: torch.Tensor | None,
        gathered_expert_ids: torch.Tensor,
        gathered_scales: torch.Tensor,
        max_token_count_per_rank: int,
        expert_count: int,
        top_k: int,
        ep_rank: int,
        ep_size: int,
    ) -> tuple[MoEAlltoallInfo, torch.Tensor, torch.Tensor]:
        sizes = max_token_count_per_rank, expert_count, top_k, ep_rank, ep_size
        arrays = moe_comm_prepare_indices(
            gathered_target_rank_ids, real_rank_token_count_cumsum, *sizes
        )
        info = _info(arrays)
        ids = torch.empty(info.local_token_allocation_count, top_k, dtype=torch.int32)
        scales = torch.empty_like(ids, dtype=torch.float32)
        moe_local_gather(
            info.recv_rank_count_cumsum,
            arrays[0],
            gathered_expert_ids,
            gathered_scales,
            ids,
            scales,
            *sizes,
        )
        return info, ids, scales

    @staticmethod
    def mnnvl_moe_alltoallv(
        x: torch.Tensor,
        alltoall_info: MoEAlltoallInfo,
        workspace: torch.Tensor,
        ep_rank: int,
        ep_size: int,
    ) -> torch.Tensor:
        assert x.dim() == 2, f"x must have 2 axes, not {x.dim()}"
        info = alltoall_info
        rows = unspecified(x.dtype, info.local_token_allocation_count, x.shape[1])
        sent = info.send_rank_count_cumsum, info.send_rank_local_indices
        received = info.recv_rank_count_cumsum, info.recv_rank_local_indices
        moe_comm(x, *sent, rows, *received, workspace, ep_rank, ep_size)
        return rows

    @staticmethod
    def mnnvl_moe_alltoallv_combine(
        x: torch.Tensor,
        alltoall_info: MoEAlltoallInfo,
        workspace: torch.Tensor,
        ep_rank: int,
        ep_size: int,
        top_k: int,
        token_count: int,
    ) -> torch.Tensor:
        assert x.dim() == 2, f"x must have 2 axes, not {x.dim()}"
        info = alltoall_info
        slots = torch.zeros(token_count * top_k, x.shape[1], dtype=x.dtype)
        # Tells `moe_comm` to time it as a combine.
        vars(slots)["_slots_per_token"] = top_k
        held = info.recv_rank_count_cumsum, info.recv_rank_local_indices
        returned = info.send_rank_count_cumsum, info.backward_recv_rank_local_indices
        moe_comm(x, *held, slots, *returned, workspace, ep_rank, ep_size)
        tokens = unspecified(x.dtype, token_count, x.shape[1])
        afterwards(
            workspace, ep_rank, lambda: tokens.copy_(_summed(slots, token_count, top_k))
        )
        return tokens


def _summed(slots: torch.Tensor, token_count: int, top_k: int) -> Any:
    """By the combine of one rank that returns every slot to itself."""
    total = torch.tensor([len(slots)], dtype=torch.int32)
    each = torch.arange(len(slots), dtype=torch.int32)
    inputs = {
        "x": slots,
        "send_cumsum": total,
        "recv_cumsum": total,
        "recv_indices": each,
        "backward_indices": each,
    }
    return ALONE.run(
        "flashinfer-mnnvl.combine", inputs, top_k=top_k, token_counts=[token_count]
    ).output
