#include "sim/layer.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>

#include "sim/compute/experts.h"
#include "sim/doubts.h"
#include "sim/protocols/protocol.h"

namespace tokenyard {
namespace {

std::string bottleneck_of(const Timeline& timeline, const Fabric& fabric) {
  Seconds latency;
  for (const StageTime& stage : timeline.stages) latency += stage.latency;
  if (latency > timeline.busy) {
    return fmt::format("startup and latency, {:.0f}% of the time",
                       100 * (latency / timeline.duration));
  }
  return fmt::format("{}, {:.0f}% busy", fabric.resources()[timeline.busiest].name,
                     100 * (timeline.busy / timeline.duration));
}

Imbalance imbalance_of(const std::vector<Index>& loads) {
  const auto busiest = std::ranges::max_element(loads);
  const Index total = std::accumulate(loads.begin(), loads.end(), Index{0});
  return {busiest - loads.begin(),
          static_cast<double>(*busiest * std::ssize(loads)) / static_cast<double>(total)};
}

/// On a full core the bound is within about 1% of fair sharing, and far cheaper.
Solver choose_solver(const Fabric& fabric, const FatTree& tree,
                     std::vector<std::string>& warnings) {
  if (fabric.has_full_core()) return Solver::bound;
  // Hashing makes every uplink a link of its own, and the solver's time grows with their square.
  const Index most = max_ranks_for_max_min / (tree.paths == FatTree::Paths::hashed ? 2 : 1);
  if (fabric.ranks() <= most) return Solver::max_min;
  warnings.push_back(fmt::format(
      "past {} ranks, times on this network are the busiest link's, which is a lower bound: with "
      "skewed routing, fair sharing can take some 40% longer",
      most));
  return Solver::bound;
}

}  // namespace

LayerResult simulate_layer(const Scenario& scenario) {
  const Model& model = scenario.model;
  const Topology& topology = scenario.cluster.topology;
  const Protocol& protocol = find_named(protocols(), scenario.protocol, "protocol");
  const Fabric fabric(scenario.cluster, scenario.routing.seed);
  const Traffic traffic =
      draw_traffic(scenario.routing, place_in_blocks(model.experts, fabric.ranks()), model.top_k,
                   scenario.tokens_per_rank, scenario.cluster.domain_size());

  LayerResult result;
  result.left_out = {"attention, the gate and shared experts"};
  if (!protocol.leaves_out.empty()) result.left_out.emplace_back(protocol.leaves_out);
  result.warnings = protocol.warnings(traffic, scenario);
  result.solver =
      scenario.solver ? *scenario.solver : choose_solver(fabric, topology.network, result.warnings);
  result.rank_imbalance = imbalance_of(traffic.rank_loads());
  result.expert_imbalance = imbalance_of(traffic.expert_loads());
  std::ranges::move(doubts_about(scenario), std::back_inserter(result.warnings));

  const std::string_view arithmetic = arithmetic_for(topology.gpu, model.expert_format);
  const Constants constants = constants_of(topology, required(topology.protocols, protocol.name),
                                           required(topology.gpu.peak_flops, arithmetic));
  const auto time = [&](Schedule schedule) {
    const LoadedSchedule loaded = reduce_to_loads(std::move(schedule), fabric, result.solver);
    const Timeline timeline = run(loaded, constants);
    return Phase{timeline, bottleneck_of(timeline, fabric), loaded.link_bytes};
  };
  result.dispatch = time(protocol.dispatch(traffic, scenario));
  result.experts = time(expert_schedule(traffic, scenario));
  result.combine = time(protocol.combine(traffic, scenario));
  return result;
}

}  // namespace tokenyard
