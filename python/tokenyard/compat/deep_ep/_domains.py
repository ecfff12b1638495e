"""V2's view of its group, and the buffer and the SMs that follow from it."""

import math
from dataclasses import dataclass

import torch.distributed as dist

from tokenyard import _core
from tokenyard.compat._group import require, round_up
from tokenyard.compat._settings import domain_size

_MOST_CHANNELS = 1280


def get_physical_domain_size(group: dist.ProcessGroup) -> tuple[int, int]:
    """The NVLink domains, and the ranks in each."""
    ranks = group.size()
    size = domain_size(ranks)
    require(ranks % size == 0, f"{ranks} ranks do not make whole nodes of {size}")
    return ranks // size, size


def get_logical_domain_size(
    group: dist.ProcessGroup, allow_hybrid_mode: bool = True
) -> tuple[int, int]:
    """The same, but the direct mode takes all ranks for one domain."""
    return get_physical_domain_size(group) if allow_hybrid_mode else (1, group.size())


@dataclass(frozen=True)
class Domains:
    count: int
    size: int
    allows_hybrid: bool

    @property
    def ranks(self) -> int:
        return self.count * self.size

    @property
    def is_hybrid(self) -> bool:
        return self.allows_hybrid and self.count > 1

    def dispatch_bytes(
        self, tokens: int, row_bytes: int, scales: int, top_k: int
    ) -> int:
        parts = row_bytes, 4 * scales, 12 * top_k + 4
        messages = (self.ranks + (self.count > 1)) * tokens
        messages += self.is_hybrid * self.count * (tokens + _MOST_CHANNELS)
        return messages * sum(round_up(part, 32) for part in parts)

    def combine_bytes(
        self, tokens: int, hidden: int, top_k: int, in_stages: bool
    ) -> int:
        def terms(peers: int) -> int:
            return min(peers, top_k) if in_stages else top_k

        if self.is_hybrid:
            received = terms(self.size) * self.count + terms(self.count)
            staged = self.count * (tokens + _MOST_CHANNELS)
        else:
            received = terms(self.ranks)
            staged = (self.count > 1) * self.ranks * tokens
        message = round_up(2 * hidden, 32) + round_up(8 * top_k, 32)
        return (received * tokens + terms(1) * staged) * message

    def busy_sms(
        self,
        experts: int,
        top_k: int,
        rdma: float,
        nvlink: float,
        sm_read: float,
        sm_write: float,
    ) -> float:
        """Those that keep the slower link full under even routing. Rates are in any one unit."""

        def reached(groups: int) -> float:
            assert experts % groups == 0
            misses = math.comb(experts - experts // groups, top_k)
            return groups * (1 - misses / math.comb(experts, top_k))

        # All in rows for each token.
        copies = reached(self.ranks)
        if self.is_hybrid:
            nodes = reached(self.count)
            read, written = 1 + nodes, 1 + nodes / self.count + copies
            time = max(
                (nodes - nodes / self.count) / rdma,
                (copies - copies / self.size) / nvlink,
            )
        else:
            read, written = 1, (self.count > 1) + copies / self.count
            time = copies * (self.size - 1) / self.ranks / nvlink
        return max(read / sm_read, written / sm_write) / time if time else _core.GPU_SMS
