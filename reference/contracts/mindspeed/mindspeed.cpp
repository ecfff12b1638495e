#include "reference/contracts/mindspeed/mindspeed.h"

#include "reference/contracts/registry.h"

namespace tokenyard::reference::mindspeed {

Contract contract() {
  constexpr auto no_rank = Operation::Scope::no_rank;
  return {{{"mindspeed.force_balance", force_balance, no_rank},
           {"mindspeed.grouped_matmul", grouped_matmul, no_rank},
           {"mindspeed.swiglu", swiglu, no_rank},
           {"mindspeed.preprocess", preprocess},
           {"mindspeed.dispatch", dispatch},
           {"mindspeed.combine", combine},
           {"mindspeed.forward", forward},
           {"mindspeed.backward", backward}},
          {{"mindspeed.alltoall", alltoall_requirements}, {"mindspeed.mc2", mc2_requirements}}};
}

namespace {

Requirements common_requirements(std::string library, const ExchangeShape& shape,
                                 const DTypes& dtypes) {
  const Index slots = shape.tokens_per_rank * shape.top_k;
  const Index received = shape.max_recv.value_or(shape.ranks * slots);
  const Constraint dispatch = one_of("the type of dispatch", shape.dispatch_dtype, dtypes);
  return {std::move(library),
          {multiple("the expert count", shape.experts, shape.ranks), dispatch,
           one_of("the type of combine", shape.combine_dtype,
                  {dispatch.holds ? shape.dispatch_dtype : shape.combine_dtype})},
          {{"sent rows", slots * shape.dispatch_row_bytes()},
           {"received rows", received * shape.dispatch_row_bytes()}}};
}

}  // namespace

Requirements alltoall_requirements(const ExchangeShape& shape) {
  const Index slots = shape.tokens_per_rank * shape.top_k;
  // The unfused sort passes positions through FP32.
  return common_requirements("MindSpeed", shape, wide_floats)
      .add({at_most("tokens times top-k", slots, 1 << 24),
            at_most("the received rows", shape.max_recv.value_or(slots), 1 << 24)});
}

/// From the manual of the operator, in hicann/ops-transformer@43c6433c.
Requirements mc2_requirements(const ExchangeShape& shape) {
  return common_requirements("MindSpeed's MC2", shape, {DType::bf16, DType::f16})
      .add({at_most("the experts per rank", shape.local_experts(), 32),
            at_most("the expert count", shape.experts, 256), at_least("top-k", shape.top_k, 2),
            at_most("top-k", shape.top_k, 8),
            at_most("tokens times top-k", shape.tokens_per_rank * shape.top_k, 52'428'799),
            at_most("the hidden size", shape.hidden, 65'535),
            at_most("twice the intermediate size", 2 * shape.intermediate, 65'535)});
}

}  // namespace tokenyard::reference::mindspeed
