"""The one-sided exchange. "auto" takes the fence protocol, as on an H100."""

import weakref
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from types import SimpleNamespace
from typing import Any, ClassVar

import torch

from tokenyard._result import Fields
from tokenyard.compat._cost import Exchange
from tokenyard.compat._group import evaluate, require, require_tensor, round_up
from tokenyard.compat._settings import poison, settings, unspecified
from tokenyard.compat.flashinfer._communication import (
    BootstrapConfig,
    MoEEpCommParams,
    MoEEpCommunication,
    MoEEpDispatchResult,
    quantized_bytes,
    require_value,
)

# By the formats that the sentinel protocol carries, what must divide the hidden size.
_SENTINEL_UNITS = {"BF16": 8, "DeepSeekFp8": 512, "MXFP8": 256, "NVFP4": 256}


@dataclass
class NVLinkOneSidedConfig:
    backend_name: str = "nvlink_one_sided"
    extra_payload_bytes_per_token: int = 0
    eplb_stats_num_experts: int = 0
    enable_rank_mask: bool = False
    use_low_precision_combine: bool = False
    comm_backend: Any = None
    _: KW_ONLY
    timeout_sec: int = 300
    enable_pdl: bool | None = None
    sync_protocol: str = "auto"

    def __post_init__(self) -> None:
        require_value(
            self.sync_protocol in ("auto", "fence", "sentinel"),
            f"sync_protocol must be auto, fence or sentinel, not {self.sync_protocol!r}",
        )


def _row_bytes(rows: torch.Tensor | None) -> int:
    return 0 if rows is None else rows.shape[-1] * rows.element_size()


def _require_payload(
    name: str, tensor: torch.Tensor, dtype: torch.dtype | None, *shape: int | None
) -> None:
    require_tensor(name, tensor, dtype, *shape)
    require(tensor.data_ptr() % 16 == 0, f"{name} must be aligned to 16 bytes")


