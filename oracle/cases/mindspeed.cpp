#include <cmath>

#include "oracle/cases/registry.h"

namespace tokenyard::oracle::mindspeed_cases {
namespace {

using enum DType;

template <DType Weights>
Finish exchange(const CaseContext& context) {
  const Tensors ids = context.ids(i64, {context.test_case.experts()});
  context.call("mindspeed.preprocess", {{"selected_experts", ids}});
  const Recorded sent =
      context.call("mindspeed.dispatch",
                   {{"selected_experts", ids}, {"hidden_states", context.token_rows(bf16, 0)}});
  return [=] {
    context.call("mindspeed.combine",
                 {{"selected_experts", ids},
                  {"expert_output", context.results(*sent, "expert_input", bf16, 1)},
                  {"routing_weights", context.weights(Weights)},
                  {"grad_output", context.token_rows(Weights, 2)}});
  };
}

bool fit_layer(TestCase& test_case, const Params& /*stated*/) {
  if (test_case.name == "many-experts") test_case.top_k = 8;
  return test_case.name != "degenerate-values";
}

Finish whole_layer(const CaseContext& context) {
  const TestCase& test_case = context.test_case;
  const DType dtype = context.round % 2 == 0 ? f32 : bf16;
  const Index hidden = test_case.hidden;
  const Index width = test_case.intermediate;
  const auto each = [&](const std::function<Shape(Index)>& shape, Index use, float scale) {
    return context.on_ranks(
        [&](Index rank) { return context.plain(dtype, shape(rank), use + 16 * rank, scale); });
  };
  const auto token_shape = [&](Index rank) { return Shape{context.tokens(rank), hidden}; };
  Named<Tensors> inputs = {
      {"selected_experts", context.ids(i64, {test_case.experts()})},
      {"hidden_states", each(token_shape, 0, 1)},
      {"routing_weights", context.weights(dtype)},
      {"fc1_weight", each([&](Index) { return Shape{test_case.local_experts, hidden, 2 * width}; },
                          1, 0.7F / std::sqrt(static_cast<float>(hidden)))},
      {"fc2_weight",
       each([&](Index) { return Shape{test_case.local_experts, width, hidden}; }, 2, 0.25F)}};
  const Params params = {{"num_experts", test_case.experts()},
                         {"swiglu_limit", context.round % 2 * 2}};
  context.call("mindspeed.forward", inputs, params);
  inputs["grad_output"] = each(token_shape, 3, 1);
  context.call("mindspeed.backward", inputs, params);

  const Index rows = context.tokens(0);
  context.call_once("mindspeed.force_balance",
                    {{"selected_experts", inputs["selected_experts"][0]}},
                    {{"num_experts", test_case.experts()}});
  context.call_once(
      "mindspeed.grouped_matmul",
      {{"x", context.plain(dtype, {rows, test_case.hidden}, 4)},
       {"weight", context.plain(dtype, {3, test_case.hidden, width}, 5)},
       {"group_list", integer_tensor(i64, {3}, std::vector{rows / 3, Index{0}, rows - rows / 3})},
       {"grad_y", context.plain(dtype, {rows, width}, 6)}});
  context.call_once("mindspeed.swiglu",
                    {{"x", context.plain(dtype, {rows, 2 * hidden}, 7)},
                     {"grad_y", context.plain(dtype, {rows, hidden}, 8)}},
                    {{"swiglu_limit", 2}});
  return nothing_more;
}

}  // namespace

std::vector<Variant> variants() {
  return {Variant("mindspeed/exchange", exchange<bf16>, "mindspeed.alltoall", experts_only, {},
                  {.has_row_for_each_slot = true}),
          Variant("mindspeed/f32-weights", exchange<f32>, "mindspeed.alltoall", experts_only, {},
                  {.has_row_for_each_slot = true}),
          Variant("mindspeed/layer", whole_layer, "", nullptr, {}, {.fit = fit_layer})};
}

}  // namespace tokenyard::oracle::mindspeed_cases
