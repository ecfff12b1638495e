"""The ranks of `verify` for a Python backend: how they start, and how they reach each other.

PyTorch is imported only once a rank has been forked from the process that watches it.
"""

import os
import sys
from datetime import timedelta
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tokenyard._errors import InputError, Unavailable, reported

if TYPE_CHECKING:
    from tokenyard._host import Host

Parts = dict[int, NDArray[np.uint8]]

LAUNCH_VARIABLES = ("WORLD_SIZE", "RANK", "LOCAL_RANK")


class Ranks:
    program = (sys.executable, "-m", "tokenyard")

    def __init__(self, backend: str) -> None:
        self._backend = backend
        numbers = [os.environ.get(name, "") for name in LAUNCH_VARIABLES]
        is_launched = all(number.isdecimal() for number in numbers)
        self.launched = int(numbers[0]) if is_launched else None
        self.rank, self._local_rank = map(int, numbers[1:] if is_launched else "00")

    def command(self, count: int) -> list[str]:
        from importlib.util import find_spec

        if "OMPI_COMM_WORLD_SIZE" in os.environ or "PMI_SIZE" in os.environ:
            raise InputError("a Python backend runs under torchrun, not under mpirun")
        if find_spec("torch") is None:
            raise Unavailable("a Python backend needs PyTorch: pip install torch")
        return [sys.executable, "-m", __name__, str(count)]

    @reported()
    def join(self) -> None:
        import torch
        import torch.distributed as dist

        backends = "gloo"
        device = torch.accelerator.current_accelerator()
        if device is not None and torch.accelerator.is_available():
            count = torch.accelerator.device_count()
            torch.accelerator.set_device_index(self._local_rank % count)
            own = dist.get_default_backend_for_device(device)
            backends = f"cpu:gloo,{device.type}:{own}"
        # Each rank's watcher keeps the time. The backend's messages must not meet ours.
        never = timedelta(days=7)
        dist.init_process_group(backends, timeout=never)
        self._control = dist.new_group(backend="gloo", timeout=never)

    @reported()
    def transfer(self, sends: Parts, receives: Parts) -> None:
        import torch

        pending = [
            post([torch.from_numpy(part)], peer, 0)
            for post, parts in (
                (self._control.recv, receives),
                (self._control.send, sends),
            )
            for peer, part in parts.items()
        ]
        for work in pending:
            work.wait()

    def load(self) -> "Host":
        from tokenyard._host import Host

        return Host(self._backend)

    @reported()
    def leave(self) -> None:
        import torch.distributed as dist

        dist.barrier(self._control)
        del self._control
        dist.destroy_process_group()


def _torchrun(count: str, *words: str) -> None:
    """The report says why a rank failed, so torchrun's own account of it is left out."""
    import logging

    from torch.distributed.elastic.multiprocessing.api import SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
    from torch.distributed.run import get_args_parser, run

    logging.disable()
    options = ["--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={count}"]
    try:
        run(get_args_parser().parse_args([*options, "-m", "--", "tokenyard", *words]))  # type: ignore[no-untyped-call]
    except (ChildFailedError, SignalException):
        sys.exit(1)


if __name__ == "__main__":
    _torchrun(*sys.argv[1:])
