"""FlashInfer's own Python on a CPU. The reference takes the place of its compiled modules, and plain
tensors that of its symmetric memory. Each function changes the process for good."""

import contextlib
import functools
import importlib
import os
import re
import runpy
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import torch
import torch.distributed as dist
import wheels

from tokenyard import adapters
from tokenyard.compat._group import Group, evaluate_all

CURRENT = "flashinfer-python"
SINGLE_GPU = "flashinfer-python==0.6.17"
SPLIT = "flashinfer.moe_ep.backends.split.comm"
PAYLOADS = "hidden_states", "hidden_states_scale", "topk_ids", "topk_weights"
_cache = tempfile.TemporaryDirectory()


def imported(requirement, name):
    sys.path.insert(0, str(wheels.unpacked(requirement)))
    os.environ["FLASHINFER_WORKSPACE_BASE"] = _cache.name
    os.environ["FLASHINFER_CUDA_ARCH_LIST"] = "9.0a"
    for absent in ("tvm_ffi", "pynvml", "requests", "cuda", "cuda.bindings"):
        sys.modules[absent] = MagicMock(NVMLError=OSError)
    sys.modules["flashinfer.cuda_utils"] = MagicMock()
    return importlib.import_module(name)


def compiled(module):
    """In place of a `gen_*_module`."""
    return lambda: SimpleNamespace(build_and_load=lambda: module)


def exported(requirement, *files):
    """The names that a module's C++ gives to Python, numbered."""
    folder = wheels.unpacked(requirement) / "flashinfer/data/csrc"
    text = "".join((folder / own).read_text() for own in files)
    names = re.findall(r'"MOE_A2A_(\w+)"', text)
    return {name: number for number, name in enumerate(names)}


class TwoSided:
    """The stand-in's kernels behind the compiled module's arguments."""

    def __init__(self):
        from tokenyard.compat.flashinfer import kernels

        self.kernels, self.later = kernels, lambda work: work()
        self.moe_comm = kernels.alltoallv
        self.set_moe_max_usable_sm_count = kernels.set_max_usable_sm_count
        self.get_moe_commworkspace_size_per_rank = kernels.comm_workspace_size_per_rank
        self.get_moe_prepare_workspace_size_per_rank = (
            kernels.prepare_workspace_size_per_rank
        )

    def moe_prepare(self, ids, scales, stats, workspace, *others):
        (
            own_ids,
            sent,
            received,
            rows,
            _,
            slots,
            _,
            tokens,
            _,
            own_scales,
            all_stats,
            *sizes,
        ) = others
        results = self.kernels.prepare(ids, scales, stats, workspace, *sizes)
        outputs = own_ids, own_scales, sent, tokens, received, rows, slots, all_stats
        for output, result in zip(outputs, results, strict=True):
            if output is not None:
                self.later(functools.partial(output.copy_, result))


def put(space, start, tensor):
    space[start : start + tensor.nbytes] = tensor.flatten().view(torch.uint8)


def table_at(space, start, tokens, top_k):
    return (
        space[start : start + 4 * tokens * top_k].view(torch.int32).view(tokens, top_k)
    )


