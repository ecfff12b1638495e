#include "sim/compute/experts.h"

namespace tokenyard {

Schedule expert_schedule(const Traffic& traffic, const Scenario& scenario) {
  const Model& model = scenario.model;
  const double matrices = model.gated ? 3 : 2;
  const Bytes weights =
      model.expert_format.weight_matrix(model.expert_intermediate, model.hidden) * matrices;
  const Bytes rows_per_slot =
      scenario.dispatch_format.row(model.hidden) + scenario.combine_format.row(model.hidden);
  const double flops_per_slot =
      2 * matrices * static_cast<double>(model.hidden * model.expert_intermediate);

  Leg leg;
  const std::vector<Index> loads = traffic.expert_loads();
  for (Index expert = 0; expert < model.experts; ++expert) {
    if (loads[expert] == 0) continue;
    const Index rank = traffic.placement().rank_of[expert];
    const auto slots = static_cast<double>(loads[expert]);
    leg.work.push_back({rank, ResourceKind::hbm, (weights + rows_per_slot * slots).value});
    leg.work.push_back({rank, ResourceKind::arithmetic, flops_per_slot * slots});
  }
  return {{.name = "experts", .startup = Startup::experts, .legs = {leg}}};
}

std::string_view arithmetic_for(const Gpu& gpu, const RowFormat& weights) {
  if (gpu.peak_flops.contains(weights.arithmetic)) return weights.arithmetic;
  return weights.arithmetic == "fp4" && gpu.peak_flops.contains("fp8") ? "fp8" : "bf16";
}

}  // namespace tokenyard
