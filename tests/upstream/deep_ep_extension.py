"""DeepEP's real Python on a CPU: the reference takes the place of its compiled extension.

Arguments and results are in the order of csrc/legacy/buffer.hpp and csrc/elastic/buffer.hpp.
"""

import functools
import importlib
import os
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest import mock

import torch
import torch.distributed as dist
import wheels

from tokenyard import adapters, compat
from tokenyard.compat._group import Group
from tokenyard.compat.deep_ep import Config


class EventHandle:
    def current_stream_wait(self):
        pass


def run(operation, inputs, **params):
    return Group(dist.group.WORLD).run(f"deepep.{operation}", inputs, **params)


def nothing(*_):
    return 0


def as_nvfp4(x, global_scale):
    """Codes two to a byte, and scales. The wheel's kernel finds a code from its value's logarithm."""
    blocks = x.float().unflatten(1, (-1, 16))
    scales = global_scale * (blocks.abs().amax(2) / 6)
    scales = scales.clamp(max=448).to(torch.float8_e4m3fn)
    values = (blocks * (global_scale / scales.float())[..., None]).flatten(1)
    steps = (2 * values.abs().log2()).floor() + 2
    codes = torch.where(values.abs() < 1, values.abs() >= 0.5, steps.clamp(max=7))
    codes = (codes + 8 * (values < 0)).to(torch.uint8)
    return codes[:, ::2] | codes[:, 1::2] << 4, scales.view(torch.uint8)


