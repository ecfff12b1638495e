#include <cmath>

#include "oracle/cases/registry.h"

namespace tokenyard::oracle::routing_cases {
namespace {

using enum DType;

Index experts_of(const TestCase& test_case) { return round_up(test_case.experts(), 32); }

Params sizes(const TestCase& test_case) { return {{"num_experts", experts_of(test_case)}}; }

/// The bias makes every key negative, so a dropped group must not count as 0. Returns each gate's
/// call, and Megatron's softmax last.
std::vector<Recorded> top_k_gates(const CaseContext& context, const Tensor& logits) {
  const Index top_k = context.test_case.top_k;
  const Index experts = logits.shape()[1];
  const bool is_odd = context.round % 2 == 1;
  std::vector<float> bias = load(context.plain(f32, {experts}, 1, 0.1F).view());
  for (float& value : bias) value -= 1.5F;
  const Named<Tensor> plain = {{"logits", logits}};
  const Named<Tensor> biased = {{"logits", logits}, {"bias", float_tensor(f32, {experts}, bias)}};
  const auto whole = [&](Params more) {
    more["top_k"] = top_k;
    return more;
  };
  const auto grouped = [&](Params more) {
    more.insert({{"num_groups", experts > 32 ? 8 : 4},
                 {"topk_groups", experts > 32 ? 4 : 2},
                 {"scale", 2.5}});
    return whole(std::move(more));
  };
  return {
      context.call_once("routing.softmax_topk", plain, whole({{"renormalize", !is_odd}})),
      context.call_once("routing.softmax_topk", plain, whole({{"renormalize", is_odd}})),
      context.call_once("routing.deepseek_v2", plain, grouped({})),
      context.call_once("routing.deepseek_v2", plain,
                        whole({{"num_groups", 1}, {"topk_groups", 1}, {"scale", 1.0}})),
      context.call_once("routing.deepseek_v3", biased, grouped({{"renormalize", true}})),
      context.call_once(
          "routing.deepseek_v3", biased,
          whole({{"renormalize", false}, {"num_groups", 1}, {"topk_groups", 1}, {"scale", 2.5}})),
      context.call_once("routing.megatron_topk", biased, grouped({{"score_function", "sigmoid"}})),
      context.call_once("routing.megatron_topk", plain, whole({{"score_function", "sigmoid"}})),
      context.call_once("routing.megatron_topk", plain,
                        whole({{"score_function", "softmax"}, {"pre_softmax", true}})),
      context.call_once("routing.megatron_topk", plain, whole({{"score_function", "softmax"}}))};
}

void set_row(Tensor& logits, Index token,
             const std::function<float(float logit, Index expert)>& change) {
  if (token >= logits.shape()[0]) return;
  std::vector<float> row = load(logits.view().row(token));
  for (Index expert = 0; expert < std::ssize(row); ++expert)
    row[expert] = change(row[expert], expert);
  store(row, logits.view().row(token));
}

std::vector<Index> first_choice(const Recorded& call) {
  const bool has_ids = call->ranks[0].outputs.contains("ids");
  std::vector<Index> choice = load_integers(output_of(call, has_ids ? "ids" : "map").view().row(0));
  if (has_ids) std::ranges::sort(choice);
  return choice;
}

/// Rows that overflow or underflow an exponential, and one of ties, which is routed again, alone,
/// and in a larger batch.
void extreme_logits(const CaseContext& context, Tensor logits) {
  set_row(logits, 0, [](float, Index) { return 0.0F; });
  set_row(logits, 1, [](float, Index) { return -200.0F; });
  set_row(logits, 2, [](float logit, Index) { return logit + 120; });
  set_row(logits, 3, [](float logit, Index) { return logit - 120; });
  set_row(logits, 4, [](float logit, Index) { return logit * 64; });
  const std::vector<Recorded> first = top_k_gates(context, logits);
  if (logits.shape()[0] == 0) return;
  Tensor larger = context.plain(f32, {300, logits.shape()[1]}, 3);
  set_row(larger, 0, [](float, Index) { return 0.0F; });
  for (const Tensor& batch : {logits, Tensor(logits.view().slice(0, 1)), larger}) {
    const std::vector<Recorded> again = top_k_gates(context, batch);
    for (std::size_t i = 0; i < first.size(); ++i) {
      if (first_choice(first[i]) != first_choice(again[i]))
        context.fail(
            again[i],
            {"", "unstable-ties",
             "token 0, whose logits are all equal, took other experts than in a call before"});
    }
  }
}

void capacities(const CaseContext& context, const Recorded& dense) {
  const Index top_k = context.test_case.top_k;
  const bool is_odd = context.round % 2 == 1;
  const Tensor probs = output_of(dense, "probs");
  // The second factor gives an expert more room than there are tokens.
  for (const auto& [factor, policy] :
       {std::pair{0.8, "probs"}, {4096.0, "probs"}, {0.8, "position"}}) {
    context.call_once("routing.capacity", {{"probs", probs}, {"map", output_of(dense, "map")}},
                      {{"top_k", top_k},
                       {"capacity_factor", factor},
                       {"drop_policy", policy},
                       {"pad_to_capacity", is_odd}});
  }
  const Named<Tensor> wide = {{"probs", float_tensor(f32, probs.shape(), load(probs.view()))}};
  context.call_once(
      "routing.gshard", wide,
      {{"top_k", top_k}, {"capacity", 2 + context.tokens(0) / 16}, {"batch_prioritized", is_odd}});
  context.call_once("routing.expert_choice", wide, {{"capacity", context.tokens(0) / 2}});
}

/// BF16 logits tie often.
Finish gates(const CaseContext& context) {
  const Index experts = experts_of(context.test_case);
  Tensor logits =
      context.plain(context.round % 2 == 0 ? f32 : bf16, {context.tokens(0), experts}, 0);
  if (context.kind() == Values::degenerate) {
    extreme_logits(context, std::move(logits));
    return nothing_more;
  }
  if (context.kind() == Values::edges) {
    set_row(logits, 1, [](float, Index) { return NAN; });
    set_row(logits, 2, [](float logit, Index expert) { return expert == 5 ? NAN : logit; });
    set_row(logits, 4,
            [](float logit, Index expert) { return expert % 4 == 1 ? -INFINITY : logit; });
    top_k_gates(context, logits);
    return nothing_more;
  }
  capacities(context, top_k_gates(context, logits).back());
  if (experts > 512) return nothing_more;
  std::vector<float> loads = load(context.plain(f32, {2, experts}, 2).view());
  for (float& value : loads) value = std::floor(value * value * 4096);
  context.call_once("routing.eplb", {{"weight", float_tensor(f32, {2, experts}, loads)}},
                    {{"num_replicas", experts + experts / 4},
                     {"num_groups", context.round % 2 == 0 ? 4 : 1},
                     {"num_nodes", 2},
                     {"num_gpus", 8}});
  return nothing_more;
}

}  // namespace

std::vector<Variant> variants() { return {Variant("routing/gates", gates, "", sizes)}; }

}  // namespace tokenyard::oracle::routing_cases
