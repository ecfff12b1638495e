"""Stands in for `deep_ep` as sgl-deep-ep 0.1.2 has it: V1's `Buffer` and V2's `ElasticBuffer`."""

import torch

from tokenyard.compat.deep_ep._config import Config
from tokenyard.compat.deep_ep._domains import (
    get_logical_domain_size,
    get_physical_domain_size,
)
from tokenyard.compat.deep_ep._elastic import ElasticBuffer
from tokenyard.compat.deep_ep._events import EventHandle, EventOverlap
from tokenyard.compat.deep_ep._handle import EPHandle
from tokenyard.compat.deep_ep._low_latency import LowLatency
from tokenyard.compat.deep_ep._normal import Normal

__all__ = [
    "Buffer",
    "Config",
    "EPHandle",
    "ElasticBuffer",
    "EventHandle",
    "EventOverlap",
    "get_logical_domain_size",
    "get_physical_domain_size",
    "topk_idx_t",
]

topk_idx_t = torch.int64


class Buffer(Normal, LowLatency):
    """Both modes of V1. What upstream's C++ asserts raises RuntimeError."""
