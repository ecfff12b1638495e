#include "app/commands/call_cost.h"

#include <nlohmann/json.hpp>

#include "core/require.h"
#include "sim/ops/exchange/protocol.h"
#include "sim/planning/simulation.h"

namespace tokenyard::app {
namespace {

Json part_json(Seconds time, const sim::Confidence& confidence, const std::string& bottleneck) {
  Json json = time_json(time, confidence);
  json["bottleneck"] = bottleneck;
  return json;
}

Json phase_json(const sim::Phase& phase) {
  return part_json(phase.timeline.duration, phase.confidence, phase.bottleneck);
}

reference::Traffic traffic_from(const std::vector<reference::Matrix<Index>>& ids,
                                const sim::ExchangeCall& call) {
  const Index ranks = call.cluster.ranks();
  const Index experts = call.model.experts;
  require(std::ssize(ids) == ranks, "{} ranks made the call, and the cluster has {}", ids.size(),
          ranks);
  reference::Traffic traffic(reference::place_in_blocks(experts, ranks),
                             call.cluster.domain_size());
  for (Index rank = 0; rank < ranks; ++rank) {
    for (const Index id : ids[rank].values) require(id < experts, "there is no expert {}", id);
    for (Index token = 0; token < ids[rank].rows; ++token) traffic.add(rank, ids[rank].row(token));
  }
  return traffic;
}

}  // namespace

Json exchange_cost(const ScenarioSource& source, const std::vector<reference::Matrix<Index>>& ids,
                   bool is_backward, Index max_tokens) {
  Warnings warnings;
  const sim::Scenario scenario = read_scenario(source, {}, warnings);
  const sim::ExchangeCall call =
      is_backward ? backward_pass(sim::ExchangeCall(scenario)) : sim::ExchangeCall(scenario);
  const sim::ClusterModel cluster_model = cluster_model_of(scenario);
  const sim::LayerResult layer = sim::Layer(call, cluster_model).simulate(traffic_from(ids, call));
  const sim::Phase& dispatch = layer.dispatch;
  sim::ExchangeCall fullest = call;
  fullest.tokens_per_rank = std::max(max_tokens, call.tokens_per_rank);
  std::ranges::copy(requirements_of(fullest).broken(), std::back_inserter(warnings));
  return {{"prepare", part_json(layer.prepare, dispatch.confidence, "")},
          {"dispatch", part_json(dispatch.timeline.duration - layer.prepare, dispatch.confidence,
                                 dispatch.bottleneck)},
          {"prepared_dispatch", phase_json(dispatch)},
          {"experts", phase_json(layer.experts)},
          {"combine", phase_json(layer.combine)},
          {"layer",
           part_json(layer.time(), layer.confidence(), layer.fused ? layer.fused->bottleneck : "")},
          {"warnings", warnings}};
}

Json collective_cost(const ScenarioSource& source, const sim::Collective& collective) {
  Warnings warnings;
  const sim::Scenario scenario = read_scenario(source, {}, warnings);
  const sim::Cluster& cluster = scenario.cluster;
  const sim::ClusterModel cluster_model = cluster_model_of(scenario);
  sim::Phase phase = phase_of(fastest_schedule(collective, cluster, cluster_model.fabric).schedule,
                              cluster_model, cluster.topology.constants);
  phase.confidence = confidence_in(features_of(collective, cluster), *cluster.topology.calibration);
  return {{"collective", phase_json(phase)},
          {"warnings", library_of(collective).requirements(collective, cluster).broken()}};
}

}  // namespace tokenyard::app
