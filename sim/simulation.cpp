#include "sim/simulation.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/doubts.h"
#include "sim/step/nearest.h"

namespace tokenyard {
namespace {

std::vector<std::string> left_out_of(const Scenario& scenario) {
  std::vector<std::string> parts = {"attention, the gate and shared experts; `step` adds them"};
  if (scenario.step) parts = {"the host's work, such as scheduling and sampling"};
  if (const std::string_view own = protocol_of(scenario).leaves_out; !own.empty()) {
    parts.emplace_back(own);
  }
  if (scenario.is_training() && scenario.redundant_experts > 0) {
    parts.emplace_back("summing the gradients of an expert's copies");
  }
  return parts;
}

/// A gate that drops slots saves time by leaving work undone.
void warn_of_drops(const Traffic& traffic, Simulation& result) {
  double wanted = 0;
  for (Index rank = 0; rank < traffic.ranks(); ++rank)
    wanted += real(traffic.tokens(rank) * result.scenario.model.top_k);
  const std::vector<Index>& loads = traffic.expert_loads();
  if (const double dropped = 1 - std::accumulate(loads.begin(), loads.end(), 0.0) / wanted;
      dropped > 0) {
    result.warnings.push_back(fmt::format(
        "the gate leaves {:.3g}% of the tokens' slots empty, and the times are of the rest",
        100 * dropped));
  }
}

Site::Pace experts_pace(const Scenario& scenario) {
  const Topology& topology = scenario.cluster.topology;
  return pace_of(topology, arithmetic_for(topology.gpu, scenario.model.expert_format));
}

Site site_on(const Fabric& fabric, const Scenario& scenario) {
  return {fabric, solver_for(scenario, fabric), {experts_pace(scenario)}};
}

/// The layer and the step, on the scenario's own hardware and on the faster ones.
Simulation times_of(const Scenario& scenario, const Draws& draws,
                    const std::vector<Upgrade>& faster) {
  Site site = site_on(draws.fabric(scenario.cluster), scenario);
  for (const Upgrade& upgrade : faster) site.paces.push_back(experts_pace(upgrade.scenario));
  const Scenario call = one_call(scenario);
  const std::shared_ptr<const Traffic> traffic = draws.shown();
  Simulation result{scenario, Layer(call, site).simulate(*traffic), traffic};
  if (scenario.step) {
    site.solver = solver_for(scenario, site.fabric, usual_ranks_for_sharing_in_a_step);
    result.step = simulate_step(scenario, *scenario.step, site, draws, faster);
  }
  for (std::size_t i = 0; i < faster.size(); ++i) {
    result.upgrades.push_back(
        {faster[i].name, faster[i].settings,
         result.step ? result.step->on_faster[i] : result.layer.on_faster(i).time()});
  }
  if (site.solver == Solver::bound && !scenario.solver && !site.fabric.has_full_core()) {
    result.warnings.push_back(fmt::format(
        "at this size {} on this network are the busiest link's, which is a lower bound: with "
        "skewed routing, fair sharing can take some 40% longer",
        result.layer.solver == Solver::bound ? "times" : "a step's times"));
  }
  return result;
}

}  // namespace

Site site_of(const Scenario& scenario) {
  return site_on(Fabric(scenario.cluster, scenario.routing.seed), scenario);
}

Simulation simulate(const Scenario& scenario) { return simulate(scenario, Draws(scenario)); }

Simulation simulate(const Scenario& scenario, const Draws& draws) {
  Simulation result = times_of(scenario, draws, doublings_of(scenario));
  for (const Upgrade& upgrade : rewirings_of(scenario)) {
    const Scenario& other = upgrade.scenario;
    const Draws own(other);
    const Draws& drawn = draws_key(other) == draws_key(scenario) ? draws : own;
    result.upgrades.push_back({upgrade.name, upgrade.settings, times_of(other, drawn, {}).time()});
  }
  std::ranges::sort(result.upgrades, {},
                    [](const Gain& gain) { return std::tie(gain.time.value, gain.name); });

  if (scenario.gate.start) warn_of_drops(*result.traffic, result);
  Start& start = result.start;
  start = start_of(scenario, draws);
  if (!start.obstacles.empty()) start.nearest = nearest_that_starts(scenario, start.load);
  result.left_out = left_out_of(scenario);
  for (const std::vector<std::string>& earlier : {doubts_about(scenario), start.obstacles})
    result.warnings.insert(result.warnings.begin(), earlier.begin(), earlier.end());
  return result;
}

}  // namespace tokenyard
