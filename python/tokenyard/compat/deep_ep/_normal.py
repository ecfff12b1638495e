"""The normal mode. A handle has upstream's entries, but those for the kernels' queues are unspecified."""

from typing import Any

import torch

from tokenyard.compat._cost import Exchange, pairs_in_row
from tokenyard.compat._group import Group, evaluate, require, require_tensor, round_up
from tokenyard.compat._settings import unspecified
from tokenyard.compat.deep_ep._base import Base
from tokenyard.compat.deep_ep._config import NODE_SIZE, Config, default_config
from tokenyard.compat.deep_ep._events import EventOverlap

_Rows = torch.Tensor | tuple[torch.Tensor, torch.Tensor]
_MOST_SLOTS = 32


def ranks_as_ids(
    is_token_in_rank: torch.Tensor, top_k: int | None = None
) -> torch.Tensor:
    """A routing that reaches the same ranks, if each holds one expert."""
    ranks = is_token_in_rank.shape[1]
    top_k = top_k or min(ranks, _MOST_SLOTS)
    require(
        (is_token_in_rank.sum(1) <= top_k).all(),
        f"a token goes to more than {top_k} ranks",
    )
    ids = (
        torch.where(is_token_in_rank, torch.arange(ranks), -1)
        .sort(descending=True)
        .values
    )
    return torch.nn.functional.pad(ids, (0, top_k - ranks), value=-1)


def as_sent(rows: torch.Tensor, scales: torch.Tensor | None) -> torch.Tensor:
    """In a type that the contract takes. The kernel copies bytes, whatever theirs."""
    return rows.view(torch.bfloat16 if scales is None else torch.float8_e4m3fn)


def width_and_type(rows: torch.Tensor, has_scales: bool) -> tuple[int, str]:
    """The same, for the simulator."""
    pairs = pairs_in_row(rows)
    return (2 * pairs, "fp8") if has_scales else (pairs, "bf16")


def handle_parts(handle: Any) -> tuple[torch.Tensor, int]:
    """`is_token_in_rank`, and the count of received rows."""
    return (
        (handle[4], len(handle[3])) if len(handle) == 6 else (handle[0], len(handle[7]))
    )


