"""Stands in for V1 of `deep_ep` (deepseek-ai/DeepEP@dd758ca), without LogFMT and masked ranks."""

import torch

from tokenyard.compat.deep_ep._config import Config
from tokenyard.compat.deep_ep._events import EventHandle, EventOverlap
from tokenyard.compat.deep_ep._low_latency import LowLatency
from tokenyard.compat.deep_ep._normal import Normal

__all__ = ["Buffer", "Config", "EventHandle", "EventOverlap", "topk_idx_t"]

topk_idx_t = torch.int64


class Buffer(Normal, LowLatency):
    """Both modes. What upstream's C++ asserts raises RuntimeError."""
