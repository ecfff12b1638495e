#include <algorithm>

#include "oracle/cases/registry.h"

namespace tokenyard::oracle::nccl_ep_cases {
namespace {

using enum DType;

/// The least room that the library allows, so that the fullest rank has no row to spare.
template <Index Alignment>
Params with_max_recv(const TestCase& test_case) {
  Index most = test_case.max_tokens;
  const Index list_experts = Alignment == 0 ? test_case.local_experts : 1;
  for (const auto& routing : test_case.ids) {
    std::vector<Index> lists(test_case.experts() / list_experts);
    for (const std::vector<Index>& ids : routing) {
      for (auto id = ids.begin(); id != ids.end(); ++id) {
        const auto same = [&](Index other) {
          return other >= 0 && other / list_experts == *id / list_experts;
        };
        if (*id >= 0 && std::none_of(id - (id - ids.begin()) % test_case.top_k, id, same))
          ++lists[*id / list_experts];
      }
    }
    std::vector<Index> rows(test_case.ranks);
    for (Index list = 0; list < std::ssize(lists); ++list) {
      rows[list * list_experts / test_case.local_experts] +=
          round_up(lists[list], std::max<Index>(Alignment, 1));
    }
    most = std::max(most, std::ranges::max(rows));
  }
  Params params = sized_by_node(test_case);
  params["max_recv"] = most;
  return params;
}

Finish high_throughput(const CaseContext& context) {
  const Recorded sent = context.call("nccl-ep.dispatch", {{"topk_idx", context.ids()},
                                                          {"tokens", context.token_rows(bf16, 0)},
                                                          {"topk_weights", context.weights()}});
  return [=] {
    context.call("nccl-ep.combine",
                 {{"topk_idx", context.ids()},
                  {"expert_tokens", context.results(*sent, "recv_tokens", bf16, 1)}});
    context.call("nccl-ep.combine_backward",
                 {{"topk_idx", context.ids()}, {"grad_tokens", context.token_rows(bf16, 2)}});
    context.call("nccl-ep.dispatch_backward",
                 {{"topk_idx", context.ids()},
                  {"grad_recv_tokens", context.results(*sent, "recv_tokens", bf16, 3)},
                  {"grad_recv_topk_weights", values_like(context, *sent, "recv_topk_weights", 4)}});
  };
}

/// The handle is opaque, so rows are known by their bytes. Empty if two tokens are alike.
Tensors recv_src(const CaseContext& context, const Capture& sent) {
  const auto text_of = [](std::span<const std::byte> bytes) {
    return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  std::map<std::string_view, Index> numbers;
  for (Index rank = 0; rank < context.test_case.ranks; ++rank) {
    const ConstView tokens = required(sent.ranks[rank].inputs, "tokens").view();
    for (Index token = 0; token < tokens.rows(); ++token) {
      if (!numbers
               .emplace(text_of(tokens.row(token).bytes()),
                        rank * context.test_case.max_tokens + token)
               .second)
        return {};
    }
  }
  return context.on_ranks([&](Index rank) {
    const Named<Tensor>& outputs = sent.ranks[rank].outputs;
    const ConstView rows = required(outputs, "recv_tokens").view();
    const std::vector<Index> counts = load_integers(
        required(outputs, outputs.contains("expert_counts") ? "expert_counts" : "src_rank_counts")
            .view());
    std::vector<Index> sources(rows.shape[0] * rows.shape[1], -1);
    for (Index list = 0; list < rows.shape[0]; ++list) {
      for (Index row = 0; row < counts[list]; ++row)
        sources[list * rows.shape[1] + row] = numbers.at(text_of(rows.row(list).row(row).bytes()));
    }
    return integer_tensor(i32, {rows.shape[0], rows.shape[1]}, sources);
  });
}

template <bool ExpertMajor>
Finish low_latency(const CaseContext& context) {
  Named<Tensors> inputs = {{"topk_idx", context.ids()}, {"tokens", context.token_rows(bf16, 0)}};
  if (!ExpertMajor) inputs["topk_weights"] = context.weights();
  const Recorded sent = context.call("nccl-ep.ll_dispatch", inputs);
  return [=] {
    Named<Tensors> back = {
        {"topk_idx", context.ids()},
        {"recv_src", flag(context, "fp8") ? Tensors() : recv_src(context, *sent)}};
    if (back["recv_src"].empty()) return;
    back["expert_tokens"] = context.results(*sent, "recv_tokens", bf16, 1);
    if (ExpertMajor) back["topk_weights"] = context.weights();
    context.call("nccl-ep.ll_combine", std::move(back));
  };
}

}  // namespace

std::vector<Variant> variants() {
  return {Variant("nccl-ep/flat", high_throughput, "nccl-ep.flat", with_max_recv<0>,
                  {{"layout", "flat"}, {"version", "0.2"}}, {.sums_by_node = true}),
          Variant("nccl-ep/expert-major", high_throughput, "nccl-ep.expert_major", with_max_recv<4>,
                  {{"layout", "expert_major"}, {"version", "0.2"}, {"alignment", 4}},
                  {.sums_by_node = true, .has_row_for_each_slot = true}),
          Variant("nccl-ep/unpadded", high_throughput, "nccl-ep.expert_major", with_max_recv<1>,
                  {{"layout", "expert_major"}, {"version", "0.2"}, {"alignment", 1}},
                  {.sums_by_node = true, .has_row_for_each_slot = true}),
          Variant("nccl-ep/ll-expert-major", low_latency<true>, "nccl-ep.ll_expert_major", sized,
                  {{"layout", "expert_major"}}, {.has_row_for_each_slot = true}),
          Variant("nccl-ep/ll-fp8", low_latency<true>, "nccl-ep.ll_expert_major", sized,
                  {{"layout", "expert_major"}, {"fp8", true}}, {.has_row_for_each_slot = true}),
          Variant("nccl-ep/ll-rank-major", low_latency<false>, "nccl-ep.ll_rank_major", sized,
                  {{"layout", "rank_major"}})};
}

}  // namespace tokenyard::oracle::nccl_ep_cases