class Normal(Base):
    num_sms = 20
    # For the time of a call that is not told them.
    _local_experts = 1
    _top_k: int | None = None

    @classmethod
    def set_num_sms(cls, new_num_sms: int) -> None:
        assert new_num_sms % 2 == 0, "The SM count must be even"
        for own in cls.__mro__:
            if "num_sms" in vars(own):
                own.num_sms = new_num_sms  # type: ignore[attr-defined]

    @classmethod
    def get_dispatch_config(cls, num_ranks: int) -> Config:
        return default_config(cls.num_sms, num_ranks, False)

    @classmethod
    def get_combine_config(cls, num_ranks: int) -> Config:
        return default_config(cls.num_sms, num_ranks, True)

    def get_dispatch_layout(
        self,
        topk_idx: torch.Tensor,
        num_experts: int,
        previous_event: EventOverlap | None = None,
        async_finish: bool = False,
        allocate_on_comm_stream: bool = False,
    ) -> tuple[
        torch.Tensor, torch.Tensor | None, torch.Tensor, torch.Tensor, EventOverlap
    ]:
        """The tokens for each rank, node and expert, and whether each token goes to each rank."""
        group = self._begin_on_stream(
            previous_event, async_finish, allocate_on_comm_stream
        )
        require_tensor("topk_idx", topk_idx, torch.int64, None, None)
        # No other rank plays a part.
        inputs = [
            {"topk_idx": topk_idx},
            *[{"topk_idx": topk_idx[:0]}] * (group.size - 1),
        ]
        own = evaluate("deepep.layout", inputs, {"num_experts": num_experts})[0][0]
        results = (
            own.num_tokens_per_rank,
            own.get("num_tokens_per_rdma_rank"),
            own.num_tokens_per_expert,
            own.is_token_in_rank,
        )
        return *results, self._end(async_finish, *results)

    def dispatch(
        self,
        x: _Rows,
        handle: Any = None,
        num_tokens_per_rank: torch.Tensor | None = None,
        num_tokens_per_rdma_rank: torch.Tensor | None = None,
        is_token_in_rank: torch.Tensor | None = None,
        num_tokens_per_expert: torch.Tensor | None = None,
        topk_idx: torch.Tensor | None = None,
        topk_weights: torch.Tensor | None = None,
        expert_alignment: int = 1,
        num_worst_tokens: int = 0,
        config: Config | None = None,
        previous_event: EventOverlap | None = None,
        async_finish: bool = False,
        allocate_on_comm_stream: bool = False,
    ) -> tuple[_Rows, Any, Any, Any, Any, EventOverlap]:
        """The rows, their ids and weights, each expert's count, a handle and an event.

        With a handle it sends other rows the same way, and returns those and the event alone.
        """
        group = self._begin_on_stream(
            previous_event, async_finish, allocate_on_comm_stream
        )
        config = config or self.get_dispatch_config(group.size)
        assert num_worst_tokens == 0 or not self._spans_nodes, (
            "num_worst_tokens works on one node only"
        )
        rows, scales = x if isinstance(x, tuple) else (x, None)
        require_tensor("x", rows, None, None, None)
        require(
            scales is None or rows.element_size() == 1,
            "only rows of single bytes have scales",
        )
        if handle is not None:
            assert topk_idx is None and topk_weights is None, (
                "a dispatch with a handle takes no top-k"
            )
            goes, room = self._opened(handle, config)
            counts = new_handle = None
        else:
            assert (
                num_tokens_per_rank is not None
                and is_token_in_rank is not None
                and num_tokens_per_expert is not None
            )
            require(
                (topk_idx is None) == (topk_weights is None),
                "topk_idx and topk_weights go together",
            )
            require(
                topk_idx is not None or num_worst_tokens == 0,
                "num_worst_tokens needs topk_idx",
            )
            goes = is_token_in_rank
            require_tensor("is_token_in_rank", goes, torch.bool, len(rows), group.size)
            self._check_layout(
                goes,
                num_tokens_per_rank,
                num_tokens_per_rdma_rank,
                num_tokens_per_expert,
                topk_idx,
            )
            counts, new_handle = self._meet(
                group, goes, num_tokens_per_expert, config, num_worst_tokens
            )
            counts = (
                []
                if num_worst_tokens
                else [round_up(own, expert_alignment) for own in counts]
            )
            room = handle_parts(new_handle)[1]
            self._local_experts = len(num_tokens_per_expert) // group.size
            self._top_k = self._top_k if topk_idx is None else topk_idx.shape[1]
        beside = 0 if topk_idx is None else 12 * topk_idx.shape[1]
        beside += 0 if scales is None else 4 * scales.shape[-1]
        self._check_room(config, 2 * pairs_in_row(rows) + beside, 16, 4 * group.size**2)
        if topk_weights is not None:
            require_tensor("topk_weights", topk_weights, torch.float32, None, None)
        inputs = {
            "x": as_sent(rows, scales),
            "sf": scales,
            "topk_idx": ranks_as_ids(goes) if topk_idx is None else topk_idx,
            "topk_weights": topk_weights,
        }
        experts = group.size * (1 if topk_idx is None else self._local_experts)
        found = group.run(
            "deepep.v1_dispatch",
            inputs,
            num_experts=experts,
            num_worst_tokens=num_worst_tokens,
        )
        received = [
            _padded(found.recv_x.view(rows.dtype), room),
            *([] if scales is None else [_padded(found.recv_sf, room)]),
        ]
        part = "prepared_dispatch" if handle is None else "dispatch"
        self._charge(group, "dispatch", part, goes, rows, scales is not None, config)
        routing = found.get("recv_topk_idx"), found.get("recv_topk_weights")
        event = self._end(async_finish, *received, *routing)
        return (
            received[0] if scales is None else (received[0], received[1]),
            *routing,
            counts,
            new_handle,
            event,
        )

    def combine(
        self,
        x: torch.Tensor,
        handle: Any,
        topk_weights: torch.Tensor | None = None,
        bias: Any = None,
        config: Config | None = None,
        previous_event: EventOverlap | None = None,
        async_finish: bool = False,
        allocate_on_comm_stream: bool = False,
    ) -> tuple[torch.Tensor, Any, EventOverlap]:
        """Each token's rows summed without weights, its weights summed likewise, and an event."""
        group = self._begin_on_stream(
            previous_event, async_finish, allocate_on_comm_stream
        )
        config = config or self.get_combine_config(group.size)
        goes, room = self._opened(handle, config)
        require_tensor("x", x, torch.bfloat16, room, None)
        biases = dict(zip(("bias_0", "bias_1"), unpacked_bias(bias), strict=True))
        for name, own in biases.items():
            if own is not None:
                require_tensor(name, own, torch.bfloat16, len(goes), x.shape[1])
        top_k = None
        if topk_weights is not None:
            require_tensor("topk_weights", topk_weights, torch.float32, room, None)
            top_k = topk_weights.shape[1]
        self._check_room(config, 2 * x.shape[1] + 4 * (top_k or 0), 8, 0)
        inputs = {
            "x": x,
            "topk_idx": ranks_as_ids(goes, top_k),
            "topk_weights": topk_weights,
            **biases,
        }
        found = group.run("deepep.v1_combine", inputs, num_experts=group.size)
        self._charge(group, "combine", "combine", goes, x, False, config)
        results = found.combined_x, found.get("combined_topk_weights")
        return *results, self._end(async_finish, *results)

    def _begin_on_stream(
        self, previous_event: EventOverlap | None, async_finish: bool, allocates: bool
    ) -> Group:
        event = getattr(previous_event, "event", None)
        require(
            not allocates or (event is not None and async_finish),
            "allocate_on_comm_stream needs previous_event and async_finish",
        )
        return self._begin(event)

    def _opened(self, handle: Any, config: Config) -> tuple[torch.Tensor, int]:
        sms = 2 * handle[1].shape[1]
        require(
            sms == config._sms,
            f"the handle was made with {sms} SMs, and the config has {config._sms}",
        )
        return handle_parts(handle)

    def _check_layout(
        self,
        goes: torch.Tensor,
        per_rank: torch.Tensor,
        per_node: torch.Tensor | None,
        per_expert: torch.Tensor,
        ids: torch.Tensor | None,
    ) -> None:
        """Upstream trusts these to agree, and hangs or loses rows if they do not."""
        require_tensor("num_tokens_per_rank", per_rank, torch.int32, self.group_size)
        require_tensor("num_tokens_per_expert", per_expert, torch.int32, None)
        require(
            len(per_expert) % self.group_size == 0,
            f"{len(per_expert)} experts do not divide among {self.group_size} ranks",
        )
        require(
            goes.sum(0).tolist() == per_rank.tolist(),
            "num_tokens_per_rank does not count is_token_in_rank",
        )
        if self._spans_nodes:
            reached = (
                goes.view(len(goes), self.group_size // NODE_SIZE, NODE_SIZE)
                .any(2)
                .sum(0)
            )
            require(
                per_node is not None and reached.tolist() == per_node.tolist(),
                "num_tokens_per_rdma_rank does not count is_token_in_rank",
            )
        if ids is not None:
            implied = self.get_dispatch_layout(ids, len(per_expert))[3]
            require(
                torch.equal(implied, goes),
                "is_token_in_rank is not the layout of topk_idx",
            )

    def _meet(
        self,
        group: Group,
        goes: torch.Tensor,
        per_expert: torch.Tensor,
        config: Config,
        worst: int,
    ) -> tuple[list[int], tuple[Any, ...]]:
        """The local experts' counts, and the handle."""
        everyone = group.gather("dispatch", (goes, per_expert))
        counts = (
            torch.stack([own for _, own in everyone])
            .sum(0)
            .view(group.size, -1)[group.rank]
        )
        sources = [own[:, group.rank].nonzero().flatten().int() for own, _ in everyone]
        totals = torch.tensor([len(own) for own in sources]).cumsum(0).int()
        source = _padded(torch.cat(sources), worst)

        def queue(*shape: int) -> torch.Tensor:
            return unspecified(torch.int32, *shape)

        ranks, channels = group.size, config._sms // 2
        if not self._spans_nodes:
            # Each rank is sent its own column alone.
            prefixes = queue(ranks, ranks)
            prefixes[:, group.rank] = totals
            return counts.tolist(), (
                prefixes,
                queue(ranks, channels),
                queue(ranks, channels),
                source,
                goes,
                queue(len(goes), ranks),
            )
        nodes = ranks // NODE_SIZE
        sent = queue(nodes, channels), queue(ranks, channels)
        received = queue(nodes, channels), queue(nodes), queue(ranks, channels), totals
        meta = unspecified(torch.uint8, len(source), 8)
        return counts.tolist(), (
            goes,
            *sent,
            *received,
            meta,
            queue(len(goes), nodes),
            queue(0, NODE_SIZE),
        )

    def _check_room(
        self, config: Config, row_bytes: int, counter_bytes: int, fixed_bytes: int
    ) -> None:
        require(
            config._sms > 0 and config._sms % 2 == 0,
            f"the SM count must be even, not {config._sms}",
        )
        if self._spans_nodes:
            require(
                self.num_nvl_bytes > 0 and self.num_rdma_bytes > 0,
                "several nodes need both num_nvl_bytes and num_rdma_bytes",
            )
            pairs = self._queue_pairs
            require(
                pairs == config._sms // 2 or pairs >= config._sms,
                f"num_qps_per_rank is {pairs}, and must be half of the {config._sms} SMs, or at least all",
            )
            return
        each = counter_bytes + config._nvlink_ring * (row_bytes + 4)
        needed = fixed_bytes + config._sms // 2 * self.group_size * each
        require(
            needed <= self.num_nvl_bytes,
            f"the call needs {needed} bytes, and num_nvl_bytes is {self.num_nvl_bytes}",
        )

    def _charge(
        self,
        group: Group,
        name: str,
        part: str,
        goes: torch.Tensor,
        rows: torch.Tensor,
        has_scales: bool,
        config: Config,
    ) -> None:
        hidden, dtype = width_and_type(rows, has_scales)
        exchange = Exchange(
            "deepep-normal",
            group.size * self._local_experts,
            hidden,
            self._top_k,
            dtype,
            config._sms,
        )
        exchange.charge(group, name, part, ranks_as_ids(goes) * self._local_experts)


def unpacked_bias(bias: Any) -> tuple[Any, Any]:
    if not isinstance(bias, tuple):
        return (bias if isinstance(bias, torch.Tensor) else None), None
    assert len(bias) == 2, "there may be two biases"
    return bias


def _padded(rows: torch.Tensor, room: int) -> torch.Tensor:
    if len(rows) >= room:
        return rows
    padded = unspecified(rows.dtype, room, *rows.shape[1:])
    padded[: len(rows)] = rows
    return padded
