"""Runs FlashInfer's two-sided and one-sided kernels on one GPU, and writes captures for `check`.

python tests/gpu/flashinfer_captures.py FOLDER [two-sided | one-sided]

It needs flashinfer-python 0.6.17, whose kernels take any tensor as the ranks' workspace and compile
at first use. Each rank is a stream. The status is 3 without a GPU or without FlashInfer.
Each exchange has a process of its own, so that one that fails, hangs or compiles for long costs
the other nothing.
"""

import faulthandler
import importlib.util
import json
import os
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

# A kernel spins until its peers have run, so no launch may wait for it: for a queue that two
# streams share, or to load its own code.
os.environ.update(CUDA_DEVICE_MAX_CONNECTIONS="32", CUDA_MODULE_LOADING="EAGER")

MOST_RANKS = 8
INVALID_ID = -3
PATIENCE = float(os.environ.get("PATIENCE", "30"))
"""The seconds that one call of all ranks may take."""

Result = TypeVar("Result")


def not_run(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(3)


if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["two-sided"], ["one-sided"]):
    sys.exit(__doc__)
for needed in ("torch", "safetensors", "flashinfer"):
    if importlib.util.find_spec(needed) is None:
        not_run(f"{needed} is not installed")

import torch
from safetensors.torch import save_file

if not torch.cuda.is_available():
    not_run("PyTorch finds no GPU")

import flashinfer
from flashinfer.comm import trtllm_alltoall as two_sided
from flashinfer.comm import trtllm_moe_alltoall as one_sided

Named = Mapping[str, Sequence[torch.Tensor]]
"""Each name has a tensor for each rank."""


class Shape(NamedTuple):
    tokens: tuple[int, ...]
    """Of each rank."""
    experts: int
    top_k: int
    hidden: int
    dtype: torch.dtype = torch.bfloat16


SHAPES = [
    Shape((8, 5), 8, 1, 64),
    Shape((40, 33), 16, 2, 64, torch.float16),
    Shape((150, 100, 149, 1), 32, 4, 264),
    Shape((32, 32, 17, 32), 64, 6, 128),
    Shape((16,) * 8, 256, 8, 128),
    Shape((4,) * 8, 256, 8, 7168),
    Shape((16,) * 8, 96, 12, 64),
    Shape((8,) * 8, 176, 22, 64),
    Shape((6, 0, 8, 5), 16, 4, 64),
]


def order_proof(rows: int, shape: Shape) -> torch.Tensor:
    """Every partial sum is exact."""
    return torch.randint(1, 9, (rows, shape.hidden)).to(shape.dtype).cuda()


def realistic(rows: int, shape: Shape) -> torch.Tensor:
    """The last columns show the order of a sum, the sign of its zeros, and flushed subnormals."""
    values = torch.randn(rows, shape.hidden)
    limits = torch.finfo(shape.dtype)
    values[:, -24:-8] += torch.randint(-1, 2, (rows, 16)) * min(2**24, limits.max / 32)
    values[:, -8:-6] = -0.0
    values[:, -6:] *= limits.smallest_normal
    return values.to(shape.dtype).cuda()


class Group:
    """The ranks of one shape, with their routing."""

    def __init__(
        self,
        shape: Shape,
        values: Callable[[int, Shape], torch.Tensor],
        streams: Sequence[torch.cuda.Stream],
        prefix: Path | None = None,
    ) -> None:
        self.shape, self.values, self.streams, self.prefix = (
            shape,
            values,
            streams,
            prefix,
        )
        self.ranks, self.most = len(shape.tokens), max(shape.tokens)
        self.ids, self.weights, self.x, self.stats = [], [], [], []
        for tokens in shape.tokens:
            weights, ids = torch.rand(tokens, shape.experts).topk(shape.top_k)
            ids[torch.rand(ids.shape) < 0.1] = -1
            self.ids.append(ids.int().cuda())
            self.weights.append(weights.cuda())
            self.x.append(values(tokens, shape))
            self.stats.append(torch.randint(1000, [shape.experts]).int().cuda())

    def results(self) -> list[torch.Tensor]:
        """Of each rank's experts."""
        return [self.values(self.ranks * self.most, self.shape) for _ in self.ids]

    def workspace(self, size: int, dtype: torch.dtype) -> torch.Tensor:
        return torch.zeros(
            self.ranks, size // dtype.itemsize, dtype=dtype, device="cuda"
        )

    def together(self, call: Callable[[int], Result]) -> list[Result]:
        # The kernels would wait for five minutes, or for ever. This shows the call and exits.
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        torch.cuda.synchronize()
        results = []
        for rank in range(self.ranks):
            with torch.cuda.stream(self.streams[rank]):
                results.append(call(rank))
        torch.cuda.synchronize()
        faulthandler.cancel_dump_traceback_later()
        return results

    def save(
        self,
        operation: str,
        params: Mapping[str, Any],
        inputs: Named,
        outputs: Named,
        suffix: str = "",
    ) -> None:
        if self.prefix is None:
            return
        tensors = {
            f"{side}.{rank}.{name}": tensor.cpu().clone()
            for side, named in (("in", inputs), ("out", outputs))
            for name, of_ranks in named.items()
            for rank, tensor in enumerate(of_ranks)
        }
        metadata = {
            "format": "tokenyard-capture/1",
            "op": operation,
            "ranks": str(self.ranks),
            "params": json.dumps(params),
            "source": f"FlashInfer {flashinfer.__version__} on {torch.cuda.get_device_name()}",
        }
        path = f"{self.prefix}-{operation}{suffix}.safetensors"
        save_file(tensors, path, metadata)
        print(path + "\n", end="", flush=True)


