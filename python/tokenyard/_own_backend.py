"""What a `Dispatcher` and a `Layer` share when they are put through `verify`."""

from collections.abc import Callable
from typing import Generic, TypeVar

import torch
import torch.distributed as dist

from tokenyard._backend import Backend, Declined
from tokenyard._own_code import CASE, OwnCode
from tokenyard._result import Fields

Own = TypeVar("Own", bound=OwnCode)

NO_GRADIENT = "no gradient reaches its tokens, so it is tested forward only"


def _enter_case(params: Fields, device: str) -> None:
    blocks = torch.arange(params.num_experts) * params.ranks // params.num_experts
    homes = torch.as_tensor(params.get("expert_rank", blocks), device=device)
    replicas = torch.tensor(params.get("replicas", []), device=device).long()
    CASE.set(
        {
            "group": dist.group.WORLD,
            "rank": dist.get_rank(),
            "expert_rank": homes,
            "replicas": replicas.reshape(-1, 2),
            "params": params,
        }
    )


def on_any_rank(flag: bool) -> bool:
    flags = torch.tensor([int(flag)])
    dist.all_reduce(flags)
    return bool(flags)


class OwnBackend(Backend, Generic[Own]):
    def __init__(self, first: Own, make: Callable[[], Own]) -> None:
        self.own, self._make = first, make
        self.operations = first.operations
        self.unsupported = first.unsupported
        self.device = first.device
        self.description = first.description
        self._differentiable = first.differentiable

    def refuse(self, params: Fields) -> str | None:
        if params.dtype not in self.own.dtypes:
            return f"it does not take {params.dtype}"
        if params.gradients and self._differentiable is False:
            return NO_GRADIENT
        return self.own.refuse(params)

    def open(self, params: Fields) -> None:
        self.params = Fields({**params, **self.stated_params})
        _enter_case(self.params, self.device)
        self.own = self._make()
        vars(self.own).update(CASE.get())

    def require_gradients(self, flow: Callable[[], bool]) -> None:
        if self._differentiable is None:
            self._differentiable = on_any_rank(flow())
        if not self._differentiable:
            raise Declined(NO_GRADIENT)
