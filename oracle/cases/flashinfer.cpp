#include "oracle/cases/registry.h"

namespace tokenyard::oracle::flashinfer_cases {
namespace {

using enum DType;

Params sizes(const TestCase& test_case) {
  return {{"max_token_count_per_rank", test_case.max_tokens},
          {"expert_count", test_case.experts()},
          {"slot_count", test_case.experts()},
          {"top_k", test_case.top_k}};
}

Finish exchange(const CaseContext& context, const Recorded& plan, DType dtype) {
  const auto with_plan = [=](const char* list, Named<Tensors> inputs) {
    for (const char* name : {"send_cumsum", "recv_cumsum", "recv_indices", list})
      inputs[name] = outputs_of(*plan, name);
    return inputs;
  };
  const Recorded sent =
      context.call("flashinfer-mnnvl.alltoallv",
                   with_plan("send_indices", {{"x", context.token_rows(dtype, 0)}}));
  return [=] {
    if (dtype == u8) return;
    std::vector<Index> counts(context.test_case.ranks);
    for (Index rank = 0; rank < context.test_case.ranks; ++rank)
      counts[rank] = context.tokens(rank);
    const Tensors results = context.results(*sent, "output", dtype, 1);
    context.call("flashinfer-mnnvl.combine", with_plan("backward_indices", {{"x", results}}),
                 {{"token_counts", counts}});
    context.call(
        "flashinfer-mnnvl.comm",
        with_plan("send_indices", {{"input", context.token_rows(dtype, 2)}, {"output", results}}));
  };
}

template <DType Type>
Finish prepared(const CaseContext& context) {
  const Index experts = context.test_case.experts();
  const Tensors statics = context.on_ranks([&](Index rank) {
    return Tensor({context.plain(f32, {experts}, 16 * rank + 3).view().data, i32, {experts}});
  });
  return exchange(context,
                  context.call("flashinfer-mnnvl.prepare",
                               {{"expert_ids", context.ids(i32, {experts, -1, experts})},
                                {"scales", context.weights()},
                                {"expert_statics", statics}}),
                  Type);
}

Tensor stacked(const Tensors& parts) {
  std::vector<std::byte> bytes;
  for (const Tensor& part : parts)
    std::ranges::copy(part.view().bytes(), std::back_inserter(bytes));
  const ConstView first = parts[0].view();
  return Tensor(
      {bytes.data(), first.dtype, {std::ssize(bytes) / first.row_bytes(), first.row_size()}});
}

Finish gathered(const CaseContext& context) {
  const TestCase& test_case = context.test_case;
  const Tensor ids = stacked(context.ids(i32));
  std::vector<Index> totals(test_case.ranks);
  for (Index rank = 0; rank < test_case.ranks; ++rank)
    totals[rank] = context.tokens(rank) + (rank > 0 ? totals[rank - 1] : 0);
  const Recorded targets =
      context.call_once("flashinfer-mnnvl.target_rank", {{"token_selected_experts", ids}},
                        {{"expert_count", test_case.experts()}, {"ep_size", test_case.ranks}});
  const Recorded plan =
      context.call("flashinfer-mnnvl.prepare_indices",
                   {{"gathered_target_rank_ids", outputs_of(*targets, "target_rank_ids")},
                    {"token_count_cumsum", {integer_tensor(i32, {test_case.ranks}, totals)}}});
  context.call("flashinfer-mnnvl.local_gather",
               {{"gathered_expert_ids", {ids}},
                {"gathered_scales", {stacked(context.weights())}},
                {"recv_cumsum", outputs_of(*plan, "recv_cumsum")},
                {"local_gather_indices", outputs_of(*plan, "local_gather_indices")}});
  return exchange(context, plan, f32);
}

}  // namespace

std::vector<Variant> variants() {
  return {Variant("flashinfer-mnnvl/prepare", prepared<bf16>, "flashinfer-mnnvl.alltoallv", sizes),
          Variant("flashinfer-mnnvl/bytes", prepared<u8>, "flashinfer-mnnvl.alltoallv", sizes),
          Variant("flashinfer-mnnvl/gathered", gathered, "flashinfer-mnnvl.alltoallv", sizes)};
}

}  // namespace tokenyard::oracle::flashinfer_cases
