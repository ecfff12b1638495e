"""The Mega MoE of `deep_gemm`, in SGLang's build and in vLLM's."""

import importlib.util
import inspect
import os
import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import torch
import torch.distributed as dist

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._recorder import Member, Seen, Tap
from tokenyard.compat._mega_moe import (
    RING,
    SIZES,
    TOKENS,
    Scaled,
    by_name,
    shared_scale_rows,
)

_CAST_PARAMS = "use_ue8m0", "gran_k", "use_packed_ue8m0"
_COVERED = (
    *(
        "y",
        "l1_weights",
        "l2_weights",
        "sym_buffer",
        "shared_l1_weights",
        "shared_l2_weights",
    ),
    *("cumulative_local_expert_recv_stats", "activation_clamp", "fast_math"),
    # These follow from the buffer's type, choose the tiles alone, or need an option that is not here.
    *(
        "recipe",
        "global_num_tokens",
        "num_tokens_for_block_m",
        "post_expert_norm_eps",
        "rms_eps",
    ),
)
"""The layer's arguments with which the contract holds, whatever their values."""


def _weights(given: Fields, prefix: str = "") -> list[Scaled]:
    """FP4 is int8 there, and scales lie column by column."""
    pairs = (
        (given[f"{prefix}{own}_w"], given[f"{prefix}{own}_sf"]) for own in ("l1", "l2")
    )
    return [
        (
            codes.view(torch.int8) if codes.dtype == torch.uint8 else codes,
            scales.mT.contiguous().mT,
        )
        for codes, scales in pairs
    ]


def _for_capture(l1: Scaled, l2: Scaled, prefix: str = "") -> dict[str, torch.Tensor]:
    def plain(codes: torch.Tensor, scales: torch.Tensor) -> Scaled:
        # `localize` cuts each matrix into slices of rows, and makes those the first axis.
        if codes.dim() > scales.dim():
            codes = codes.movedim(0, -3).flatten(-3, -2)
        return codes.view(torch.uint8) if codes.dtype == torch.int8 else codes, scales

    return by_name(plain(*l1), plain(*l2), prefix)


