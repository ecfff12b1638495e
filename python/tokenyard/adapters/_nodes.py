"""For a library whose sums depend on its NVLink domains."""

import os
from typing import Any

from tokenyard.adapters._adapter import Adapter
from tokenyard.compat import settings


class OnNodes(Adapter):
    def __init__(
        self,
        library: Any = None,
        device: str | None = None,
        ranks_per_node: int | None = None,
    ) -> None:
        """`ranks_per_node` is the NVLink domain, if that is not the processes of one machine."""
        super().__init__(library, device)
        self._domain = ranks_per_node

    def _node_size(self, ranks: int) -> int:
        usual = (
            settings.ranks_per_node
            if self.device == "cpu"
            else os.environ.get("LOCAL_WORLD_SIZE")
        )
        return min(int(self._domain or usual or ranks), ranks)
