"""DeepGEMM's real Python on a CPU. The reference stands where its compiled extension would be."""

import ast
import importlib
import os
import re
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import torch
import torch.distributed as dist
import torch.distributed._symmetric_memory as symm_mem
import wheels

from tokenyard import adapters
from tokenyard.compat._group import Group, evaluate

PACKAGES = {
    "sglang": ("sgl-deep-gemm", "deep_gemm"),
    "vllm": ("vllm", "vllm.third_party.deep_gemm"),
}
SIZES = (
    "num_experts",
    "num_max_tokens_per_rank",
    "num_topk",
    "hidden",
    "intermediate_hidden",
)
SMS = 152  # A GB200's, which is not what the cases state.
BLOCK_M = 2  # So that a few tokens make several blocks.


def folder(build):
    wheel, package = PACKAGES[build]
    return wheels.unpacked(wheel) / package.replace(".", "/")


def constant(build, name):
    """The numbers that a header of the buffer's layout gives to a name."""
    header = "mega_moe.cuh" if build == "sglang" else "mega_moe_inference.cuh"
    text = (folder(build) / "include/deep_gemm/layout" / header).read_text()
    value = re.search(rf"constexpr \w+ {name}\S* = (.+?);", text)[1]
    return [int(own) for own in re.findall(r"\d+", value)]