def by_name(names: Sequence[str], of_ranks: Sequence[Sequence[torch.Tensor]]) -> Named:
    return dict(zip(names, zip(*of_ranks, strict=True), strict=True))


def run_two_sided(group: Group) -> None:
    shape, ranks, most = group.shape, group.ranks, group.most
    space = group.workspace(
        two_sided.get_moe_prepare_workspace_size_per_rank(ranks), torch.uint64
    )
    sizes = {
        "expert_count": shape.experts,
        "slot_count": shape.experts,
        "top_k": shape.top_k,
    }
    arrays = (
        "send_cumsum",
        "send_indices",
        "recv_cumsum",
        "recv_indices",
        "backward_indices",
    )
    prepared = by_name(
        ("local_expert_ids", "local_scales", *arrays, "gathered_expert_statics"),
        group.together(
            lambda rank: two_sided.moe_prepare(
                group.ids[rank],
                group.weights[rank],
                group.stats[rank],
                space,
                most,
                rank,
                ranks,
                **sizes,
            )
        ),
    )
    room = {"max_token_count_per_rank": most}
    routing = {
        "expert_ids": group.ids,
        "scales": group.weights,
        "expert_statics": group.stats,
    }
    group.save("flashinfer-mnnvl.prepare", room | sizes, routing, prepared)

    def plan(unused: str) -> Named:
        return {name: prepared[name] for name in arrays if name != unused}

    def on(rank: int) -> tuple[Any, ...]:
        own = (prepared[name][rank] for name in arrays)
        return two_sided.MoEAlltoallInfo(None, *own, ranks * most), space, rank, ranks

    space = group.workspace(
        two_sided.get_moe_commworkspace_size_per_rank(ranks), torch.uint64
    )
    moe, results = two_sided.MnnvlMoe, group.results()
    rows = group.together(
        lambda rank: moe.mnnvl_moe_alltoallv(group.x[rank], *on(rank))
    )
    group.save(
        "flashinfer-mnnvl.alltoallv",
        room,
        {"x": group.x, **plan("backward_indices")},
        {"output": rows},
    )
    sums = group.together(
        lambda rank: moe.mnnvl_moe_alltoallv_combine(
            results[rank], *on(rank), shape.top_k, shape.tokens[rank]
        )
    )
    group.save(
        "flashinfer-mnnvl.combine",
        {"top_k": shape.top_k, "token_counts": shape.tokens},
        {"x": results, **plan("send_indices")},
        {"output": sums},
    )


