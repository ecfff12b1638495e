"""The two-sided exchange: `prepare`, and then an `alltoallv` for each payload."""

from dataclasses import dataclass
from typing import Any

import torch

from tokenyard.compat._group import ALONE, require
from tokenyard.compat._settings import unspecified
from tokenyard.compat.flashinfer import kernels
from tokenyard.compat.flashinfer._communication import (
    BootstrapConfig,
    MoEEpCommParams,
    MoEEpCommunication,
    MoEEpDispatchResult,
    require_value,
)
from tokenyard.compat.flashinfer._workspace import workspace_of


@dataclass
class NVLinkTwoSidedConfig:
    backend_name: str = "nvlink_two_sided"
    comm_backend: Any = None


class NVLinkTwoSidedAlltoAll(MoEEpCommunication):
    """The private names that the adapter uses are upstream's."""

    backend_name = NVLinkTwoSidedConfig.backend_name

    def __init__(
        self,
        bootstrap: BootstrapConfig,
        params: MoEEpCommParams,
        config: NVLinkTwoSidedConfig | None = None,
    ) -> None:
        super().__init__(bootstrap, params)
        self.config = config or NVLinkTwoSidedConfig()
        require_value(
            params.num_experts % 4 == 0,
            f"num_experts, {params.num_experts}, must be divisible by 4",
        )
        self._workspace = workspace_of(
            self._group, kernels.comm_workspace_size_per_rank(self.ep_size)
        )
        self._prepare_workspace = workspace_of(
            self._group, kernels.prepare_workspace_size_per_rank(self.ep_size)
        )
        self._state: dict[str, Any] | None = None

    def dispatch(
        self,
        hidden_states: torch.Tensor,
        topk_ids: torch.Tensor,
        topk_weights: torch.Tensor | None = None,
        *,
        hidden_states_scale: torch.Tensor | None = None,
        runtime_max_tokens_per_rank: int | None = None,
        eplb_local_stats: torch.Tensor | None = None,
    ) -> MoEEpDispatchResult:
        most = self._begin_step(self._state is None, runtime_max_tokens_per_rank)
        experts, place = self.params.num_experts, (self.ep_rank, self.ep_size)
        ids, weights, sent, tokens, received, rows, slots, stats = kernels.prepare(
            topk_ids.int(),
            None if topk_weights is None else topk_weights.float(),
            eplb_local_stats,
            self._prepare_workspace,
            most,
            *place,
            experts,
            experts,
            self.params.top_k,
        )
        ids[ids == experts] = self.params.invalid_expert_id

        def moved(payload: torch.Tensor) -> torch.Tensor:
            require_value(payload.dim() == 2, "a payload must have 2 axes")
            room = unspecified(payload.dtype, len(ids), payload.shape[1])
            kernels.alltoallv(
                payload, sent, tokens, room, received, rows, self._workspace, *place
            )
            return room

        hidden = moved(hidden_states)
        scales = None if hidden_states_scale is None else moved(hidden_states_scale)
        self._state = {
            "send_cumsum": sent,
            "recv_cumsum": received,
            "recv_indices": rows,
            "backward_recv_indices": slots,
            "local_num_tokens": len(hidden_states),
        }
        return MoEEpDispatchResult(hidden, ids, weights, most, scales, stats)

    def combine(
        self, expert_output: torch.Tensor, *, output: torch.Tensor | None = None
    ) -> torch.Tensor:
        state, top_k = self._state, self.params.top_k
        require(state and not self._is_destroyed, "combine was called before dispatch")
        assert state is not None
        rows = expert_output.flatten(0, -2)
        slots = rows.new_zeros(state["local_num_tokens"] * top_k, rows.shape[1])
        # Tells `alltoallv` to time it as a combine.
        vars(slots)["_slots_per_token"] = top_k
        held = state["recv_cumsum"], state["recv_indices"]
        returned = state["send_cumsum"], state["backward_recv_indices"]
        kernels.alltoallv(
            rows, *held, slots, *returned, self._workspace, self.ep_rank, self.ep_size
        )
        self._state = None
        sums = _summed(slots, top_k)
        return sums if output is None else output.copy_(sums)


def _summed(slots: torch.Tensor, top_k: int) -> torch.Tensor:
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
    sums: torch.Tensor = ALONE.run(
        "flashinfer-mnnvl.combine",
        inputs,
        top_k=top_k,
        token_counts=[len(slots) // top_k],
    ).output
    return sums