class OneSided:
    """`nvlink_one_sided_alltoall.cu`, on a Blackwell GPU, with a layout of its own."""

    def __init__(self):
        names = exported(
            CURRENT,
            "nv_internal/tensorrt_llm/thop/moe/communication/moeAlltoAllMeta.h",
            "nvlink_one_sided_alltoall.cu",
        )
        self.names = names | {
            "NUM_METAINFO_FIELDS": len(names),
            "MAX_RANKS": 256,
            "MAX_PAYLOADS": 4,
            "WORKSPACE_ALIGNMENT": 256,
            "SENTINEL_MAX_RANKS": 64,
            "SENTINEL_MAX_TOP_K": 22,
        }
        self.formats = {
            names[f"SENTINEL_FORMAT_{theirs}"]: ours
            for theirs, ours in (("BF16", "BF16"), ("FP8_BLOCK128", "DeepSeekFp8"))
        }

    def at(self, metainfo, name):
        return int(metainfo[self.names[f"{name}_INDEX"]])

    def moe_a2a_get_metainfo_index_pairs(self):
        return [f"MOE_A2A_{name}" for name in self.names], self.names.values()

    def moe_a2a_sentinel_available(self):
        return True

    def moe_a2a_sentinel_row_bytes(self, kind, hidden, top_k):
        sizes = (
            (2 * hidden, 0) if self.formats[kind] == "BF16" else (hidden, hidden // 32)
        )
        return *sizes, 1, 1

    def moe_a2a_get_workspace_layout(
        self, ranks, most, top_k, sent, returned, _, stats, cft, metainfo
    ):
        metainfo.zero_()
        end = 256
        for name, size in (
            ("TOPK_TARGET_RANKS", 4 * most * top_k),
            ("TOPK_TARGET_INDICES", 4 * most * top_k),
            ("EPLB_GATHERED_STATS", 4 * ranks * stats),
            ("DISPATCH_PAYLOAD", sent),
            ("COMBINE_INPUT", returned),
        ):
            metainfo[self.names[f"{name}_OFFSET_INDEX"]] = end
            end += -(-size // 256) * 256
        metainfo[self.names["COMBINE_INPUT_SIZE_INDEX"]] = returned
        metainfo[self.names["WORKSPACE_SIZE_INDEX"]] = end

    def moe_a2a_sentinel_extend_workspace_layout(self, metainfo, most, kind, hidden):
        metainfo[self.names["SENTINEL_PAYLOAD_FORMAT_INDEX"]] = kind

    def moe_a2a_initialize(self, workspace, metainfo, rank, ranks):
        workspace.fill_(0x55)

    def moe_a2a_dispatch(
        self,
        ids,
        payloads,
        workspace,
        metainfo,
        most,
        rank,
        ranks,
        top_k,
        experts,
        stats,
        cft,
        id_index,
        invalid_id,
        is_sentinel,
        *_,
    ):
        has_scale = payloads[1] is not ids
        names = [own for own in PAYLOADS if has_scale or own != "hidden_states_scale"]
        inputs = dict(zip(names, payloads, strict=False))
        params = {}
        if is_sentinel:
            kind = self.formats[self.at(metainfo, "SENTINEL_PAYLOAD_FORMAT")]
            params = {"sync_protocol": "sentinel", "dispatch_format": kind}
        found = Group(dist.group.WORLD).run(
            "nvlink-one-sided.dispatch",
            {**inputs, "eplb_local_stats": stats},
            num_experts=experts,
            max_tokens=most,
            invalid_expert_id=invalid_id,
            **params,
        )
        for name in {
            "topk_target_ranks",
            "topk_target_indices",
            "eplb_gathered_stats",
        } & set(found):
            put(
                workspace[rank],
                self.at(metainfo, f"{name.upper()}_OFFSET"),
                found[name],
            )
        starts = [self.at(metainfo, "DISPATCH_PAYLOAD_OFFSET")]
        for name in inputs:
            put(workspace[rank], starts[-1], found[f"recv_{name}"])
            starts.append(starts[-1] + -(-found[f"recv_{name}"].nbytes // 128) * 128)
        others = "COMBINE_INPUT_OFFSET", "EPLB_GATHERED_STATS_OFFSET"
        return starts[:-1], *(self.at(metainfo, own) for own in others)

    def moe_a2a_sanitize_expert_ids(self, *_):
        """The reference's dispatch has done it."""

    def moe_a2a_combine(
        self,
        payload,
        tokens,
        workspace,
        metainfo,
        most,
        rank,
        ranks,
        top_k,
        start,
        is_inside,
        is_fp8,
        cft,
        has_mask,
        mask,
        output,
        timeout,
        pdl,
        is_sentinel,
    ):
        names = ["topk_target_ranks", "topk_target_indices"][: 2 - is_sentinel]
        tables = {
            name: table_at(
                workspace[rank],
                self.at(metainfo, f"{name.upper()}_OFFSET"),
                tokens,
                top_k,
            )
            for name in names
        }
        found = Group(dist.group.WORLD).run(
            "nvlink-one-sided.combine",
            {"expert_output": payload.flatten(0, 1), **tables},
            max_tokens=most,
            sync_protocol="sentinel" if is_sentinel else "fence",
            low_precision_combine=is_fp8,
        )
        output.copy_(found.output)


class Memory:
    """In place of `MnnvlMemory`, which calls the driver."""

    def __init__(self, mapping, size):
        self.shape = mapping.tp_size, size

    @staticmethod
    def initialize():
        pass

    @staticmethod
    def set_comm_from_config(mapping, config):
        Memory.get_comm = lambda mapping: config.comm_backend

    def as_torch_strided_tensor(self, dtype):
        from tokenyard.compat.flashinfer._workspace import workspace_of

        if dtype == torch.uint64:
            return workspace_of(Group(dist.group.WORLD), self.shape[1])
        return torch.zeros(self.shape, dtype=dtype)


@functools.cache
def moe_ep():
    library = imported(CURRENT, "flashinfer.moe_ep")
    jit = importlib.import_module("flashinfer.jit.comm")
    jit.gen_nvlink_one_sided_alltoall_module = compiled(OneSided())
    jit.gen_nvlink_two_sided_alltoall_module = compiled(TwoSided())
    importlib.import_module("flashinfer.comm.mnnvl").MnnvlMemory = Memory
    for name in ("common", "one_sided.communication", "two_sided.communication"):
        sys.modules[f"{SPLIT}.nvlink_{name}"].nvlink_platform_supported = lambda: True
    torch.cuda.current_device = lambda: 0
    torch.cuda.get_device_properties = lambda _: SimpleNamespace(major=10, minor=0)
    torch.cuda.synchronize = lambda: None
    return library


def adapter():
    imported(CURRENT, "flashinfer.moe_ep")
    # With a tokenyard that lacks what the fakes need, it is still the adapter that fails.
    with contextlib.suppress(ImportError):
        moe_ep()
    return adapters.FlashInfer(device="cpu")


class OneSidedOnStreams:
    """`trtllm_moe_alltoall.cu`, with all ranks in this process. A call runs once the last makes it."""

    def __init__(self):
        self.names = exported(
            SINGLE_GPU, "nv_internal/tensorrt_llm/thop/moeAlltoAllMeta.h"
        )
        self.waiting = []

    def moe_a2a_get_metainfo_index_pairs(self):
        return [f"MOE_A2A_{name}" for name in self.names], self.names.values()

    def moe_a2a_get_aux_data_size(self, ranks, most, stats):
        return 3 << 14

    def moe_a2a_initialize(self, workspace, rank, ranks, most, stats):
        metainfo = torch.zeros(len(self.names), dtype=torch.int64)
        metainfo[self.names["TOPK_SEND_INDICES_OFFSET_INDEX"]] = 1 << 14
        return metainfo

    def launch(self, operation, ranks, inputs, finish, **params):
        self.waiting.append((inputs, finish))
        if len(self.waiting) < ranks:
            return
        everyones, finishes = zip(*self.waiting, strict=True)
        self.waiting.clear()
        outputs = evaluate_all(
            operation, everyones, kernels="trtllm_moe_alltoall", **params
        )
        for own, found in zip(finishes, outputs, strict=True):
            own(found)

    def moe_a2a_dispatch(
        self,
        ids,
        payloads,
        workspace,
        metainfo,
        most,
        rank,
        ranks,
        top_k,
        experts,
        pdl,
        stats,
        *_,
    ):
        inputs = dict(
            zip(("hidden_states", "topk_ids", "topk_weights"), payloads, strict=True)
        )
        sizes = [ranks * most * own.shape[1] * own.itemsize for own in payloads]
        starts = [(3 << 14) + sum(sizes[:count]) for count in range(len(sizes) + 1)]
        names = "topk_target_ranks", "topk_target_indices", "eplb_gathered_stats"

        def finish(found):
            outputs = *names, *(f"recv_{name}" for name in inputs)
            for name, start in zip(
                outputs, (0, 1 << 14, 2 << 14, *starts), strict=False
            ):
                put(workspace[rank], start, found[name])

        self.launch(
            "nvlink-one-sided.dispatch",
            ranks,
            {**inputs, "eplb_local_stats": stats},
            finish,
            num_experts=experts,
            max_tokens=most,
            invalid_expert_id=experts,
        )
        self.unset_id, base = experts, rank * workspace.stride(0)
        return (
            [base + own for own in starts[:-1]],
            sizes,
            starts[-1],
            base + (2 << 14),
            len(stats),
        )

    def moe_a2a_sanitize_expert_ids(
        self, ids, workspace, metainfo, rank, invalid_id, pdl
    ):
        ids[ids == self.unset_id] = invalid_id

    def moe_a2a_combine(
        self,
        payload,
        tokens,
        workspace,
        metainfo,
        most,
        rank,
        ranks,
        top_k,
        start,
        is_inside,
        dtype,
        scales,
        scale,
        layout,
        is_fp8,
        *_,
    ):
        output = payload.new_empty(tokens, payload.shape[2])
        inputs = {
            "expert_output": payload.flatten(0, 1),
            "topk_target_ranks": table_at(workspace[rank], 0, tokens, top_k),
            "topk_target_indices": table_at(workspace[rank], 1 << 14, tokens, top_k),
        }
        self.launch(
            "nvlink-one-sided.combine",
            ranks,
            inputs,
            lambda found: output.copy_(found.output),
            max_tokens=most,
            low_precision_combine=is_fp8,
        )
        return output


class Streams(torch.overrides.TorchFunctionMode):
    """Tensors stay on the CPU, and what follows an exchange on its stream waits for `synchronize`."""

    def __init__(self):
        super().__init__()
        self.queued = []

    def synchronize(self):
        while self.queued:
            self.queued.pop(0)()

    def __torch_function__(self, function, types, arguments=(), named=None):
        named = {key: own for key, own in (named or {}).items() if key != "device"}
        if function is torch.Tensor.cuda:
            return arguments[0].clone()
        if function is torch.zeros and named.get("dtype") == torch.uint64:
            return function(1, **named).expand(arguments)
        result = function(*arguments, **named)
        if function is torch.sum:
            self.queued.append(lambda: result.copy_(arguments[0].sum(**named)))
        return result


def run_gpu_script(**faults):
    """With this process's arguments. `faults` take the place of two-sided kernels."""
    two_sided = imported(SINGLE_GPU, "flashinfer.comm.trtllm_alltoall")
    one_sided = importlib.import_module("flashinfer.comm.trtllm_moe_alltoall")
    streams, kernels = Streams(), TwoSided()
    vars(kernels).update(later=streams.queued.append, **faults)
    two_sided.gen_comm_alltoall_module = compiled(kernels)
    one_sided.gen_moe_alltoall_module = compiled(OneSidedOnStreams())
    vars(torch.cuda).update(
        is_available=lambda: True,
        get_device_name=lambda: "no GPU",
        get_device_properties=lambda _: SimpleNamespace(multi_processor_count=132),
        Stream=object,
        stream=contextlib.nullcontext,
        synchronize=streams.synchronize,
    )
    with streams:
        runpy.run_path(str(Path(__file__).parents[1] / "gpu/flashinfer_captures.py"))
