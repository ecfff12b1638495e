"""`flashinfer.comm.trtllm_alltoall`, as of flashinfer-ai/flashinfer@fb28d7242."""

from typing import Any

import torch.distributed as dist

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._recorder import Member, Seen, Tap

_ARRAYS = (
    "send_cumsum",
    "send_indices",
    "recv_cumsum",
    "recv_indices",
    "backward_indices",
)
_PREPARED = "local_expert_ids", "local_scales", *_ARRAYS, "gathered_expert_statics"
_SIZES = "max_token_count_per_rank", "expert_count", "slot_count", "top_k"


class FlashInfer(Adapter):
    _modules = "flashinfer.comm.trtllm_alltoall", "flashinfer.comm.mnnvl"
    operations = tuple(
        f"flashinfer-mnnvl.{name}"
        for name in (
            "target_rank",
            "prepare_indices",
            "local_gather",
            "prepare",
            "comm",
            "alltoallv",
            "combine",
        )
    )

    def open(self, params: Fields) -> None:
        self._place = rank, ranks = dist.get_rank(), dist.get_world_size()
        self._sizes = params
        self._moe = self._library.MnnvlMoe
        self._library.MnnvlMemory.initialize()
        mapping = self._library.Mapping(ranks, rank, tp_size=ranks)
        config = self._library.MnnvlConfig(self._named("TorchDistBackend")())
        self._workspace = self._moe.get_moe_workspaces(mapping, config)
        self._prepare_workspace = self._moe.get_moe_prepare_workspace(mapping, config)

    def target_rank(self, call: Call) -> dict[str, Any]:
        ids = call.inputs.token_selected_experts
        return {
            "target_rank_ids": self._moe.compute_target_rank_id(
                ids, call.params.expert_count, call.params.ep_size
            )
        }

    def _gathered_sizes(self) -> tuple[int, ...]:
        return (
            self._sizes.max_tokens,
            self._sizes.expert_count,
            self._sizes.top_k,
            *self._place,
        )

    def prepare_indices(self, call: Call) -> dict[str, Any]:
        arrays = self._library.moe_comm_prepare_indices(
            call.inputs.gathered_target_rank_ids,
            call.inputs.get("token_count_cumsum"),
            *self._gathered_sizes(),
        )
        return dict(zip(("local_gather_indices", *_ARRAYS), arrays, strict=True))

    def local_gather(self, call: Call) -> None:
        given, out = call.inputs, call.outputs
        gathered = given.gathered_expert_ids, given.gathered_scales
        self._library.moe_local_gather(
            given.recv_cumsum,
            given.local_gather_indices,
            *gathered,
            out.local_expert_ids,
            out.local_scales,
            *self._gathered_sizes(),
        )

    def prepare(self, call: Call) -> dict[str, Any]:
        most, *sizes = (call.params[name] for name in _SIZES)
        given = (
            call.inputs.expert_ids,
            call.inputs.get("scales"),
            call.inputs.get("expert_statics"),
        )
        results = self._library.moe_prepare(
            *given, self._prepare_workspace, most, *self._place, *sizes
        )
        return dict(zip(_PREPARED, results, strict=True))

    def comm(self, call: Call) -> None:
        given, output = call.inputs, call.outputs.output.copy_(call.inputs.output)
        self._library.moe_comm(
            given.input,
            given.send_cumsum,
            given.send_indices,
            output,
            given.recv_cumsum,
            given.recv_indices,
            self._workspace,
            *self._place,
        )

    def _arguments(self, call: Call) -> tuple[Any, ...]:
        room = self._sizes.max_tokens * self._sizes.ranks
        info = self._library.MoEAlltoallInfo(None, *map(call.inputs.get, _ARRAYS), room)
        return call.inputs.x, info, self._workspace, *self._place

    def alltoallv(self, call: Call) -> dict[str, Any]:
        return {"output": self._moe.mnnvl_moe_alltoallv(*self._arguments(call))}

    def combine(self, call: Call) -> dict[str, Any]:
        tokens = call.params.token_counts[self._place[0]]
        return {
            "output": self._moe.mnnvl_moe_alltoallv_combine(
                *self._arguments(call), call.params.top_k, tokens
            )
        }

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        """`MnnvlMoe` moves rows both ways by `moe_comm`."""

        def prepare(given: Fields) -> Seen:
            return Seen(
                "flashinfer-mnnvl.prepare",
                Member(given.ep_rank, given.ep_size),
                {name: given[name] for name in _SIZES},
                lambda: {
                    "expert_ids": given.experts_ids,
                    "scales": given.scales,
                    "expert_statics": given.experts_statics,
                },
                lambda results: dict(zip(_PREPARED, results, strict=True)),
            )

        def comm(given: Fields) -> Seen:
            inputs = {
                name: given[name]
                for name in ("input", "output", "send_indices", "recv_indices")
            }
            inputs.update(
                send_cumsum=given.send_rank_cum_sum, recv_cumsum=given.recv_rank_cum_sum
            )
            member = Member(given.ep_rank, given.ep_size)
            return Seen(
                "flashinfer-mnnvl.comm",
                member,
                {},
                lambda: inputs,
                lambda _: {"output": given.output},
            )

        return [
            (self._library, "moe_prepare", prepare),
            (self._library, "moe_comm", comm),
        ]
