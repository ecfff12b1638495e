#include "sim/planning/simulation.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/step/validate.h"

namespace tokenyard::sim {
namespace {

std::vector<std::string> left_out_of(const Scenario& scenario) {
  std::vector<std::string> parts = {"attention, the gate and shared experts; `step` adds them"};
  if (scenario.is_training()) {
    parts = {"loading data, checkpoints, evaluation and restarts"};
    if (has_alike_layers(traffic_spec(scenario)) && !scenario.training().capacity_factor)
      parts.emplace_back("a router's uneven loads; `workload.routing: natural` adds them");
    if (scenario.placement.redundant > 0)
      parts.emplace_back("summing the gradients of an expert's copies");
    return parts;
  }
  if (scenario.step) parts = {"the scheduler and its queues; `serving` adds them"};
  if (const std::string_view own = protocol_of(scenario.exchange).leaves_out; !own.empty()) {
    parts.emplace_back(own);
  }
  return parts;
}

/// A gate that drops slots saves time by leaving work undone.
void warn_of_drops(Simulation& result) {
  if (const double dropped = 1 - result.layer.filled_slots; dropped > 0) {
    result.warnings.push_back(fmt::format(
        "the gate leaves {:.3g}% of the tokens' slots empty, and the times are of the rest",
        100 * dropped));
  }
}

/// The same loads on the hardware of `other`.
LayerResult retimed(const LayerResult& layer, const Scenario& other) {
  return layer.under(rates_of(other), other.cluster.topology.constants);
}

StepLayers retimed(const StepLayers& layers, const Scenario& other) {
  StepLayers all{{}, layers.by_draw};
  for (const std::vector<LayerResult>& pass : layers.by_pass) {
    all.by_pass.emplace_back();
    for (const LayerResult& layer : pass) all.by_pass.back().push_back(retimed(layer, other));
  }
  return all;
}

Seconds step_time(const Scenario& scenario, const Step& step, const ClusterModel& cluster_model,
                  const StepLayers& layers) {
  if (!scenario.is_training()) return sum_step(scenario, step, cluster_model, layers).time;
  return median_update(scenario, cluster_model, layers).first.run(TrainingCosts(scenario)).end;
}

/// The layer and the step, and what the same loads would take on each of the `faster` ones.
Simulation times_of(const Scenario& scenario, const TrafficCache& draws,
                    std::vector<WhatIf> faster) {
  if (TrafficSpec spec = traffic_spec(scenario); spec != draws.spec())
    return times_of(scenario, TrafficCache(std::move(spec)), std::move(faster));
  const Fabric fabric = draws.fabric(scenario.cluster);
  ClusterModel cluster_model{fabric, solver_for(scenario, fabric), rates_of(scenario)};
  const ExchangeCall call(scenario);
  const std::shared_ptr<const reference::Traffic> traffic = draws.shown();
  Simulation result{scenario, Layer(call, cluster_model).simulate(*traffic), traffic};
  StepLayers layers;
  if (scenario.step) {
    cluster_model = step_cluster_model(scenario, fabric);
    layers = simulate_layers(scenario, *scenario.step, cluster_model, draws);
    if (scenario.is_training()) {
      std::tie(result.step, result.training) = train(scenario, cluster_model, layers);
    } else {
      result.step = sum_step(scenario, *scenario.step, cluster_model, layers);
    }
  }
  for (WhatIf& change : faster) {
    const Scenario& other = change.scenario;
    const Seconds time = other.step
                             ? step_time(other, *other.step, cluster_model, retimed(layers, other))
                             : retimed(result.layer, other).time();
    result.upgrades.push_back({std::move(change), time});
  }
  if (cluster_model.solver == Solver::bound && !scenario.simulation.solver &&
      !cluster_model.fabric.has_full_core()) {
    result.warnings.push_back(fmt::format(
        "at this size {} on this network are the busiest link's, which is a lower bound: with "
        "skewed routing, fair sharing can take some 40% longer",
        result.layer.solver == Solver::bound ? "times" : "a step's times"));
  }
  return result;
}

}  // namespace

Simulation simulate(const Scenario& scenario) {
  return simulate(scenario, TrafficCache(traffic_spec(scenario)));
}

Simulation simulate(const Scenario& scenario, const TrafficCache& draws) {
  Simulation result = times_of(scenario, draws, doublings_of(scenario));
  for (const WhatIf& change : rewirings_of(scenario))
    result.upgrades.push_back({change, times_of(change.scenario, draws, {}).time()});
  std::ranges::sort(result.upgrades, {}, [](const UpgradeResult& own) {
    return std::tie(own.time.value, own.change.name);
  });

  if (scenario.workload.gate.start) warn_of_drops(result);
  Feasibility& fit = result.feasibility;
  fit = feasibility_of(scenario, draws);
  if (!fit.violations.empty()) fit.nearest = nearest_feasible(scenario, fit.load);
  result.left_out = left_out_of(scenario);
  for (const std::vector<std::string>& earlier : {scenario_warnings(scenario), fit.violations})
    result.warnings.insert(result.warnings.begin(), earlier.begin(), earlier.end());
  return result;
}

}  // namespace tokenyard::sim