class NVLinkOneSidedAlltoAll(MoEEpCommunication):
    """The private names that the adapter uses are upstream's."""

    backend_name = NVLinkOneSidedConfig.backend_name
    combine_reads_only_local_expert_rows = True
    _index = SimpleNamespace(
        TOPK_TARGET_RANKS_OFFSET_INDEX=0, TOPK_TARGET_INDICES_OFFSET_INDEX=1
    )
    # Instances of one layout share a workspace. By layout, the one that awaits its combine.
    _owners: ClassVar[weakref.WeakValueDictionary[Any, "NVLinkOneSidedAlltoAll"]] = (
        weakref.WeakValueDictionary()
    )

    def __init__(
        self,
        bootstrap: BootstrapConfig,
        params: MoEEpCommParams,
        config: NVLinkOneSidedConfig | None = None,
    ) -> None:
        super().__init__(bootstrap, params)
        self.config = config = config or NVLinkOneSidedConfig()
        self._require_limits()
        most, rows = (
            params.max_tokens_per_rank,
            self.ep_size * params.max_tokens_per_rank,
        )
        sent = params.dispatch_bytes_per_token + config.extra_payload_bytes_per_token
        returned = params.hidden_size * max(params.token_dtype.itemsize, 2)
        self._dispatch_room = round_up(rows * (sent + 8 * params.top_k) + 4 * 256, 256)
        self._combine_room = round_up(rows * returned, 256)
        self._format = getattr(params.dispatch_format, "name", "BF16")
        self._sentinel_max_tokens = self._sentinel_capacity()
        self._layout = (
            (self.ep_rank, self.ep_size, most, params.top_k),
            (self._dispatch_room, self._combine_room, config.eplb_stats_num_experts),
            self._sentinel_max_tokens and (self._sentinel_max_tokens, self._format),
        )
        self._tables = unspecified(torch.int32, 2, most, params.top_k)
        self.metainfo = torch.arange(2)
        self._round: Fields | None = None
        self._steps = 0

    def _require_limits(self) -> None:
        params, config = self.params, self.config
        require_value(
            config.extra_payload_bytes_per_token >= 0,
            "extra_payload_bytes_per_token must not be negative",
        )
        require_value(
            0 <= config.eplb_stats_num_experts <= params.num_experts,
            "eplb_stats_num_experts must be from 0 to num_experts",
        )
        require_value(
            0 < config.timeout_sec <= 86400, "timeout_sec must be from 1 to 86400"
        )
        # The reference names the limits that a call without tokens breaks.
        empty = torch.zeros(0, params.top_k, dtype=torch.int32)
        _, limits = evaluate(
            "nvlink-one-sided.dispatch",
            [{"topk_ids": empty, "hidden_states": empty}] * self.ep_size,
            {"num_experts": params.num_experts, "max_tokens": 1},
        )
        require_value(not limits, "; ".join(limits))
        protocols = self._group.gather("create_communication", config.sync_protocol)
        require_value(
            len(set(protocols)) == 1,
            f"sync_protocol must be the same on all ranks, not {protocols}",
        )

    def _sentinel_capacity(self) -> int:
        params, config = self.params, self.config
        is_able = (
            self._format in _SENTINEL_UNITS
            and params.hidden_size % _SENTINEL_UNITS[self._format] == 0
            and params.token_dtype == torch.bfloat16
            and not config.use_low_precision_combine
            and self.ep_size <= 64
        )
        most = {
            "fence": 0,
            "auto": 256 if settings.adversarial else 0,
            "sentinel": params.max_tokens_per_rank,
        }[config.sync_protocol]
        return min(most, params.max_tokens_per_rank) if is_able else 0

    @property
    def sentinel_max_tokens(self) -> int:
        return self._sentinel_max_tokens

    @property
    def sentinel_enabled(self) -> bool:
        return self._sentinel_max_tokens > 0 and not self._is_destroyed

    def _takes_sentinel(self, most: int, given: Fields) -> bool:
        """With "auto", an adversary takes turns between an H100's way and Blackwell's."""
        self._steps += 1
        rows, weights = given.hidden_states, given.topk_weights
        return (
            most <= self._sentinel_max_tokens
            and (self.config.sync_protocol == "sentinel" or self._steps % 2 == 0)
            and given.eplb_local_stats is None
            and (_row_bytes(rows), _row_bytes(given.hidden_states_scale))
            == quantized_bytes(self._format, self.params.hidden_size)
            and (
                rows.dtype == torch.bfloat16
                if self._format == "BF16"
                else rows.element_size() == 1
            )
            and (
                weights is None
                or (weights.shape[1], weights.element_size()) == (self.params.top_k, 4)
            )
        )

    def active_rank_mask(self, active_ranks: Sequence[int]) -> torch.Tensor:
        words = [0] * 4
        for rank in map(int, active_ranks):
            require_value(0 <= rank < self.ep_size, f"there is no rank {rank}")
            words[rank // 64] |= 1 << rank % 64
        return torch.tensor(words, dtype=torch.uint64)

    def _require_mask(self, mask: torch.Tensor | None) -> None:
        is_enabled = self.config.enable_rank_mask
        require_value(
            mask is None or is_enabled, "active_rank_mask needs enable_rank_mask=True"
        )
        require(
            mask is not None or not is_enabled,
            "enable_rank_mask=True needs an active_rank_mask",
        )
        everyone = self.active_rank_mask(range(self.ep_size))
        if mask is not None and mask.tolist() != everyone.tolist():
            raise NotImplementedError("the stand-in needs all ranks to be active")

    def _workspace_view(
        self, offset: int, dtype: torch.dtype, shape: tuple[int, ...]
    ) -> torch.Tensor:
        return self._tables[offset, : shape[0]]

    def _require_fit(self, most: int, given: Fields) -> None:
        ids, stats = given.topk_ids, given.eplb_local_stats
        require_tensor("topk_ids", ids, None, None, self.params.top_k)
        needed = 0
        for name, rows in given.items():
            if rows is not None and rows is not stats:
                _require_payload(name, rows, None, len(ids), None)
                needed += round_up(self.ep_size * most * _row_bytes(rows), 128)
        require(
            needed <= self._dispatch_room,
            f"the payloads need {needed} bytes, and the workspace has a capacity of {self._dispatch_room}",
        )
        if stats is not None:
            require_tensor("eplb_local_stats", stats, torch.int32, None)
            require(
                len(stats) <= self.config.eplb_stats_num_experts,
                f"eplb_local_stats has {len(stats)} entries, and eplb_stats_num_experts is {self.config.eplb_stats_num_experts}",
            )

    def _charge(self, name: str, ids: torch.Tensor, row_bytes: int) -> None:
        Exchange("mnnvl-one-sided", self.params.num_experts, -(-row_bytes // 2)).charge(
            self._group, name, name, ids
        )

    def dispatch(
        self,
        hidden_states: torch.Tensor,
        topk_ids: torch.Tensor,
        topk_weights: torch.Tensor | None = None,
        *,
        hidden_states_scale: torch.Tensor | None = None,
        runtime_max_tokens_per_rank: int | None = None,
        eplb_local_stats: torch.Tensor | None = None,
        active_rank_mask: torch.Tensor | None = None,
    ) -> MoEEpDispatchResult:
        most = self._begin_step(self._round is None, runtime_max_tokens_per_rank)
        require(
            self._layout not in self._owners,
            "another instance of the same sizes shares this workspace, and awaits its combine",
        )
        self._require_mask(active_rank_mask)
        ids, experts = topk_ids.int(), self.params.num_experts
        given = Fields(
            hidden_states=hidden_states,
            hidden_states_scale=hidden_states_scale,
            topk_ids=ids,
            topk_weights=topk_weights,
            eplb_local_stats=eplb_local_stats,
        )
        self._require_fit(most, given)
        is_sentinel = self._takes_sentinel(most, given)
        params = {"sync_protocol": "sentinel", "dispatch_format": self._format}
        found = self._group.run(
            "nvlink-one-sided.dispatch",
            given,
            num_experts=experts,
            max_tokens=most,
            invalid_expert_id=self.params.invalid_expert_id,
            **(params if is_sentinel else {}),  # type: ignore[arg-type]
        )
        self._tables[0, : len(ids)] = found.pop("topk_target_ranks")
        if not is_sentinel:
            self._tables[1, : len(ids)] = found.pop("topk_target_indices")
        self._round = Fields(
            tokens_per_rank=most,
            local_num_tokens=len(ids),
            sentinel=is_sentinel,
            routed=ids.where((ids >= 0) & (ids < experts), -1),
            received=list(found.values()),
            combine_input=None,
        )
        self._owners[self._layout] = self
        sent = _row_bytes(hidden_states) + _row_bytes(hidden_states_scale)
        self._charge("dispatch", self._round.routed, sent)
        return MoEEpDispatchResult(
            found.recv_hidden_states,
            found.recv_topk_ids,
            found.get("recv_topk_weights"),
            most,
            found.get("recv_hidden_states_scale"),
            found.get("eplb_gathered_stats"),
        )

    def _open_round(self, caller: str) -> Fields:
        require(self._round, f"{caller} was called before dispatch")
        assert self._round is not None
        return self._round

    def get_combine_input_buffer(self, dtype: torch.dtype) -> torch.Tensor:
        step = self._open_round("get_combine_input_buffer")
        shape = self.ep_size * step.tokens_per_rank, self.params.hidden_size
        require_value(
            shape[0] * shape[1] * dtype.itemsize <= self._combine_room,
            f"{dtype} {list(shape)} is more than the combine region's {self._combine_room} bytes",
        )
        if step.combine_input is None or step.combine_input.dtype != dtype:
            step["combine_input"] = unspecified(dtype, *shape)
            step.received.append(step.combine_input)
        buffer: torch.Tensor = step.combine_input
        return buffer

    def combine(
        self,
        expert_output: torch.Tensor,
        *,
        output: torch.Tensor | None = None,
        active_rank_mask: torch.Tensor | None = None,
    ) -> torch.Tensor:
        step = self._open_round("combine")
        self._require_mask(active_rank_mask)
        require_value(expert_output.dim() in (2, 3), "expert_output must be 2D or 3D")
        blocks, tokens = (self.ep_size, step.tokens_per_rank), step.local_num_tokens
        rows = (
            expert_output.view(*blocks, -1)
            if expert_output.dim() == 2
            else expert_output
        )
        hidden = self.params.hidden_size if step.sentinel else rows.shape[2]
        _require_payload("expert_output", rows, None, *blocks, hidden)
        require(
            rows.nbytes <= self._combine_room,
            f"expert_output has {rows.nbytes} bytes, and the workspace has a capacity of {self._combine_room}",
        )
        if output is not None:
            require_tensor("output", output, rows.dtype, tokens, hidden)
        is_fp8 = bool(self.config.use_low_precision_combine)
        targets, indices = self._tables[:, :tokens]
        sums: torch.Tensor = self._group.run(
            "nvlink-one-sided.combine",
            {
                "expert_output": rows.flatten(0, 1),
                "topk_target_ranks": targets,
                "topk_target_indices": None if step.sentinel else indices,
            },
            max_tokens=step.tokens_per_rank,
            sync_protocol="sentinel" if step.sentinel else "fence",
            low_precision_combine=is_fp8,
        ).output
        self._charge("combine", step.routed, hidden if is_fp8 else 2 * hidden)
        # They are views of the workspace, where a peer's next step may now write.
        for view in step.received:
            poison(view)
        self._end_round()
        return sums if output is None else output.copy_(sums)

    def _end_round(self) -> None:
        if self._round is not None:
            del self._owners[self._layout]
        self._round = None

    def destroy(self) -> None:
        self._end_round()
        super().destroy()
