#include "oracle/cases/registry.h"

namespace tokenyard::oracle::mega_moe_cases {
namespace {

using enum DType;

constexpr Index layer_width = 512;  // The least that every build takes.

/// The reference is slow, so the extremes are mild ones. Each case has the sizes that it really
/// runs.
bool fit_layer(TestCase& test_case, const Params& /*stated*/) {
  if (test_case.has_own_shape()) return true;
  const bool has_many = test_case.name == "many-experts";
  test_case.local_experts = has_many ? 5 : 2;
  test_case.hidden = test_case.hidden > 2048 ? 1536 : layer_width;
  test_case.top_k = std::min({test_case.top_k, test_case.experts(), Index{8}});
  test_case.max_tokens = std::min<Index>(test_case.max_tokens, 260);
  if (has_many || test_case.hidden > layer_width) test_case.rounds.resize(1);
  return test_case.name != "degenerate-values" && test_case.name != "256-experts";
}

bool fit_shared(TestCase& test_case, const Params& stated) {
  return test_case.name != "many-experts" && fit_layer(test_case, stated);
}

/// With those of SGLang's build on a B200. A backend may state others.
Params of_build(Params params) {
  params.insert({{"build", "sglang"}, {"ties", "even"}, {"num_sms", 148}});
  return params;
}

Params scales(bool packed = true) {
  return of_build({{"gran_k", 32}, {"use_ue8m0", packed}, {"use_packed_ue8m0", packed}});
}

Params layer_shape(const TestCase& test_case, Index local, Index hidden, Index shared) {
  return of_build({{"num_experts", local * test_case.ranks},
                   {"num_max_tokens_per_rank", test_case.max_tokens},
                   {"num_topk", std::min(test_case.top_k, local * test_case.ranks)},
                   {"hidden", hidden},
                   {"intermediate_hidden", layer_width},
                   {"num_shared_experts", shared}});
}

/// They are plain PyTorch, so any GPU runs them. Whole numbers make ties.
Finish casts(const CaseContext& context) {
  const Shape shape = {context.test_case.max_tokens, 4 * context.test_case.hidden + 8};
  for (const bool packed : {true, false}) {
    const Tensor x = context.values(packed ? bf16 : f32, shape, 0);
    context.call_once("mega-moe.quantize_fp8", {{"x", x}}, scales(packed));
    const Recorded fp4 = context.call_once("mega-moe.quantize_fp4", {{"x", x}}, scales(packed));
    context.call_once("mega-moe.dequantize_fp4",
                      {{"q", output_of(fp4, "q")}, {"sf", output_of(fp4, "sf")}}, scales(packed));
  }
  context.call_once("mega-moe.requantize", {{"a", context.plain(f32, {shape[0], layer_width}, 1)}},
                    of_build({}));
  return nothing_more;
}

/// vLLM's build has a ring only at the second width.
Finish buffer(const CaseContext& context) {
  const TestCase& test_case = context.test_case;
  context.call("mega-moe.buffer_layout", {},
               context.round == 0 ? layer_shape(test_case, 2, layer_width, 0)
                                  : layer_shape(test_case, test_case.local_experts, 2560, 0));
  return nothing_more;
}

/// The four transformed tensors of that many experts, with the codes as bytes.
Named<Tensor> weights(const CaseContext& context, const std::string& cast, Index experts) {
  const Index hidden = round_up(context.test_case.hidden, layer_width);
  Named<Tensor> plain;
  for (const auto& [layer, rows, columns] :
       {std::tuple<std::string, Index, Index>{"l1", 2 * layer_width, hidden},
        {"l2", hidden, layer_width}}) {
    const Tensor values = context.plain(bf16, {experts * rows, columns},
                                        (layer == "l1" ? 1024 : 512) + experts, 0.03F);
    const Recorded made = context.call_once(cast, {{"x", values}}, scales());
    Tensor codes = output_of(made, "q");
    plain[layer + "_w"] = Tensor({codes.view().data, u8, {experts, rows, codes.shape()[1]}});
    (plain[layer + "_sf"] = output_of(made, "sf")).reshape({experts, rows, columns / 128});
  }
  return context.call_once("mega-moe.transform_weights", plain)->ranks[0].outputs;
}

template <Index SharedExperts>
Finish fused_layer(const CaseContext& context) {
  // Rounds differ only in their seeds here, and the reference is slow.
  if (SharedExperts > 0 && context.round > 0) return nothing_more;
  const TestCase& test_case = context.test_case;
  const Index layer_experts = test_case.local_experts;
  const Index hidden = round_up(test_case.hidden, layer_width);
  Params params = layer_shape(test_case, layer_experts, hidden, SharedExperts);
  params["activation_clamp"] = 2.0;
  const Index top_k = test_case.top_k;
  Named<Tensors> inputs = {{"topk_idx", context.ids()}};
  for (const auto& [name, tensor] : weights(context, "mega-moe.quantize_fp4", layer_experts))
    inputs[name] = {tensor};
  if (SharedExperts > 0) {
    for (const auto& [name, tensor] : weights(context, "mega-moe.quantize_fp8", 1)) {
      ConstView matrix = tensor.view().row(0);
      if (matrix.dtype == u8) matrix.dtype = e4m3fn;
      inputs["shared_" + name] = {Tensor(matrix)};
    }
  }
  for (Index rank = 0; rank < test_case.ranks; ++rank) {
    const Index tokens = context.tokens(rank);
    const Recorded x =
        context.call_once("mega-moe.quantize_fp8",
                          {{"x", context.plain(bf16, {tokens, hidden}, 16 * rank + 2)}}, scales());
    inputs["x"].push_back(output_of(x, "q"));
    inputs["x_sf"].push_back(output_of(x, "sf"));
    inputs["topk_weights"].push_back(context.plain(f32, {tokens, top_k}, 16 * rank + 3));
  }
  context.call("mega-moe.forward", std::move(inputs), std::move(params));
  return nothing_more;
}

}  // namespace

std::vector<Variant> variants() {
  return {Variant("mega-moe/casts", casts), Variant("mega-moe/buffer", buffer),
          Variant("mega-moe/layer", fused_layer<0>, "", nullptr, {}, {.fit = fit_layer}),
          Variant("mega-moe/shared-expert", fused_layer<1>, "", nullptr, {}, {.fit = fit_shared})};
}

}  // namespace tokenyard::oracle::mega_moe_cases