def shared_scale_row(token, block_m):
    """By the function with which vLLM stages its scales."""
    path = (
        wheels.unpacked("vllm")
        / "vllm/model_executor/layers/fused_moe/prepare_megamoe.py"
    )
    body = ast.parse(path.read_text()).body
    (node,) = (own for own in body if getattr(own, "name", "") == "_shared_sf_row")
    node.decorator_list = []
    names = {"tl": mock.Mock(), "triton": SimpleNamespace(cdiv=lambda a, b: -(-a // b))}
    exec(ast.unparse(node), names)  # noqa: S102
    return names["_shared_sf_row"](token, block_m)


class Extension:
    """`torch.ops.deep_gemm`. An operator that Mega MoE does not need does nothing."""

    def __init__(self, build):
        self.build = build
        own = {
            "get_num_sms": lambda: SMS,
            "get_token_alignment_for_mega_moe": lambda: constant(
                build, "kLCMCandidateBlockM"
            )[0],
            "get_block_m_for_mega_moe": lambda *_: BLOCK_M,
            "get_symm_buffer_size_for_mega_moe": self.size,
            "slice_symm_buffer_for_mega_moe": self.views,
            "fp8_fp4_mega_moe": self.layer,
        }
        for name, function in own.items():
            operator = partial(function)
            operator.default = operator
            for alias in (name, f"{name}_inference", f"_{name}_inference"):
                setattr(self, alias, operator)

    def __getattr__(self, name):
        return mock.MagicMock(name=name)

    def params(self, sizes, shared):
        sized = dict(zip(SIZES, sizes, strict=True))
        return {**sized, "num_shared_experts": shared, "build": self.build}

    def layout(self, ranks, *rest):
        *sizes, _mma_type, _activation, shared = rest
        params = {**self.params(sizes, shared), "num_sms": SMS}
        return evaluate("mega-moe.buffer_layout", [{}] * ranks, params)[0][0]

    def size(self, *shape):
        size = int(self.layout(*shape).num_bytes)
        return size if self.build == "sglang" else (size, shape)

    def views(self, buffer, *shape):
        shape = shape[0] if len(shape) == 1 else shape
        _, _, _, top_k, hidden, inner, _, _, shared = shape
        layout = self.layout(*shape)
        tokens, rows, scale_rows = layout.rows.tolist()
        starts, padded = iter(layout.offsets.tolist()), tokens * scale_rows // rows

        def view(dtype, *size):
            start = next(starts)
            end = start + size[0] * size[1] * dtype.itemsize
            return buffer[start:end].view(dtype).view(size)

        def codes(rows, width):
            return view(torch.float8_e4m3fn, rows, width)

        def scales(rows, width):
            return view(torch.int32, width // 128, rows).T

        x = codes(tokens, hidden)
        made = [x, view(torch.int32, tokens, hidden // 128)]
        made += [
            view(torch.int64, tokens, top_k),
            view(torch.float32, tokens, top_k),
            x,
        ]
        made += (
            [
                scales(padded, hidden),
                codes(tokens, shared * inner),
                scales(padded, shared * inner),
            ]
            if shared
            else [None] * 3
        )
        for width in (hidden, inner):
            made += [codes(rows, width), scales(scale_rows, width)]
        return made + [None] * (self.build == "sglang")

    def layer(self, y, *rest):
        weights, (stats, buffer, peers, _, capacity, experts, top_k) = (
            rest[:8],
            rest[8:15],
        )
        clamp, fast_math = rest[18:20] if self.build == "sglang" else rest[17:19]
        names = [
            f"{a}{b}_{c}"
            for a in ("", "shared_")
            for b in ("l1", "l2")
            for c in ("w", "sf")
        ]
        inputs = dict(zip(names, weights, strict=True))
        assert all(own is None or own.mT.is_contiguous() for own in weights[1::2])
        inner = 128 * inputs["l2_sf"].shape[-1]
        shared = 0 if weights[4] is None else inputs["shared_l2_w"].shape[1] // inner
        sizes = experts, capacity, top_k, y.shape[1], inner
        views = self.views(buffer, len(peers), *sizes, "", "", shared)
        for name, view in zip(
            ("x", "x_sf", "topk_idx", "topk_weights"), views, strict=False
        ):
            inputs[name] = view[: len(y)]
        if shared:
            rows = shared_scale_row(torch.arange(len(y)), BLOCK_M)
            assert torch.equal(views[5][rows], inputs["x_sf"])
        found = Group(dist.group.WORLD).run(
            "mega-moe.forward",
            {**inputs, "recv_stats": stats},
            **self.params(sizes, shared),
            activation_clamp=clamp,
            fast_math=fast_math,
        )
        y.copy_(found.y)
        if stats is not None:
            stats.copy_(found.recv_stats)


@contextmanager
def installed(build):
    """Yields the library, on what it takes for a B200 whose memory is the host's."""
    wheel, package = PACKAGES[build]
    real_empty = torch.empty

    def empty(*size, device=None, **options):
        return real_empty(*size, **options)

    def rendezvous(buffer, group):
        return SimpleNamespace(buffer_ptrs=[buffer.data_ptr()] * group.size())

    with ExitStack() as undo:
        for patch in (
            mock.patch.dict(os.environ, CUDA_HOME="unused"),
            mock.patch.object(sys, "path", [str(wheels.unpacked(wheel)), *sys.path]),
            mock.patch.object(torch.ops, "deep_gemm", Extension(build), create=True),
            mock.patch.object(torch.ops, "load_library"),
            mock.patch.object(torch, "empty", empty),
            mock.patch.multiple(symm_mem, empty=empty, rendezvous=rendezvous),
            mock.patch.object(torch.cuda, "synchronize"),
            mock.patch.object(
                torch.cuda, "get_device_capability", return_value=(10, 0)
            ),
        ):
            undo.enter_context(patch)
        undo.callback(forget, package.partition(".")[0])
        if build == "vllm":
            for parent in ("vllm", "vllm.third_party"):
                made = wheels.module(parent, wheels.unpacked(wheel))
                made.__spec__ = importlib.machinery.ModuleSpec(
                    parent, None, is_package=True
                )
        wheels.module(f"{package}.build_ext", build_extension=lambda *_: None)
        wheels.module(f"{package}.legacy")
        # It looks for its extension as a file.
        with mock.patch.object(Path, "glob", return_value=["_C_extension.so"]):
            library = importlib.import_module(package)
        yield library


def forget(package):
    for name in [own for own in sys.modules if own.partition(".")[0] == package]:
        del sys.modules[name]


_until_exit = ExitStack()


def backend():
    _until_exit.enter_context(installed(os.environ["DEEP_GEMM_BUILD"]))
    return adapters.DeepGEMM(device="cpu")
