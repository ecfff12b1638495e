#include "sim/planning/eplb_policy.h"

#include "sim/routing/placement.h"
#include "sim/step/layer.h"

namespace tokenyard::sim {
namespace {

Seconds time_under(Scenario scenario, bool is_hierarchical) {
  constexpr Index layers = 6;
  scenario.placement.is_hierarchical = is_hierarchical;
  scenario.simulation.solver = Solver::bound;
  const TrafficSpec spec = traffic_spec(scenario);
  const ClusterModel cluster_model = cluster_model_of(scenario);
  const ExchangeCall call(scenario);
  const Layer layer(call, cluster_model);
  if (!scenario.step) return layer.simulate(traffic_of(sampled(spec))).time();
  Seconds time;
  for (Index i = 0; i < layers; ++i) {
    const TrafficSpec own = in_layer(spec, i * spec.moe_layers / layers, 0);
    time += layer.simulate(traffic_of(sampled(own, 1))).time();
  }
  return time;
}

}  // namespace

void choose_policy(Scenario& scenario) {
  const ExpertPlacement& placement = scenario.placement;
  if (!placement.is_by_load || placement.function) return;
  const TrafficSpec spec = traffic_spec(scenario);
  const reference::RoutingKind kind = spec.workload.routing.kind;
  if (nodes_for_hierarchy(spec) == 1 || !(has_groups(kind) || is_recorded(kind))) return;
  Scenario busy = scenario;
  // A server's stage stands for batches of any size.
  if (busy.step)
    busy.workload.tokens_per_rank =
        std::max<Index>(busy.workload.tokens_per_rank, busy.is_decode() ? 64 : 2048);
  scenario.placement.is_hierarchical = time_under(busy, true) < time_under(busy, false);
}

}  // namespace tokenyard::sim
