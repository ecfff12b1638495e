"""MSCCL++'s store of tuned algorithms. The lookup and the file are the reference's."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from tokenyard import _core


@dataclass(frozen=True)
class HardwareProfile:
    sku: str | None = None
    scale: int | None = None


@dataclass(frozen=True)
class TunedConfig:
    algorithm: str
    nblocks: int | None = None
    nthreads: int | None = None
    symmetric_memory: bool = False
    time_us: float | None = None


@dataclass(frozen=True)
class TunedConfigBySize:
    message_size: int
    config: TunedConfig


def normalize_sku(raw_sku: str) -> str:
    return _core.normalize_sku(raw_sku)


class TunedConfigStore:
    def __init__(
        self,
        profiles: Mapping[HardwareProfile, Mapping[str, Sequence[TunedConfigBySize]]],
    ) -> None:
        self._store = _core.TunedConfigStore()
        for profile, collectives in profiles.items():
            for collective, entries in collectives.items():
                for entry in entries:
                    self.upsert(profile, collective, entry.message_size, entry.config)

    @classmethod
    def empty(cls) -> "TunedConfigStore":
        return cls({})

    @classmethod
    def load_path(cls, path: str | os.PathLike[str]) -> "TunedConfigStore":
        return cls._parsed(Path(path).read_text(encoding="utf-8"), os.fspath(path))

    @classmethod
    def from_payload(cls, payload: Any) -> "TunedConfigStore":
        return cls._parsed(json.dumps(payload), "the payload")

    @classmethod
    def _parsed(cls, text: str, source: str) -> "TunedConfigStore":
        made = cls.empty()
        made._store = _core.TunedConfigStore.parse(text, source)
        return made

    def select(
        self, profile: HardwareProfile, collective: str, message_size: int
    ) -> TunedConfig | None:
        found = self._store.select(astuple(profile), collective, message_size)
        return found and TunedConfig(*found)

    def upsert(
        self,
        profile: HardwareProfile,
        collective: str,
        message_size: int,
        config: TunedConfig,
    ) -> None:
        name, blocks, threads, is_symmetric, time_us = astuple(config)
        self._store.upsert(
            astuple(profile),
            collective,
            message_size,
            (name, blocks, threads, bool(is_symmetric), time_us),
        )

    def write_path(self, path: str | os.PathLike[str]) -> None:
        self._store.write(os.fspath(path))