def as_the_kernel_lays_out(rows, hidden):
    experts, count, _ = rows.shape
    tiles = torch.zeros(experts, -(-count // 128), hidden // 64, 32, 4, 4).byte()
    scales = rows[..., hidden // 2 :][..., : hidden // 16].unflatten(2, (-1, 4))
    for row in range(count):
        tiles[:, row // 128, :, row % 32, row % 128 // 32] = scales[:, row]
    return (
        rows[..., : hidden // 2].contiguous().permute(1, 2, 0),
        tiles.view(torch.float8_e4m3fn).permute(3, 4, 1, 5, 2, 0),
    )


class Buffer:
    """V1, on one node."""

    get_local_device_id = get_local_ipc_handle = get_local_nvshmem_unique_id = nothing
    sync = destroy = nothing

    def __init__(self, rank, ranks, *_):
        self.rank, self.ranks = rank, ranks

    def get_num_rdma_ranks(self):
        return 1

    is_available = get_num_rdma_ranks

    def get_dispatch_layout(self, ids, experts, *_):
        own = run("layout", {"topk_idx": ids}, num_experts=experts)
        counts = own.num_tokens_per_rank, None, own.num_tokens_per_expert
        return *counts, own.is_token_in_rank, None

    def intranode_dispatch(self, x, sf, ids, weights, _, __, per_expert, *others):
        inputs = {"x": x, "sf": sf, "topk_idx": ids, "topk_weights": weights}
        experts = len(per_expert)
        own = run(
            "v1_dispatch", inputs, num_experts=experts, expert_alignment=others[3]
        )
        rows = own.recv_x, own.get("recv_sf"), own.recv_topk_idx, own.recv_topk_weights
        counts = own.num_recv_tokens_per_expert.tolist()
        sources = torch.zeros(len(own.recv_x), dtype=torch.int32)
        return *rows, counts, None, None, None, sources, (ids, experts), None

    def intranode_combine(self, x, weights, bias_0, bias_1, _, __, ___, head, *others):
        inputs = {"x": x, "topk_idx": head[0], "topk_weights": weights}
        inputs.update(bias_0=bias_0, bias_1=bias_1)
        own = run("v1_combine", inputs, num_experts=head[1])
        return own.combined_x, own.get("combined_topk_weights"), None

    def low_latency_dispatch(self, x, ids, stats, waits, *others):
        if len(others) == 7:  # sgl-deep-ep 0.1.0
            others = None, *others[:5], False, *others[5:]
        scale, most, experts, fp8, rounds, packs, nvfp4, is_async, has_hook = others
        hidden = x.shape[1]
        if nvfp4:
            message = torch.cat(as_nvfp4(x, scale.flatten()[0]), 1)
            x = torch.nn.functional.pad(message, (0, 2 * hidden - message.shape[1]))
        own = run(
            "ll_dispatch",
            {"x": x.view(torch.bfloat16), "topk_idx": ids},
            num_experts=experts,
            max_tokens=most,
            use_fp8=fp8,
            round_scale=rounds,
            use_ue8m0=packs,
        )
        rows = own.recv_x, own.recv_sf.mT.contiguous().mT if fp8 else None
        if nvfp4:
            rows = as_the_kernel_lays_out(own.recv_x.view(torch.uint8), hidden)
        late = EventHandle() if is_async else None, nothing if has_hook else None
        return *rows, own.recv_count, own.src_info, own.layout_range, *late

    def low_latency_combine(
        self, x, ids, weights, src, ranges, _, most, experts, *more
    ):
        inputs = {"x": x, "topk_idx": ids, "topk_weights": weights}
        inputs.update(src_info=src, layout_range=ranges)
        y = run("ll_combine", inputs, num_experts=experts, max_tokens=most).combined_x
        return y if more[4] is None else more[4].copy_(y), None, None


def domains(*_):
    size = compat.settings.ranks_per_node or dist.get_world_size()
    return dist.get_world_size() // size, size


def logical_domains(_, is_hybrid):
    return domains() if is_hybrid else (1, dist.get_world_size())


class ElasticBuffer:
    """It never sorts: that is for the real Python."""

    destroy = nothing
    get_physical_domain_size = domains

    def __init__(self, *arguments):
        self.is_hybrid, self.in_stages = map(bool, arguments[6:8])

    def get_logical_domain_size(self):
        return logical_domains(None, self.is_hybrid)

    def params(self, experts, most, expands):
        return {
            "num_experts": experts,
            "max_tokens": most,
            "ranks_per_node": domains()[1],
            "allow_hybrid_mode": self.is_hybrid,
            "do_expand": bool(expands),
        }

    def dispatch(self, x, sf, ids, weights, stats, *others):
        cached, (most, experts, alignment, sms, _) = others[:10], others[10:15]
        _, _, is_async, _, copies, syncs, expands, zeroes, _ = others[15:]
        assert sms > 0
        inputs = {"x": x, "sf": sf, "topk_idx": ids, "topk_weights": weights}
        params = self.params(experts, most, expands)
        params.update(expert_alignment=alignment, do_zero_padding=bool(zeroes))
        if cached[0] is None:
            own = run("dispatch", inputs, **params, do_cpu_sync=bool(syncs))
            handle = self.handle(own, ids, alignment)
        else:
            *handle, arrivals, _, metadata, _ = cached
            inputs["recv_src"] = arrivals
            inputs["recv_slots"] = metadata[:, 2:] if expands else None
            own = run("cached_dispatch", inputs, **params, do_cpu_sync=bool(cached[2]))
            handle += metadata, arrivals, None, None
        names = "recv_x", "recv_sf", "recv_topk_idx", "recv_topk_weights"
        event = EventHandle() if is_async else None
        return *map(own.get, names), ids.clone() if copies else None, *handle, event

    @staticmethod
    def handle(own, ids, alignment):
        """The order of arrival stands for the slots of the buffer."""
        metadata = torch.full([len(own.recv_src), 2 + ids.shape[1]], 1 << 30).int()
        metadata[:, 0] = own.recv_src
        if "recv_slots" in own:
            metadata[:, 2:] = own.recv_slots
        ends = torch.nn.functional.pad(own.psum_expert, (1, 0))
        counts = ends[1:] - (ends[:-1] + alignment - 1) // alignment * alignment
        sizes = len(metadata), len(own.recv_x), own.num_recv_tokens_per_expert.tolist()
        sums = own.psum_rank, own.psum_expert, counts
        return *sizes, *sums, metadata, own.recv_src, None, None

    def combine(self, x, weights, bias_0, bias_1, metadata, ids, *others):
        _, _, _, experts, most, _, _, _, _, is_async, _, expands = others
        inputs = {"x": x, "topk_idx": ids, "topk_weights": weights}
        inputs.update(bias_0=bias_0, bias_1=bias_1, recv_src=metadata[:, 0])
        inputs["recv_slots"] = metadata[:, 2:] if expands else None
        params = self.params(experts, most, expands)
        own = run("combine", inputs, **params, allow_multiple_reduction=self.in_stages)
        event = EventHandle() if is_async else None
        return own.combined_x, own.get("combined_topk_weights"), event


class EPBuffer(ElasticBuffer):
    """Of 2.5, which copies no ids, and has no event before the epilogue."""

    context = property(lambda self: self)

    def __init__(self, *arguments):
        super().__init__(None, *arguments)

    def dispatch(self, *given):
        result = super().dispatch(
            *given[:21], None, *given[21:23], False, *given[23:27]
        )
        return result[:4] + result[5:-1], result[-1], None

    def combine(self, *given):
        result = super().combine(*given[:14], None, *given[14:17])
        return result[:2], result[2], None


EXTENSION = {
    **{own.__name__: own for own in (Buffer, ElasticBuffer, EPBuffer, EventHandle)},
    "Config": Config,
    "topk_idx_t": torch.int64,
    "get_physical_domain_size": domains,
    "get_logical_domain_size": logical_domains,
    "get_low_latency_rdma_size_hint": lambda *_: 1 << 30,
    "calculate_elastic_buffer_size": lambda *_: 1 << 30,
    "calculate_ep_buffer_size": lambda *_: 1 << 30,
    **dict.fromkeys(
        [
            "init_jit",
            "get_local_nccl_unique_id",
            "create_nccl_comm",
            "destroy_nccl_comm",
            "get_num_allocation_alignment",
            "get_num_rdma_alignment",
            "get_num_tma_alignment",
        ],
        nothing,
    ),
}


def on_the_cpu(function):
    @functools.wraps(function)
    def moved(*given, device=None, **named):
        return function(*given, **named)

    return moved


@contextmanager
def installed(requirement="sgl-deep-ep"):
    """The wheel's package, on an H100 that is not there."""
    folder = wheels.unpacked(requirement)
    package = next(folder.glob("deep_ep*")).name
    h100 = SimpleNamespace(multi_processor_count=132)
    with (
        mock.patch.dict(os.environ, EP_SUPPRESS_NCCL_CHECK="1", CUDA_HOME="none"),
        mock.patch.object(sys, "path", [str(folder), *sys.path]),
        mock.patch.object(torch, "arange", on_the_cpu(torch.arange)),
        mock.patch.object(torch, "compile", lambda **_: lambda function: function),
        mock.patch.multiple(
            torch.cuda,
            synchronize=nothing,
            get_device_name=lambda: "NVIDIA H100",
            get_device_properties=lambda _: h100,
        ),
    ):
        wheels.module("deep_ep_cpp", **EXTENSION)
        wheels.module(f"{package}._C", **EXTENSION)
        wheels.module(f"{package}.prerequisites", check_prerequisites=lambda **_: None)
        wheels.module(f"{package}.utils.find_pkgs", find_nccl_root=nothing)
        try:
            yield importlib.import_module(package)
        finally:
            for name in [own for own in sys.modules if own.startswith("deep_ep")]:
                if name != __name__:
                    del sys.modules[name]


_for_good = ExitStack()


def backend():
    """For `verify`: the adapter and the wheel that the environment names."""
    compat.settings.adversarial = True
    library = _for_good.enter_context(installed(os.environ["DEEP_EP_WHEEL"]))
    compat.settings.ranks_per_node = int(os.environ["DEEP_EP_NODE"])
    adapter = getattr(adapters, os.environ["DEEP_EP_ADAPTER"])
    return adapter(None if library.__name__ == "deep_ep" else library, "cpu")
