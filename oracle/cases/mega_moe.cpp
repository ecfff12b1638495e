#include "oracle/cases/registry.h"

namespace tokenyard::oracle::mega_moe_cases {
namespace {

using enum DType;

/// At the least sizes that the kernel takes, with two experts on each rank.
Finish mega_moe_layer(const CaseContext& context) {
  const TestCase& test_case = context.test_case;
  constexpr Index size = 512;
  constexpr Index local = 2;
  const Index top_k = std::min(test_case.top_k, local * test_case.ranks);
  const Params packed = {{"gran_k", 32}, {"use_ue8m0", true}, {"use_packed_ue8m0", true}};
  Named<Tensor> plain;
  for (const auto& [layer, rows] : Named<Index>{{"l1", 2 * size}, {"l2", size}}) {
    const Recorded fp4 =
        context.call_once("mega-moe.quantize_fp4",
                          {{"x", context.plain(bf16, {local * rows, size}, rows, 0.03F)}}, packed);
    context.call_once("mega-moe.dequantize_fp4",
                      {{"q", output_of(fp4, "q")}, {"sf", output_of(fp4, "sf")}},
                      {{"gran_k", 32}, {"use_packed_ue8m0", true}});
    (plain[layer + "_w"] = output_of(fp4, "q")).reshape({local, rows, size / 2});
    (plain[layer + "_sf"] = output_of(fp4, "sf")).reshape({local, rows, size / 128});
  }
  context.call_once("mega-moe.requantize",
                    {{"a", context.plain(f32, {context.tokens(0), size}, 1)}});
  const Recorded weights = context.call_once("mega-moe.transform_weights", plain);
  Named<Tensors> inputs;
  for (const auto& [name, tensor] : weights->ranks[0].outputs) inputs[name] = {tensor};
  for (Index rank = 0; rank < test_case.ranks; ++rank) {
    const Index tokens = context.tokens(rank);
    const Recorded x =
        context.call_once("mega-moe.quantize_fp8",
                          {{"x", context.plain(bf16, {tokens, size}, 16 * rank + 2)}}, packed);
    // The case's first id, and the experts after it, so that none is named twice.
    std::vector<Index> ids(tokens * top_k);
    for (Index slot = 0; slot < tokens * top_k; ++slot) {
      const Index* own =
          &test_case
               .ids[test_case.rounds[context.round].handle][rank][slot / top_k * test_case.top_k];
      ids[slot] = own[slot % top_k] < 0
                      ? -1
                      : (std::max<Index>(own[0], 0) + slot % top_k) % (local * test_case.ranks);
    }
    inputs["x"].push_back(output_of(x, "q"));
    inputs["x_sf"].push_back(output_of(x, "sf"));
    inputs["topk_idx"].push_back(integer_tensor(i64, {tokens, top_k}, ids));
    inputs["topk_weights"].push_back(context.plain(f32, {tokens, top_k}, 16 * rank + 3));
  }
  const Params shape = {{"num_experts", local * test_case.ranks},
                        {"num_max_tokens_per_rank", test_case.max_tokens},
                        {"num_topk", top_k},
                        {"hidden", size},
                        {"intermediate_hidden", size}};
  context.call("mega-moe.buffer_layout", {}, shape);
  Params clamped = shape;
  clamped["activation_clamp"] = 2.0;
  context.call("mega-moe.forward", std::move(inputs), clamped);
  return nothing_more;
}

}  // namespace

std::vector<Variant> variants() { return {Variant("mega-moe/layer", mega_moe_layer)}; }

}  // namespace tokenyard::oracle::mega_moe_cases
