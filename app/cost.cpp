#include "app/cost.h"

#include "core/require.h"
#include "sim/circumstances.h"
#include "sim/protocols/protocol.h"
#include "sim/simulation.h"

namespace tokenyard {
namespace {

Json part_json(Seconds time, const Trust& trust, const std::string& bottleneck) {
  Json json = time_json(time, trust);
  json["bottleneck"] = bottleneck;
  return json;
}

Json phase_json(const Phase& phase) {
  return part_json(phase.timeline.duration, phase.trust, phase.bottleneck);
}

Traffic traffic_from(const std::vector<Matrix<Index>>& ids, const Scenario& scenario) {
  const Index ranks = scenario.cluster.ranks();
  const Index experts = scenario.model.experts;
  require(std::ssize(ids) == ranks, "{} ranks made the call, and the cluster has {}", ids.size(),
          ranks);
  Traffic traffic(place_in_blocks(experts, ranks), scenario.cluster.domain_size());
  for (Index rank = 0; rank < ranks; ++rank) {
    for (const Index id : ids[rank].values) require(id < experts, "there is no expert {}", id);
    for (Index token = 0; token < ids[rank].rows; ++token) traffic.add(rank, ids[rank].row(token));
  }
  return traffic;
}

}  // namespace

Json exchange_cost(const Asked& asked, const std::vector<Matrix<Index>>& ids, bool is_backward,
                   Index most_tokens) {
  Warnings warnings;
  const Scenario forward = one_call(read_scenario(asked, {}, warnings));
  const Scenario call = is_backward ? backward_pass(forward) : forward;
  const Site site = site_of(call);
  const LayerResult layer = Layer(call, site).simulate(traffic_from(ids, call));
  const Phase& dispatch = layer.dispatch;
  Scenario fullest = call;
  fullest.tokens_per_rank = std::max(most_tokens, call.tokens_per_rank);
  std::ranges::copy(needs_of(fullest).broken(), std::back_inserter(warnings));
  return {
      {"prepare", part_json(layer.prepare, dispatch.trust, "")},
      {"dispatch",
       part_json(dispatch.timeline.duration - layer.prepare, dispatch.trust, dispatch.bottleneck)},
      {"prepared_dispatch", phase_json(dispatch)},
      {"experts", phase_json(layer.experts)},
      {"combine", phase_json(layer.combine)},
      {"layer", part_json(layer.time(), layer.trust(), layer.fused ? layer.fused->bottleneck : "")},
      {"warnings", warnings}};
}

Json collective_cost(const Asked& asked, const Collective& collective) {
  Warnings warnings;
  const Scenario scenario = read_scenario(asked, {}, warnings);
  const Cluster& cluster = scenario.cluster;
  const Site site = site_of(scenario);
  Phase phase = phase_of(fastest_schedule(collective, cluster, site.fabric).schedule, site,
                         cluster.topology.constants);
  phase.trust = trust_in(circumstances_of(collective, cluster), *cluster.topology.calibration);
  return {{"collective", phase_json(phase)},
          {"warnings", library_of(collective).needs(collective, cluster).broken()}};
}

}  // namespace tokenyard
