#include <algorithm>

#include "oracle/cases/registry.h"

namespace tokenyard::oracle::nvlink_one_sided_cases {
namespace {

using enum DType;

/// The exchange applies no weight, so each can name its slot.
Tensors naming_weights(const CaseContext& context) {
  const TestCase& test_case = context.test_case;
  return context.on_ranks([&](Index rank) {
    std::vector<float> names(context.tokens(rank) * test_case.top_k);
    for (Index cell = 0; cell < std::ssize(names); ++cell)
      names[cell] = static_cast<float>(1 + rank + cell * test_case.ranks);
    return float_tensor(f32, {context.tokens(rank), test_case.top_k}, names);
  });
}

/// From the weights that arrived, since a backend may keep this table to itself.
Tensors target_indices(const TestCase& test_case, const Capture& sent) {
  const Tensors targets = outputs_of(sent, "topk_target_ranks");
  Tensors indices = targets;
  for (Index rank = 0; rank < test_case.ranks; ++rank) {
    const ConstView ids = required(sent.ranks[rank].outputs, "recv_topk_ids").view();
    const ConstView weights = required(sent.ranks[rank].outputs, "recv_topk_weights").view();
    for (Index row = 0; row < ids.rows(); ++row) {
      if (std::ranges::max(ids.row(row).as<std::int32_t>()) < 0) continue;
      const Index sender = row / test_case.max_tokens;
      for (const float name : weights.row(row).as<float>()) {
        const Index cell = (static_cast<Index>(name) - 1) / test_case.ranks;
        if (targets[sender].view().as<std::int32_t>()[cell] != rank) continue;
        indices[sender].view().as<std::int32_t>()[cell] =
            static_cast<std::int32_t>(row % test_case.max_tokens);
      }
    }
  }
  return indices;
}

template <DType Type, bool Sentinel>
Finish round_trip(const CaseContext& context) {
  const TestCase& test_case = context.test_case;
  Named<Tensors> inputs = {{"topk_ids", context.ids(i32, {-1, test_case.experts(), -7})},
                           {"hidden_states", context.token_rows(Type, 0)},
                           {"topk_weights", naming_weights(context)}};
  if (Type == e4m3fn) {
    inputs["hidden_states_scale"] = context.on_ranks([&](Index rank) {
      return context.values(f32, {context.tokens(rank), divide_up(test_case.hidden, 128)}, 2, rank);
    });
    inputs["eplb_local_stats"] = context.on_ranks([&](Index rank) {
      const Shape shape = {test_case.experts()};
      return Tensor({context.plain(f32, shape, 16 * rank + 3).view().data, i32, shape});
    });
  }
  const Recorded sent = context.call("nvlink-one-sided.dispatch", std::move(inputs));
  Named<Tensors> back = {{"topk_target_ranks", outputs_of(*sent, "topk_target_ranks")},
                         {"expert_output", context.results(*sent, "recv_hidden_states", bf16, 1)}};
  if (!Sentinel) back["topk_target_indices"] = target_indices(test_case, *sent);
  context.call("nvlink-one-sided.combine", std::move(back));
  return nothing_more;
}

}  // namespace

std::vector<Variant> variants() {
  const auto variant = [](const std::string& name, Variant::Start start, Params params) {
    return Variant("nvlink-one-sided/" + name, start, "nvlink-one-sided.alltoall", sized,
                   std::move(params), {.takes_bursts = false});
  };
  return {variant("fence", round_trip<bf16, false>, {{"sync_protocol", "fence"}}),
          variant("fp8", round_trip<e4m3fn, false>,
                  {{"sync_protocol", "fence"}, {"low_precision_combine", true}}),
          variant("sentinel", round_trip<bf16, true>, {{"sync_protocol", "sentinel"}})};
}

}  // namespace tokenyard::oracle::nvlink_one_sided_cases
