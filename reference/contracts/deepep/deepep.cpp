#include "reference/contracts/deepep/deepep.h"

#include "reference/contracts/registry.h"

namespace tokenyard::reference::deepep {

Contract contract() {
  using Shape = const ExchangeShape&;
  return {{{"deepep.layout", layout},
           {"deepep.v1_dispatch", v1_dispatch},
           {"deepep.v1_combine", v1_combine},
           {"deepep.ll_dispatch", ll_dispatch},
           {"deepep.nvfp4_ll_dispatch", nvfp4_ll_dispatch},
           {"deepep.ll_combine", ll_combine},
           {"deepep.dispatch", v2_dispatch},
           {"deepep.cached_dispatch", v2_cached_dispatch},
           {"deepep.combine", v2_combine},
           {"deepep.fp8_cast", fp8_cast, Operation::Scope::no_rank},
           {"deepep.fp8_cast_back", fp8_cast_back, Operation::Scope::no_rank}},
          {{"deepep.normal", normal_requirements},
           {"deepep.low_latency", low_latency_requirements},
           {"deepep.v2", [](Shape shape) { return v2_requirements(shape, true, true); }},
           {"deepep.v2_direct", [](Shape shape) { return v2_requirements(shape, false, true); }}}};
}

Layout read_layout(Call& call) { return by_rank(call.ranks(), read_local_experts(call), -1); }

ExchangeShape shape_of(Call& call, Index ranks_per_node, Index max_tokens,
                       std::optional<DType> sent) {
  return {.ranks = call.ranks(),
          .ranks_per_domain = ranks_per_node,
          .experts = read_local_experts(call) * call.ranks(),
          .top_k = call.size("K"),
          .hidden = call.size("H"),
          .tokens_per_rank = max_tokens,
          .dispatch_dtype = sent.value_or(DType::bf16),
          .combines = !sent};
}

std::vector<std::string> send_payload(Call& call, const Plan& plan) {
  const Views x = call.inputs("x", {DType::bf16, DType::e4m3fn}, {"t", "H"});
  send_rows(call, plan, "recv_x", x);
  if (x[0].dtype == DType::bf16) return {"recv_x"};
  send_rows(call, plan, "recv_sf", call.inputs("sf", {DType::f32, DType::i32}, {"t", "S"}));
  return {"recv_x", "recv_sf"};
}

std::vector<Index> aligned_counts(Call& call, const Plan& plan, Index rank) {
  const Index alignment = call.integer("expert_alignment", 1, max_width, 1);
  std::vector<Index> counts = histogram(received_experts(plan, rank), read_local_experts(call));
  for (Index& count : counts) count = round_up(count, alignment);
  return counts;
}

std::vector<Views> read_biases(Call& call) {
  std::vector<Views> biases;
  for (const char* name : {"bias_0", "bias_1"}) {
    if (call.has(name)) biases.push_back(call.inputs(name, {DType::bf16}, {"t", "H"}));
  }
  return biases;
}

}  // namespace tokenyard::reference::deepep
