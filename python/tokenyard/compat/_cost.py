"""What the stand-ins' calls would take on a cluster."""

import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from tokenyard import _core
from tokenyard._arrays import raw
from tokenyard._code import Loader, plain
from tokenyard._errors import InputError
from tokenyard._result import Fields
from tokenyard.compat._group import Group

Topology = str | os.PathLike[str] | Mapping[str, Any]


class Cost:
    """The calls that were made under `timed`. It prints as a table."""

    def __init__(self, topology: Topology, gpus_per_node: int | None) -> None:
        self.calls: list[Fields] = []
        """Each has `name`, `time_us`, `low_us`, `high_us`, `basis`, `basis_reasons` and `bottleneck`."""
        self._topology = topology
        most = _core.gpus_per_node(_source({"topology": topology}))
        self._node_size = most if gpus_per_node is None else gpus_per_node
        if not 1 <= self._node_size <= most:
            raise InputError(
                f"gpus_per_node must be from 1 to {most}, not {gpus_per_node}"
            )
        self._warned: set[str] = set()

    @property
    def time_us(self) -> float:
        """Of all calls, one after another."""
        return float(sum(call.time_us for call in self.calls))

    def __repr__(self) -> str:
        groups: dict[str, list[Fields]] = {}
        for call in self.calls:
            groups.setdefault(call.name, []).append(call)
        width = max(map(len, [*groups, "all"]))
        lines = [
            f"{'':{width}}  calls {'time':>14} {'range':>20}  {'basis':12}  bottleneck of the slowest"
        ]
        for name, calls in {**groups, "all": self.calls}.items():
            time, low, high = (
                sum(own[key] for own in calls)
                for key in ("time_us", "low_us", "high_us")
            )
            basis = max((own.basis for own in calls), key=_BASES.index, default="")
            slowest = (
                ""
                if name == "all"
                else max(calls, key=lambda own: own.time_us).bottleneck
            )
            spread = f"{low:.0f} to {high:.0f}"
            lines.append(
                f"{name:{width}}  {len(calls):5} {time:11.1f} us {spread:>20}  {basis:12}  {slowest}"
            )
        return "\n".join(line.rstrip() for line in lines)

    def _scenario(
        self,
        ranks: int,
        model: Mapping[str, Any],
        tokens: int,
        exchange: Mapping[str, Any],
    ) -> _core.ScenarioSource:
        size = min(ranks, self._node_size)
        if ranks % size:
            raise InputError(
                f"{ranks} ranks do not make whole nodes of {size}; give gpus_per_node"
            )
        cluster = {
            "topology": self._topology,
            "nodes": ranks // size,
            "gpus_per_node": size,
        }
        workload = {"tokens_per_rank": max(tokens, 1)}
        return _source(
            {
                "model": model,
                "cluster": cluster,
                "workload": workload,
                "exchange": exchange,
            }
        )

    def _add(self, name: str, answer: str, part: str) -> None:
        parts = json.loads(answer)
        self.calls.append(Fields(name=name, **parts[part]))
        for warning in parts["warnings"]:
            if warning not in self._warned:
                self._warned.add(warning)
                warnings.warn(warning, stacklevel=2)


_BASES = ("measured", "extrapolated", "unmeasured")
_open: list[Cost] = []


@contextmanager
def timed(topology: Topology, *, gpus_per_node: int | None = None) -> Iterator[Cost]:
    """Simulates each call in the block, with its own routing. All ranks must enter it.

    `topology` is a preset, a path or a dict. A group's ranks fill its nodes one after another.
    """
    cost = Cost(topology, gpus_per_node)
    _open.append(cost)
    try:
        yield cost
    finally:
        _open.remove(cost)


def is_timed() -> bool:
    return bool(_open)


def _source(document: Mapping[str, Any]) -> _core.ScenarioSource:
    return _core.ScenarioSource(
        json.dumps(document, default=plain), True, Loader(False)
    )


@dataclass(frozen=True)
class Exchange:
    """A call, in a scenario's terms."""

    protocol: str
    experts: int
    hidden: int
    """Of rows that are not quantised, this counts pairs of bytes."""
    top_k: int | None = None
    """None: the columns of the ids."""
    dispatch_dtype: str = "bf16"
    sms: int | None = None
    intermediate: int | None = None
    expert_dtype: str = "bf16"
    most_tokens: int = 0
    """That the library was set up for, if it was."""

    def charge(
        self,
        group: Group,
        name: str,
        part: str,
        ids: torch.Tensor,
        backward: bool = False,
    ) -> None:
        """`part` is one of those in app/cost.h."""
        if _open:
            self.charge_all(name, part, group.gather("compat.timed", ids), backward)

    def charge_all(
        self, name: str, part: str, ids: Sequence[torch.Tensor], backward: bool = False
    ) -> None:
        model = {
            "hidden": self.hidden,
            "experts": self.experts,
            "top_k": min(self.top_k or ids[0].shape[1], self.experts),
            "expert_intermediate": self.intermediate or self.hidden,
            "expert_dtype": self.expert_dtype,
        }
        exchange: dict[str, Any] = {
            "protocol": self.protocol,
            "dispatch_dtype": self.dispatch_dtype,
            "combine_dtype": "bf16",
        }
        exchange.update({"sms": self.sms} if self.sms else {})
        raws = [raw(own.long()) for own in ids]
        for cost in _open:
            source = cost._scenario(len(ids), model, max(map(len, ids)), exchange)
            cost._add(
                name,
                _core.exchange_cost(source, raws, backward, self.most_tokens),
                part,
            )


def pairs_in_row(rows: torch.Tensor) -> int:
    return rows.shape[-1] * rows.element_size() // 2


def charge_collective(
    ranks: int, collective: str, size: int, algorithm: str, blocks: int, threads: int
) -> None:
    """`size` is the bytes of the output."""
    any_model = {"hidden": 1, "experts": ranks, "top_k": 1, "expert_intermediate": 1}
    for cost in _open:
        source = cost._scenario(ranks, any_model, 1, {"protocol": "alltoall"})
        gathers = collective == "allgather"
        cost._add(
            collective,
            _core.collective_cost(source, gathers, size, algorithm, blocks, threads),
            "collective",
        )