class DeepGEMM(Adapter):
    """Like vLLM, it takes an installed `deep_gemm`, or else the copy in vLLM."""

    known_versions: Mapping[str, tuple[str, str]] = {
        "sgl-deep-gemm": ("0.2.5", "0.2.5"),
        "vllm": ("0.36.0", "0.36.0"),
    }
    _modules = ("deep_gemm:fp8_fp4_mega_moe",)
    operations = tuple(
        f"mega-moe.{name}"
        for name in (
            "quantize_fp8",
            "quantize_fp4",
            "transform_weights",
            "buffer_layout",
            "forward",
        )
    )
    omitted_outputs = "src", "slots", *RING

    def _imported(self) -> list[Any]:
        carrier = "sgl-deep-gemm"
        if not importlib.util.find_spec("deep_gemm") and importlib.util.find_spec(
            "vllm"
        ):
            carrier = "vllm"
            self._modules = ("vllm.third_party.deep_gemm:fp8_fp4_mega_moe",)
        self.known_versions = {carrier: self.known_versions[carrier]}
        return super()._imported()

    @cached_property
    def _arguments(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self._library.fp8_fp4_mega_moe).parameters

    @property
    def _build(self) -> str | None:
        """Each has an argument that no other build has."""
        marks = {"use_x_scales": "sglang", "num_tokens_for_block_m": "vllm"}
        return next(
            (own for name, own in marks.items() if name in self._arguments), None
        )

    @cached_property
    def stated_params(self) -> Mapping[str, Any]:  # type: ignore[override]
        # Under a scale of 1, 0.75 is halfway between the codes 1 and 2.
        codes, _ = self._library.per_token_cast_to_fp4(torch.tensor([[0.75, 6]]), True)
        return {
            "build": self._build or "891d57b",
            "ties": "toward_zero" if int(codes) & 0xF == 1 else "even",
            "num_sms": int(self._library.get_num_sms()),
        }

    def _other_kernel(self) -> str | None:
        """Why the library would not run the contract's kernel here."""
        if self.device != "cpu":
            major, minor = torch.cuda.get_device_capability()
            if major != 10:
                return f"the FP8 x FP4 kernel needs a GPU of the sm_100 family, and this is sm_{major}{minor}"
        if self._build == "sglang" and int(os.environ.get("DG_USE_FP8_COMBINE") or 0):
            return "the contract does not cover DG_USE_FP8_COMBINE"
        return None

    def refuse(self, params: Fields) -> str | None:
        way = params.variant.partition("/")[2]
        if way == "casts":
            return None
        if self._build is None and way != "layer":
            return "this build of DeepGEMM is neither SGLang's nor vLLM's"
        return self._other_kernel()

    def _cast(self, kind: str, call: Call) -> Any:
        options = {
            name: call.params[name] for name in _CAST_PARAMS if name in call.params
        }
        return getattr(self._library, f"per_token_cast_to_{kind}")(
            call.inputs.x, **options
        )

    def quantize_fp8(self, call: Call) -> dict[str, Any]:
        codes, scales = self._cast("fp8", call)
        return {"q": codes, "sf": scales}

    def quantize_fp4(self, call: Call) -> dict[str, Any]:
        codes, scales = self._cast("fp4", call)
        return {"q": codes.view(torch.uint8), "sf": scales}

    def transform_weights(self, call: Call) -> dict[str, Any]:
        return _for_capture(
            *self._library.transform_weights_for_mega_moe(*_weights(call.inputs))
        )

    def _buffer(self, call: Call) -> Any:
        shared = call.params.get("num_shared_experts")
        return self._library.get_symm_buffer_for_mega_moe(
            dist.group.WORLD,
            *(call.params[name] for name in SIZES),
            **({"num_shared_experts": shared} if shared else {}),
        )

    def buffer_layout(self, call: Call) -> dict[str, Any]:
        own = self._buffer(call)
        shared = "shared_l1_acts_sf", "shared_l2_acts", "shared_l2_acts_sf"
        views = (
            *TOKENS,
            *(shared if call.params.get("num_shared_experts") else ()),
            *RING,
        )
        numbers = {
            "num_bytes": [own.buffer.nbytes],
            "offsets": [
                getattr(own, name).data_ptr() - own.buffer.data_ptr() for name in views
            ],
            "rows": [len(own.x), len(own.l1_acts), len(own.l1_acts_sf)],
        }
        own.destroy()
        return {name: torch.tensor(values) for name, values in numbers.items()}

    def forward(self, call: Call) -> None:
        own, tokens = self._buffer(call), len(call.inputs.x)
        for name in TOKENS:
            getattr(own, name)[:tokens].copy_(call.inputs[name])
        shared = {}
        if call.params.get("num_shared_experts"):
            l1, l2 = _weights(call.inputs, "shared_")
            shared = {"shared_l1_weights": l1, "shared_l2_weights": l2}
            block_m = self._library.get_block_m_for_mega_moe(
                own.group.size(),
                own.num_experts,
                len(own.x),
                tokens,
                own.num_topk,
                own.mma_type,
            )
            own.shared_l1_acts_sf[shared_scale_rows(tokens, block_m)] = call.inputs.x_sf
        self._library.fp8_fp4_mega_moe(
            call.outputs.y,
            *_weights(call.inputs),
            own,
            cumulative_local_expert_recv_stats=call.outputs.recv_stats.zero_(),
            activation_clamp=call.params.get("activation_clamp"),
            **shared,
        )
        # No rank may free its buffer while another reads it.
        call.outputs.y.cpu()
        dist.all_reduce(torch.zeros(1))
        own.destroy()

    def _uncovered(self, given: Fields) -> str | None:
        """Why a call's right answer is not the contract's."""
        for name, value in given.items():
            if name not in _COVERED and (
                isinstance(value, torch.Tensor)
                or value != self._arguments[name].default
            ):
                return (
                    f"the contract covers only {name}={self._arguments[name].default!r}"
                )
        shared = given.get("shared_l1_weights")
        if (
            getattr(given.sym_buffer, "mma_type", "fp8xfp4") != "fp8xfp4"
            or given.l1_weights[0].dtype not in (torch.int8, torch.uint8)
            or given.y.dtype != torch.bfloat16
            or isinstance(shared, torch.Tensor)
        ):
            return "the contract covers only FP8 tokens, FP4 routed experts, FP8 shared ones and a BF16 result"
        return self._other_kernel()

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        def forward(given: Fields) -> Seen | None:
            if reason := self._uncovered(given):
                warnings.warn(f"a call is not recorded: {reason}", stacklevel=3)
                return None
            buffer, stats = given.sym_buffer, given.cumulative_local_expert_recv_stats
            clamp, shared = given.activation_clamp, given.get("shared_l2_weights")
            # A word of scales stands for 128 columns.
            shared_width = 128 * shared[1].shape[-1] if shared else 0
            return Seen(
                "mega-moe.forward",
                Member.of(buffer.group),
                {
                    **{name: getattr(buffer, name) for name in SIZES},
                    "build": self._build,
                    "num_shared_experts": shared_width // buffer.intermediate_hidden,
                    "activation_clamp": None if clamp == float("inf") else clamp,
                    "fast_math": bool(given.fast_math),
                },
                lambda: {
                    **{name: getattr(buffer, name)[: len(given.y)] for name in TOKENS},
                    **_for_capture(given.l1_weights, given.l2_weights),
                    **(
                        _for_capture(given.shared_l1_weights, shared, "shared_")
                        if shared
                        else {}
                    ),
                    "recv_stats": stats,
                },
                lambda _: {"y": given.y, "recv_stats": stats},
            )

        return [(self._library, "fp8_fp4_mega_moe", forward)]