def run_one_sided(group: Group, is_fp8: bool) -> None:
    shape, ranks, most = group.shape, group.ranks, group.most
    row_bytes = shape.hidden * shape.dtype.itemsize
    size = one_sided.moe_a2a_get_workspace_size_per_rank(
        ranks, most, row_bytes + 8 * shape.top_k, row_bytes, shape.experts
    )
    space = group.workspace(size, torch.uint8)
    layouts = [
        one_sided.moe_a2a_initialize(space, rank, ranks, most, shape.experts)
        for rank in range(ranks)
    ]
    payloads = {
        "hidden_states": group.x,
        "topk_ids": group.ids,
        "topk_weights": group.weights,
    }

    def on(rank: int) -> tuple[Any, ...]:
        return space, layouts[rank], most, rank, ranks, shape.top_k

    received, offsets, stats = zip(
        *group.together(
            lambda rank: one_sided.moe_a2a_dispatch(
                group.ids[rank],
                [own[rank] for own in payloads.values()],
                *on(rank),
                shape.experts,
                enable_pdl=False,
                eplb_local_stats=group.stats[rank],
            )
        ),
        strict=True,
    )
    group.together(
        lambda rank: one_sided.moe_a2a_sanitize_expert_ids(
            received[rank][1], space, layouts[rank], rank, INVALID_ID, enable_pdl=False
        )
    )
    names, numbers = (
        one_sided.get_moe_alltoall_module().moe_a2a_get_metainfo_index_pairs()
    )
    fields = dict(zip(map(str, names), map(int, numbers), strict=True))

    def table(rank: int, field: str) -> torch.Tensor:
        start = int(layouts[rank][fields[f"MOE_A2A_TOPK_{field}_OFFSET_INDEX"]])
        own = space[rank, start : start + 4 * most * shape.top_k]
        return own.view(torch.int32).view(most, shape.top_k)[: shape.tokens[rank]]

    tables = {
        name: [table(rank, field) for rank in range(ranks)]
        for name, field in (
            ("topk_target_ranks", "TARGET_RANKS"),
            ("topk_target_indices", "SEND_INDICES"),
        )
    }
    rows = by_name(
        [f"recv_{name}" for name in payloads],
        [[own.flatten(0, 1) for own in of_rank] for of_rank in received],
    )
    step, suffix = (
        {"kernels": "trtllm_moe_alltoall", "max_tokens": most},
        "-fp8" * is_fp8,
    )
    group.save(
        "nvlink-one-sided.dispatch",
        {**step, "num_experts": shape.experts, "invalid_expert_id": INVALID_ID},
        {**payloads, "eplb_local_stats": group.stats},
        {**rows, **tables, "eplb_gathered_stats": stats},
        suffix,
    )
    results = group.results()
    sums = group.together(
        lambda rank: one_sided.moe_a2a_combine(
            results[rank].view(ranks, most, shape.hidden),
            shape.tokens[rank],
            *on(rank),
            offsets[rank],
            use_low_precision=is_fp8,
            enable_pdl=False,
        )
    )
    group.save(
        "nvlink-one-sided.combine",
        {**step, "low_precision_combine": is_fp8},
        {"expert_output": results, **tables},
        {"output": sums},
        suffix,
    )


def ready_streams() -> list[torch.cuda.Stream]:
    """PyTorch keeps memory for each stream, and to get more can wait for the kernels that spin."""
    streams = [torch.cuda.Stream() for _ in range(MOST_RANKS)]  # type: ignore[no-untyped-call]
    for stream in streams:
        with torch.cuda.stream(stream):
            # It has one pool for tensors of up to 1 MiB, and one for larger ones.
            sizes = [1 << 20] * 16 + [1 << 26]
            _ = [torch.empty(own, dtype=torch.uint8, device="cuda") for own in sizes]
    return streams


def groups(folder: Path, most_blocks: int | None) -> Iterator[Group]:
    """With `most_blocks`, all ranks together have no more tokens than that."""
    streams = ready_streams()
    for number, shape in enumerate(SHAPES):
        if most_blocks:
            share = most_blocks // len(shape.tokens)
            shape = shape._replace(
                tokens=tuple(min(own, share) for own in shape.tokens)
            )
        # One rank waits for no other, and so can be the first to launch each kernel.
        yield Group(shape._replace(tokens=shape.tokens[:1]), realistic, streams)
        for values in (order_proof, realistic):
            prefix = folder / f"{number}-top{shape.top_k}-{values.__name__}"
            yield Group(shape, values, streams, prefix)


def capture(folder: Path, exchange: str) -> None:
    """All ranks' blocks must be on the GPU at once, so each gets a share of the SMs."""
    torch.manual_seed(1)
    sms = torch.cuda.get_device_properties(0).multi_processor_count
    if exchange == "two-sided":
        two_sided.set_moe_max_usable_sm_count(sms // MOST_RANKS)
        for group in groups(folder, None):
            run_two_sided(group)
        return
    for group in groups(folder, sms):
        run_one_sided(group, False)
        is_small = group.shape.dtype == torch.bfloat16 and group.shape.hidden <= 128
        if is_small and group.values is realistic:
            run_one_sided(group, True)


def main(folder: Path, exchange: str | None) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    if exchange:
        try:
            capture(folder, exchange)
        except Exception:  # noqa: BLE001
            traceback.print_exc()
            # Other ranks' kernels may be spinning, and an orderly exit would wait for them.
            os._exit(1)
        return 0
    processes = {
        own: subprocess.Popen([sys.executable, *sys.orig_argv[1:], own])
        for own in ("two-sided", "one-sided")
    }
    failed = [own for own, process in processes.items() if process.wait() != 0]
    if failed:
        print(f"{' and '.join(failed)} stopped; the log shows where", file=sys.stderr)
    return 1 if failed else 0


sys.exit(main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else None))
