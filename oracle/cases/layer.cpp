#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "oracle/cases/layer_inputs.h"
#include "oracle/cases/registry.h"

namespace tokenyard::oracle::layer_cases {
namespace {

using enum DType;

Params sizes(const TestCase& test_case) {
  return {{"top_k", test_case.top_k},
          {"num_experts", test_case.experts()},
          {"intermediate", test_case.intermediate},
          {"recompute", test_case.has("recompute")}};
}

Named<Tensors> with_tokens(const Named<Tensor>& weights, Tensors x) {
  Named<Tensors> inputs = {{"x", std::move(x)}};
  for (const auto& [name, tensor] : weights) inputs[name].push_back(tensor);
  return inputs;
}

/// Gives a token of each rank that logit for every expert.
void set_logits(const CaseContext& context, Tensors& x, Index token, float logit) {
  for (Tensor& own : x) {
    if (token >= own.shape()[0]) continue;
    std::vector<float> values = load(own.view().row(token));
    for (const Index column : logit_columns(context)) values[column] = logit;
    store(values, own.view().row(token));
  }
}

/// Other experts would change it by about its own size.
bool is_about_the_same(const ConstView& a, const ConstView& b) {
  const std::vector<double> first = load<double>(a);
  const std::vector<double> second = load<double>(b);
  const auto squared = [](double x, double y) { return (x - y) * (x - y); };
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0, std::plus{},
                            squared) <=
         0.01 * std::inner_product(first.begin(), first.end(), first.begin(), 0.0);
}

/// A token whose logits are all equal may take any experts, but the same each time.
void route_ties(const CaseContext& context, DType dtype) {
  TestCase exact = context.test_case;
  exact.rounds[context.round].values = Values::order_proof;
  Named<Tensor> weights = weights_for({exact, context.round, {}, {}, context.stated}, dtype);
  for (const char* name : {"score_bias", "router_bias"}) {
    if (weights.contains(name)) std::ranges::fill(weights[name].view().bytes(), std::byte{0});
  }
  Tensors x = tokens_for(context, weights, dtype);
  set_logits(context, x, 0, 0);
  set_logits(context, x, 1, -200);
  set_logits(context, x, 2, 100);
  const Recorded first = context.call("layer.forward", with_tokens(weights, x));
  const Tensors alone = context.on_ranks([&](Index rank) {
    return Tensor(x[rank].view().slice(0, std::min<Index>(x[rank].shape()[0], 1)));
  });
  for (const Tensors& batch : {x, alone, x}) {
    const Recorded again = context.call("layer.forward", with_tokens(weights, batch));
    for (Index rank = 0; rank < context.test_case.ranks; ++rank) {
      const auto row = [&](const Recorded& call) {
        return required(call->ranks[rank].outputs, "y").view().row(0);
      };
      if (context.tokens(rank) > 0 && !is_about_the_same(row(first), row(again)))
        context.fail(again, {"", "unstable-ties",
                             fmt::format("token 0 of rank {}, whose logits are all equal, took "
                                         "other experts than in a call before",
                                         rank)});
    }
  }
}

template <DType Type, bool Gradients>
Finish layer(const CaseContext& context) {
  if (context.kind() == Values::degenerate) {
    route_ties(context, Type);
    return nothing_more;
  }
  const Named<Tensor> weights = weights_for(context, Type);
  Tensors x = tokens_for(context, weights, Type);
  if (context.kind() == Values::edges || context.kind() == Values::nans)
    set_logits(context, x, 1, NAN);
  Named<Tensors> inputs = with_tokens(weights, std::move(x));
  context.call("layer.forward", inputs);
  if (!Gradients) return nothing_more;
  return [=]() mutable {
    inputs["grad_y"] = context.on_ranks(
        [&](Index rank) { return context.plain(Type, inputs["x"][rank].shape(), 16 * rank); });
    context.call("layer.backward", std::move(inputs));
  };
}

/// Whole groups of experts, and a column for each one's logit.
void fit_sizes(TestCase& test_case, const Params& stated) {
  const Index groups = std::max<Index>(stated_or<Index>(stated, "groups", 1), 1);
  const Index least = groups * std::max<Index>(stated_or<Index>(stated, "group_keys", 1), 2);
  test_case.top_k = stated_or(stated, "top_k", std::min<Index>(test_case.top_k, 16));
  const Index top_groups = std::clamp<Index>(stated_or<Index>(stated, "top_groups", 1), 1, groups);
  const Index experts = std::max({std::min<Index>(test_case.experts(), 520), least,
                                  divide_up(test_case.top_k, top_groups) * groups});
  test_case.local_experts = round_up(experts, std::lcm(groups, test_case.ranks)) / test_case.ranks;
  const Index width = test_case.experts() + stated_or<Index>(stated, "zero_experts", 0);
  if (test_case.hidden < width + 8) test_case.hidden = round_up(width + 8, 32);
}

template <bool Gradients, bool All>
bool fit(TestCase& test_case, const Params& stated) {
  const auto is_one_of = [&](const std::vector<std::string_view>& names) {
    return std::ranges::count(names, test_case.name) > 0;
  };
  if (test_case.has_own_shape()) return true;
  if (is_one_of({"masked-ids", "repeated-ids", "odd-weights", "hidden-1", "hidden-128",
                 "large-batch", "crowded-expert", "strided", "shuffled-experts", "uneven-experts",
                 "replicas", "many-rounds", "400-rounds", "3000-rounds", "one-busy-rank",
                 "past-2g"}) ||
      (Gradients ? is_one_of({"edge-values", "leftovers", "degenerate-values", "many-experts",
                              "wide-rows"})
                 : is_one_of({"recomputed", "three-layers"})) ||
      (!All &&
       !is_one_of({"uniform", "uneven-batches", "long-batch", "hidden-1001", "wide-experts"})))
    return false;
  fit_sizes(test_case, stated);
  if (test_case.name == "deepseek-v3" && !Gradients)
    test_case.local_experts *= divide_up(256, test_case.experts());
  return true;
}

}  // namespace

std::vector<Variant> variants() {
  const auto variant = [](const std::string& name, Variant::Start start, auto fits) {
    return Variant(
        "layer/" + name, start, "", sizes,
        {{"dtype", name.starts_with("f32") ? "f32" : "bf16"},
         {"gradients", name.ends_with("gradients")}},
        {.has_row_for_each_slot = true, .takes_bursts = false, .is_open = true, .fit = fits});
  };
  return {variant("bf16", layer<bf16, false>, fit<false, true>),
          variant("f32", layer<f32, false>, fit<false, false>),
          variant("gradients", layer<bf16, true>, fit<true, true>),
          variant("f32-gradients", layer<f32, true>, fit<true, false>)};
}

}  // namespace tokenyard::oracle::layer_cases
