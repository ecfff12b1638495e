"""All six adapters as one backend: on the stand-ins, or on copies of them with a fault each."""

import torch
import torch.distributed as dist

import tokenyard
from tokenyard import adapters
from tokenyard.compat import (
    deep_ep,
    deep_gemm,
    flashinfer,
    mindspeed,
    mscclpp,
    token_switch,
)


class StandIns(tokenyard.Backend):
    def __init__(self):
        self.all = [
            adapters.TokenSwitch(token_switch),
            adapters.FlashInfer(flashinfer),
            adapters.DeepGEMM(deep_gemm),
            adapters.MindSpeed(mindspeed),
            adapters.MSCCLPP(mscclpp),
            adapters.DeepEP(deep_ep),
            adapters.DeepEPV2(deep_ep),
        ]
        self.operations = [name for own in self.all for name in own.operations]
        self.omitted_outputs = [
            name for own in self.all for name in own.omitted_outputs
        ]
        change(mindspeed, "dispatch_preprocess", before=as_upstream_counts)

    def serving(self, params):
        contract = params.variant.partition("/")[0]
        own = [
            one
            for one in self.all
            if any(name.startswith(contract) for name in one.operations)
        ]
        return next((one for one in own if not one.refuse(params)), own[0])

    def refuse(self, params):
        return self.serving(params).refuse(params)

    def open(self, params):
        self.current = self.serving(params)
        self.current.open(params)

    def call(self, call):
        return self.current.call(call)

    def close(self):
        self.current.close()


def as_upstream_counts(ids, experts, group):
    """None of this runs on a CPU but for the adapter."""
    own = torch.histc(ids.view(-1), bins=experts, min=0, max=experts)
    everyones = own.new_empty(
        group.size(), experts, device=torch.accelerator.current_device_index()
    )
    dist.all_gather_into_tensor(everyones, own, group=group)
    assert everyones[group.rank()].sum() == ids.numel()
    return ids, experts, group


def change(
    owner, name, before=lambda *given: given, after=lambda result, *given: result
):
    right = getattr(owner, name)
    setattr(
        owner,
        name,
        lambda *given, **named: after(right(*before(*given), **named), *given),
    )


def swap_rows(_, switch, routing, tokens, weights, rows, *others):
    rows.data[[0, 1]] = rows.data[[1, 0]]


def zero_tail(_, rows, totals, indices, output, *others):
    output[:, -4:] = 0


def swap_cached_rows(result, *_):
    """A handle's second dispatch has an order of its own."""
    rows, ids, _, handle, _ = result
    if hasattr(handle, "was_used"):
        rows[:2], ids[:2] = rows[:2].flip(0), ids[:2].flip(0)
    handle.was_used = True
    return result


def with_one_global_scale(right):
    def dispatch(*given, use_nvfp4=False, **named):
        if use_nvfp4:
            named["x_global_scale"] = torch.ones(1)
        return right(*given, use_nvfp4=use_nvfp4, **named)

    return dispatch


def faulty():
    change(token_switch.TokenSwitchNCCL, "_dispatch", after=swap_rows)
    change(flashinfer.kernels, "alltoallv", after=zero_tail)
    change(
        flashinfer.NVLinkOneSidedAlltoAll, "combine", after=lambda sums, *_: sums * 3
    )
    change(deep_gemm, "fp8_fp4_mega_moe", after=lambda _, y, *others: y.mul_(2))
    change(
        mindspeed,
        "alltoall_combine",
        before=lambda rows, weights, *others: (rows, weights * weights, *others),
    )
    change(
        mscclpp.Comm,
        "run",
        before=lambda comm, x, config: (
            comm,
            x,
            mscclpp.TunedConfig("default_allreduce_rsag")
            if "packet" in config.algorithm
            else config,
        ),
    )
    change(
        deep_ep.Buffer,
        "low_latency_combine",
        before=lambda buffer, x, ids, weights, handle: (
            buffer,
            x,
            ids,
            weights * 0 + 1,
            handle,
        ),
    )
    deep_ep.Buffer.low_latency_dispatch = with_one_global_scale(
        deep_ep.Buffer.low_latency_dispatch
    )
    change(deep_ep.ElasticBuffer, "dispatch", after=swap_cached_rows)
    return StandIns()
