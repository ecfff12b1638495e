#include "oracle/cases/registry.h"

namespace tokenyard::oracle::deepep_cases {
namespace {

using enum DType;

/// Odd rounds send FP8, and have biases.
Named<Tensors> payload(const CaseContext& context, Index use = 0) {
  Named<Tensors> inputs = {{"topk_idx", context.ids()}, {"topk_weights", context.weights()}};
  const bool is_fp8 = context.round % 2 == 1 && context.test_case.hidden % 128 == 0;
  inputs["x"] = context.token_rows(is_fp8 ? e4m3fn : bf16, use);
  if (is_fp8)
    inputs["sf"] = context.on_ranks([&](Index rank) {
      return context.plain(f32, {context.tokens(rank), context.test_case.hidden / 128},
                           16 * rank + 5 + use);
    });
  return inputs;
}

Named<Tensors> results(const CaseContext& context, const Capture& sent) {
  Named<Tensors> inputs = {{"topk_idx", context.ids()},
                           {"x", context.results(sent, "recv_x", bf16, 1)},
                           {"topk_weights", values_like(context, sent, "recv_topk_weights", 4)}};
  if (context.round % 2 == 1)
    inputs.insert(
        {{"bias_0", context.token_rows(bf16, 2)}, {"bias_1", context.token_rows(bf16, 3)}});
  return inputs;
}

Finish normal(const CaseContext& context) {
  context.call("deepep.layout", {{"topk_idx", context.ids()}});
  const Recorded sent = context.call("deepep.v1_dispatch", payload(context),
                                     {{"expert_alignment", 1 + context.round % 2 * 3}});
  return [=] { context.call("deepep.v1_combine", results(context, *sent)); };
}

Finish low_latency(const CaseContext& context) {
  const Recorded sent = context.call(
      "deepep.ll_dispatch", {{"topk_idx", context.ids()}, {"x", context.token_rows(bf16, 0)}});
  return [=] {
    context.call("deepep.ll_combine", {{"topk_idx", context.ids()},
                                       {"topk_weights", context.weights()},
                                       {"x", context.results(*sent, "recv_x", bf16, 1)},
                                       {"src_info", outputs_of(*sent, "src_info")},
                                       {"layout_range", outputs_of(*sent, "layout_range")}});
  };
}

/// An operation of its own, so that only a backend that lists it is asked. Its combine is the usual
/// one. The senders' scales differ.
Finish nvfp4(const CaseContext& context) {
  const Tensors scales = context.on_ranks([](Index rank) {
    return float_tensor(f32, {1}, std::vector{100.3F * static_cast<float>(1 + rank % 4)});
  });
  context.call("deepep.nvfp4_ll_dispatch", {{"topk_idx", context.ids()},
                                            {"x", context.token_rows(bf16, 0)},
                                            {"x_global_scale", scales}});
  return nothing_more;
}

/// The last call is the gradient of combine: other rows, in the order of the first.
Finish v2(const CaseContext& context) {
  const Recorded sent = context.call("deepep.dispatch", payload(context));
  return [=] {
    const auto call = [&](const std::string& operation, Named<Tensors> inputs, bool has_weights) {
      inputs["recv_src"] = outputs_of(*sent, "recv_src");
      if (flag(context, "do_expand")) inputs["recv_slots"] = outputs_of(*sent, "recv_slots");
      if (!has_weights) inputs.erase("topk_weights");
      context.call(operation, std::move(inputs));
    };
    call("deepep.combine", results(context, *sent), flag(context, "allow_multiple_reduction"));
    call("deepep.cached_dispatch", payload(context, 6), flag(context, "do_expand"));
  };
}

Finish casts(const CaseContext& context) {
  const Recorded cast = context.call_once(
      "deepep.fp8_cast",
      {{"x",
        context.values(bf16, {context.tokens(0), round_up(context.test_case.hidden, 128)}, 0)}});
  context.call_once("deepep.fp8_cast_back",
                    {{"q", output_of(cast, "q")}, {"sf", output_of(cast, "sf")}});
  return nothing_more;
}

}  // namespace

std::vector<Variant> variants() {
  return {
      Variant("deepep/normal", normal, "deepep.normal", experts_only),
      Variant("deepep/ll", low_latency, "deepep.low_latency", sized, {{"use_fp8", false}},
              {.has_row_for_each_slot = true}),
      Variant("deepep/ll-fp8", low_latency, "deepep.low_latency", sized, {{"use_fp8", true}},
              {.has_row_for_each_slot = true}),
      Variant("deepep/ll-ue8m0", low_latency, "deepep.low_latency", sized,
              {{"use_fp8", true}, {"round_scale", true}, {"use_ue8m0", true}},
              {.has_row_for_each_slot = true}),
      Variant("deepep/ll-nvfp4", nvfp4, "deepep.low_latency", sized, {{"use_fp8", false}},
              {.has_row_for_each_slot = true}),
      Variant("deepep/v2", v2, "deepep.v2", sized_by_node, {{"allow_multiple_reduction", true}},
              {.sums_by_node = true, .takes_repeated_ids = false}),
      Variant("deepep/v2-expanded", v2, "deepep.v2", sized_by_node,
              {{"allow_multiple_reduction", true}, {"do_expand", true}, {"expert_alignment", 4}},
              {.sums_by_node = true, .has_row_for_each_slot = true, .takes_repeated_ids = false}),
      Variant("deepep/v2-one-sum", v2, "deepep.v2_direct", sized_by_node,
              {{"do_expand", true},
               {"expert_alignment", 4},
               {"allow_multiple_reduction", false},
               {"allow_hybrid_mode", false},
               {"deterministic", true}},
              {.has_row_for_each_slot = true, .takes_repeated_ids = false}),
      Variant(
          "deepep/v2-sorted", v2, "deepep.v2", sized_by_node,
          {{"allow_multiple_reduction", true}, {"deterministic", true}, {"expert_alignment", 4}},
          {.sums_by_node = true, .takes_repeated_ids = false}),
      Variant("deepep/v2-no-sync", v2, "deepep.v2_direct", sized_by_node,
              {{"allow_multiple_reduction", true},
               {"allow_hybrid_mode", false},
               {"do_cpu_sync", false}},
              {.takes_repeated_ids = false}),
      Variant("deepep/v2-zero-padded", v2, "deepep.v2", sized_by_node,
              {{"allow_multiple_reduction", true},
               {"do_expand", true},
               {"expert_alignment", 4},
               {"do_zero_padding", true},
               {"do_cpu_sync", false}},
              {.sums_by_node = true, .has_row_for_each_slot = true, .takes_repeated_ids = false}),
      Variant("deepep/casts", casts)};
}

}  // namespace tokenyard::oracle::deepep_cases
