"""The Mega MoE of `deep_gemm`, as of deepseek-ai/DeepGEMM@891d57b."""

from typing import Any

import torch
import torch.distributed as dist

from tokenyard._backend import Call
from tokenyard._result import Fields
from tokenyard.adapters._adapter import Adapter
from tokenyard.adapters._recorder import Member, Seen, Tap

_SIZES = (
    "num_experts",
    "num_max_tokens_per_rank",
    "num_topk",
    "hidden",
    "intermediate_hidden",
)
_TOKENS = "x", "x_sf", "topk_idx", "topk_weights"
_POOL = "l1_acts", "l1_acts_sf", "l2_acts", "l2_acts_sf"
_WEIGHTS = "l1_w", "l1_sf", "l2_w", "l2_sf"


def _weights(given: Fields) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """FP4 is int8 there, and scales lie column by column."""
    return [
        (given[f"{own}_w"].view(torch.int8), given[f"{own}_sf"].mT.contiguous().mT)
        for own in ("l1", "l2")
    ]


def _by_name(layers: Any) -> dict[str, torch.Tensor]:
    (l1_w, l1_sf), (l2_w, l2_sf) = layers
    return dict(
        zip(
            _WEIGHTS,
            (l1_w.view(torch.uint8), l1_sf, l2_w.view(torch.uint8), l2_sf),
            strict=True,
        )
    )


class DeepGEMM(Adapter):
    _modules = ("deep_gemm",)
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
    omitted_outputs = "src", "slots", *_POOL

    def quantize_fp8(self, call: Call) -> dict[str, Any]:
        codes, scales = self._library.per_token_cast_to_fp8(
            call.inputs.x, **call.params
        )
        return {"q": codes, "sf": scales}

    def quantize_fp4(self, call: Call) -> dict[str, Any]:
        codes, scales = self._library.per_token_cast_to_fp4(
            call.inputs.x, **call.params
        )
        return {"q": codes.view(torch.uint8), "sf": scales}

    def transform_weights(self, call: Call) -> dict[str, Any]:
        return _by_name(
            self._library.transform_weights_for_mega_moe(*_weights(call.inputs))
        )

    def _buffer(self, call: Call) -> Any:
        return self._library.get_symm_buffer_for_mega_moe(
            dist.group.WORLD, *(call.params[name] for name in _SIZES)
        )

    def buffer_layout(self, call: Call) -> dict[str, Any]:
        own = self._buffer(call)
        numbers = {
            "num_bytes": [own.buffer.nbytes],
            "offsets": [
                getattr(own, name).data_ptr() - own.buffer.data_ptr()
                for name in (*_TOKENS, *_POOL)
            ],
            "rows": [len(own.x), len(own.l1_acts), len(own.l1_acts_sf)],
        }
        own.destroy()
        return {name: torch.tensor(values) for name, values in numbers.items()}

    def forward(self, call: Call) -> None:
        own = self._buffer(call)
        for name in _TOKENS:
            getattr(own, name)[: len(call.inputs.x)].copy_(call.inputs[name])
        stats = call.outputs.recv_stats.zero_()
        clamp = call.params.get("activation_clamp")
        self._library.fp8_fp4_mega_moe(
            call.outputs.y, *_weights(call.inputs), own, stats, activation_clamp=clamp
        )
        # No rank may free its buffer while another reads it.
        call.outputs.y.cpu()
        dist.all_reduce(torch.zeros(1))
        own.destroy()

    def _taps(self) -> list[tuple[Any, str, Tap]]:
        def forward(given: Fields) -> Seen:
            buffer, stats = given.sym_buffer, given.cumulative_local_expert_recv_stats
            params = {name: getattr(buffer, name) for name in _SIZES}
            clamp = (
                None
                if given.activation_clamp == float("inf")
                else given.activation_clamp
            )
            return Seen(
                "mega-moe.forward",
                Member.of(buffer.group),
                {
                    **params,
                    "activation_clamp": clamp,
                    "fast_math": bool(given.fast_math),
                },
                lambda: {
                    **{name: getattr(buffer, name)[: len(given.y)] for name in _TOKENS},
                    **_by_name((given.l1_weights, given.l2_weights)),
                    "recv_stats": stats,
                },
                lambda _: {"y": given.y, "recv_stats": stats},
            )

        return [(self._library, "fp8_fp4_mega_moe", forward)]
