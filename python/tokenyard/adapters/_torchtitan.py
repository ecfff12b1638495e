"""torchtitan's all-to-all token dispatcher."""

import functools
import importlib
from typing import Any
from unittest import mock

from tokenyard._own_code import Dispatcher
from tokenyard.adapters._adapter import Installed


def _uneven_all_to_all(
    outputs: list[Any], inputs: list[Any], group: Any = None
) -> None:
    """Gloo takes lists only of tensors of one size."""
    import torch

    sent, received = ([len(own) for own in side] for side in (inputs, outputs))
    arrived = torch.cat(outputs)
    torch.distributed.all_to_all_single(
        arrived, torch.cat(inputs), received, sent, group
    )
    for output, part in zip(outputs, torch.split(arrived, received), strict=True):
        output.copy_(part)


@functools.cache
def _set_mesh(device: str, ranks: int) -> None:
    from torch.distributed.device_mesh import init_device_mesh

    if device == "cpu":
        mock.patch("torch.distributed.all_to_all", _uneven_all_to_all).start()
    mesh = init_device_mesh(device, (ranks,), mesh_dim_names=("ep",))
    importlib.import_module("torchtitan.distributed.spmd_types").set_spmd_meshes(
        dense_mesh=mesh, sparse_mesh=mesh, dense_sp_enabled=False
    )


class TorchTitan(Installed, Dispatcher):
    _package = _distribution = "torchtitan"
    accumulator = "narrow"
    unsupported = ("unused_ids", "any_placement")

    def __init__(self) -> None:
        code = importlib.import_module("torchtitan.models.common.moe.token_dispatcher")
        kind = code.AllToAllTokenDispatcher
        _set_mesh(self.device, self.params.ranks)
        self._own = kind(
            kind.Config(num_experts=self.params.num_experts, top_k=self.params.top_k)
        )

    def dispatch(self, x: Any, ids: Any, weights: Any) -> tuple[Any, Any, Any]:
        sent = ids.flatten().bincount(minlength=len(self.expert_rank))
        rows, counts, metadata = self._own.dispatch(x, weights, ids, sent)
        mine = (self.expert_rank == self.rank).nonzero()[:, 0]
        return rows, mine.repeat_interleave(counts), (metadata, x)

    def combine(self, rows: Any, handle: Any) -> Any:
        return self._own.combine(rows, *handle)
