// The calls that test a contract are in the file of its name, which defines
// `NAME_cases::variants()`. Combine is given the handle that the backend itself made.
#pragma once

#include "core/number.h"
#include "oracle/case_context.h"

namespace tokenyard::oracle {

/// Makes the calls of a round that may wait until other rounds have dispatched.
using Finish = std::function<void()>;
inline void nothing_more() {}

inline bool flag(const CaseContext& context, std::string_view name) {
  const Params params = params_of(context.test_case);
  return params.contains(name) && param<bool>(params, name);
}

inline Params sized(const TestCase& test_case) {
  return {{"num_experts", test_case.experts()}, {"max_tokens", test_case.max_tokens}};
}

inline Params sized_by_node(const TestCase& test_case) {
  Params params = sized(test_case);
  params["ranks_per_node"] = test_case.ranks_per_node;
  return params;
}

inline Params experts_only(const TestCase& test_case) {
  return {{"num_experts", test_case.experts()}};
}

inline Tensors values_like(const CaseContext& context, const Capture& sent, std::string_view name,
                           Index use) {
  return context.on_ranks([&](Index rank) {
    return context.plain(DType::f32, required(sent.ranks[rank].outputs, name).shape(),
                         use + 16 * rank);
  });
}

inline Tensor output_of(const Recorded& call, std::string_view name) {
  return required(call->ranks[0].outputs, name);
}

}  // namespace tokenyard::oracle
