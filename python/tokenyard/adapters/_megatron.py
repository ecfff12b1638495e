"""Megatron-Core's token dispatchers and its router."""

import functools
import importlib
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any
from unittest import mock

from tokenyard._backend import Backend, Call
from tokenyard._own_code import Dispatcher
from tokenyard.adapters._adapter import Installed


@functools.cache
def _do_without_cuda(code: Any) -> None:
    """It asks CUDA for streams and for the device, wherever its tensors are, and in its backward
    pass too. So this lasts as long as the rank's process."""
    stream = mock.NonCallableMock()
    mock.patch.multiple(
        "torch.cuda",
        Stream=lambda: stream,
        current_stream=lambda: stream,
        stream=nullcontext,
        current_device=lambda: "cpu",
    ).start()
    # It turns its counts into arrays only as it copies them from a GPU.
    code.maybe_move_tensor_to_cpu = lambda tensor, as_numpy=False, **_: (
        tensor.numpy() if as_numpy and hasattr(tensor, "numpy") else tensor
    )


class _Megatron(Installed):
    _package, _distribution = "megatron", "megatron-core"


class MegatronAllToAll(_Megatron, Dispatcher):
    """`--moe-token-dispatcher-type alltoall`. Its experts apply the weights, so this does."""

    _kind = "MoEAlltoAllTokenDispatcher"
    accumulator = "narrow"
    unsupported: tuple[str, ...] = ("repeated_ids", "any_placement")

    def __init__(self) -> None:
        import torch.distributed as dist

        self._core = importlib.import_module("megatron.core")
        self._code = importlib.import_module(
            "megatron.core.transformer.moe.token_dispatcher"
        )
        if self.device == "cpu":
            _do_without_cuda(self._code)
        self._core.parallel_state.destroy_global_memory_buffer()
        self._core.parallel_state._set_global_memory_buffer()
        self._config = self._core.transformer.TransformerConfig(
            num_layers=1,
            hidden_size=self.params.hidden,
            num_attention_heads=1,
            num_moe_experts=self.params.num_experts,
            moe_ffn_hidden_size=1,
            add_bias_linear=False,
            moe_router_topk=self.params.top_k,
            moe_router_pre_softmax=True,
        )
        # Without one it takes every slot to be used. Dropping is the router's work.
        if self.params.get("unused_ids"):
            self._config.moe_expert_capacity_factor = 1.0
        alone = SimpleNamespace(size=lambda: 1, rank=lambda: 0)
        self._groups = SimpleNamespace(
            ep=dist.group.WORLD, tp_ep=dist.group.WORLD, expt_tp=alone
        )

    def dispatch(self, x: Any, ids: Any, weights: Any) -> tuple[Any, Any, Any]:
        mine = (self.expert_rank == self.rank).nonzero()[:, 0]
        # An unused slot falls in one more column.
        columns = ids % (len(self.expert_rank) + 1)
        blank = weights.new_zeros(len(x), len(self.expert_rank) + 1)
        probs = blank.scatter(1, columns, weights)[:, :-1].contiguous()
        chosen = blank.bool().scatter(1, columns, True)[:, :-1].contiguous()
        own = getattr(self._code, self._kind)(
            len(mine), mine.tolist(), self._config, self._groups
        )
        sent = own.token_dispatch(*own.dispatch_preprocess(x, chosen, probs))
        rows, counts, probs = own.dispatch_postprocess(*sent)
        return rows, mine.repeat_interleave(counts.to(mine.device)), (own, probs)

    def combine(self, rows: Any, handle: Any) -> Any:
        own, probs = handle
        weighted = own.combine_preprocess((rows * probs[:, None]).to(rows.dtype))
        return own.combine_postprocess(own.token_combine(weighted))


class MegatronAllGather(MegatronAllToAll):
    """`--moe-token-dispatcher-type allgather`."""

    _kind = "MoEAllGatherTokenDispatcher"
    unsupported = (*MegatronAllToAll.unsupported, "uneven_batches")


class MegatronRouter(_Megatron, Backend):
    """The two functions that its `TopKRouter` chooses and drops by."""

    operations = ("routing.megatron_topk", "routing.capacity")
    unsupported = ("no_tokens",)

    def __init__(self) -> None:
        self._code = importlib.import_module("megatron.core.transformer.moe.moe_utils")

    def megatron_topk(self, call: Call) -> dict[str, Any]:
        params = call.params
        probs, chosen = self._code.topk_routing_with_score_function(
            call.inputs.logits,
            params.top_k,
            use_pre_softmax=params.get("pre_softmax", False),
            num_groups=params.get("num_groups"),
            group_topk=params.get("topk_groups"),
            scaling_factor=params.get("scale"),
            score_function=params.score_function,
            expert_bias=call.inputs.get("bias"),
        )
        return {"probs": probs, "map": chosen}

    def capacity(self, call: Call) -> dict[str, Any]:
        params = call.params
        probs, chosen = self._code.apply_router_token_dropping(
            call.inputs.probs,
            call.inputs.map,
            params.top_k,
            params.capacity_factor,
            params.drop_policy,
            params.pad_to_capacity,
        )
        return {"probs": probs, "map": chosen}
