#include <cmath>

#include "oracle/cases/registry.h"

namespace tokenyard::oracle::routing_cases {
namespace {

using enum DType;

/// BF16 logits tie often. The bias makes every key negative, so a dropped group must not count as
/// 0.
Finish gates(const CaseContext& context) {
  const Index top_k = context.test_case.top_k;
  const Index experts = 32;
  const Tensor logits =
      context.plain(context.round % 2 == 0 ? f32 : bf16, {context.tokens(0), experts}, 0);
  std::vector<float> bias = load(context.plain(f32, {experts}, 1, 0.1F).view());
  for (float& value : bias) value -= 1.5F;
  const Named<Tensor> biased = {{"logits", logits}, {"bias", float_tensor(f32, {experts}, bias)}};
  const auto grouped = [&](Params more) {
    more.insert({{"top_k", top_k}, {"num_groups", 4}, {"topk_groups", 2}, {"scale", 2.5}});
    return more;
  };
  context.call_once("routing.softmax_topk", {{"logits", logits}},
                    {{"top_k", top_k}, {"renormalize", context.round % 2 == 0}});
  context.call_once("routing.deepseek_v2", {{"logits", logits}}, grouped({}));
  context.call_once("routing.deepseek_v3", biased, grouped({{"renormalize", true}}));
  context.call_once("routing.megatron_topk", biased, grouped({{"score_function", "sigmoid"}}));
  const Recorded dense = context.call_once("routing.megatron_topk", {{"logits", logits}},
                                           {{"top_k", top_k}, {"score_function", "softmax"}});
  // The second factor gives an expert more room than there are tokens.
  for (const double factor : {0.8, 64.0}) {
    context.call_once("routing.capacity",
                      {{"probs", output_of(dense, "probs")}, {"map", output_of(dense, "map")}},
                      {{"top_k", top_k},
                       {"capacity_factor", factor},
                       {"drop_policy", "probs"},
                       {"pad_to_capacity", context.round % 2 == 1}});
  }
  const Named<Tensor> probs = {
      {"probs", float_tensor(f32, logits.shape(), load(output_of(dense, "probs").view()))}};
  context.call_once(
      "routing.gshard", probs,
      {{"top_k", top_k}, {"capacity", 2}, {"batch_prioritized", context.round % 2 == 1}});
  context.call_once("routing.expert_choice", probs, {{"capacity", context.tokens(0) / 2}});
  std::vector<float> loads = load(context.plain(f32, {2, experts}, 2).view());
  for (float& value : loads) value = std::floor(value * value * 4096);
  context.call_once("routing.eplb", {{"weight", float_tensor(f32, {2, experts}, loads)}},
                    {{"num_replicas", 40}, {"num_groups", 4}, {"num_nodes", 2}, {"num_gpus", 8}});
  return nothing_more;
}

}  // namespace

std::vector<Variant> variants() { return {Variant("routing/gates", gates)}; }

}  // namespace tokenyard::oracle::routing_cases
