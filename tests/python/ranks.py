"""Runs a test's body on the processes of a gloo group. The processes serve one test after another."""

import atexit
import importlib
import inspect
import multiprocessing
import os
import tempfile
import traceback
import warnings
from multiprocessing.connection import wait
from pathlib import Path

import pytest
import torch
import torch.distributed as dist

import tokenyard
from tokenyard import compat

WORLD = 4
_pool = []


def _serve(rank, store, pipe):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1)
    dist.init_process_group(
        "gloo", init_method=f"file://{store}", rank=rank, world_size=WORLD
    )
    warnings.simplefilter("error", UserWarning)
    while True:
        module, name, arguments = pipe.recv()
        compat.settings.adversarial, compat.settings.ranks_per_node = 0, None
        torch.manual_seed(rank)
        try:
            getattr(importlib.import_module(module), name).body(rank, **arguments)
            pipe.send("")
        except (Exception, pytest.fail.Exception):  # noqa: BLE001
            pipe.send(f"on rank {rank}:\n{traceback.format_exc()}")


def _start():
    context = multiprocessing.get_context("spawn")
    folder = tempfile.TemporaryDirectory()
    for rank in range(WORLD):
        ours, theirs = context.Pipe()
        process = context.Process(
            target=_serve, args=(rank, Path(folder.name, "store"), theirs), daemon=True
        )
        process.start()
        theirs.close()
        _pool.append((process, ours, folder))


@atexit.register
def _stop():
    while _pool:
        process, _, folder = _pool.pop()
        process.kill()
        process.join()
        folder.cleanup()


def on_ranks(body):
    """The body takes its rank, and then the test's fixtures and parameters."""

    def test(**arguments):
        if not _pool:
            _start()
        pending = [pipe for _, pipe, _ in _pool]
        for pipe in pending:
            pipe.send((body.__module__, body.__name__, arguments))
        while pending:
            ready = wait(pending, 120)
            failure = ready[0].recv() if ready else "the ranks hang"
            if failure:
                _stop()
                pytest.fail(failure, pytrace=False)
            pending.remove(ready[0])

    test.body = body
    test.__signature__ = inspect.Signature(
        list(inspect.signature(body).parameters.values())[1:]
    )
    return test


def of_every_rank(value):
    values = [None] * WORLD
    dist.all_gather_object(values, value)
    return values


def checked(folder):
    """The operations that all ranks recorded, which must pass."""
    dist.barrier()
    found = tokenyard.check(*sorted(folder.iterdir()))
    assert found, str(found)
    return [call.operation.partition(".")[2] for call in found.calls]


def routing(tokens, experts, top_k):
    """Ids and weights."""
    weights, ids = torch.rand(tokens, experts).topk(top_k)
    return ids, weights


def same_bits(left, right):
    return left.dtype == right.dtype and torch.equal(
        *(own.detach().contiguous().view(torch.uint8) for own in (left, right))
    )
