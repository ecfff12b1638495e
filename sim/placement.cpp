#include "sim/placement.h"

#include <algorithm>

#include "reference/routing/eplb.h"

namespace tokenyard {
namespace {

/// The loads that EPLB is given: the recorded ones, or else those of tokens that no batch has.
std::vector<float> expected_loads(const Scenario& scenario, const DrawToken& draw) {
  if (const auto& own = scenario.routing.recorded) {
    const auto layer = scenario.fitted_on.layers.empty() ? own : scenario.fitted_on.find(own->id);
    return {layer->counts.begin(), layer->counts.end()};
  }
  const Model& model = scenario.model;
  std::vector<float> loads(model.experts);
  std::vector<Index> ids(model.top_k);
  for (Index token = 0; token < slots_per_expert_for_eplb * model.experts / model.top_k; ++token) {
    draw(first_token(scenario.routing, max_ranks, 0) + token, ids);
    for (const Index expert : ids) ++loads[expert];
  }
  return loads;
}

DrawToken to_copies(DrawToken draw, const Scenario& scenario) {
  const Cluster& cluster = scenario.cluster;
  const Model& model = scenario.model;
  const Index size = cluster.domain_size();
  const Index gpus = std::ssize(cluster.survivors());
  const Replicas replicas =
      balance_experts(expected_loads(scenario, draw),
                      {.slots = scenario.expert_copies(),
                       .groups = model.experts % model.groups == 0 ? model.groups : 1,
                       .nodes = gpus == cluster.ranks() && gpus % size == 0 ? gpus / size : 1,
                       .gpus = gpus});
  return
      [draw = std::move(draw), copies = replicas.slots_of_expert,
       turns = std::vector<std::size_t>(model.experts)](Index token, std::span<Index> ids) mutable {
        draw(token, ids);
        for (Index& id : ids) id = copies[id][turns[id]++ % copies[id].size()];
      };
}

Placement on_survivors(Index experts, const Cluster& cluster) {
  const std::vector<Index> survivors = cluster.survivors();
  Placement placement = place_in_blocks(experts, std::ssize(survivors));
  placement.ranks = cluster.ranks();
  for (Index& rank : placement.rank_of) rank = survivors[rank];
  return placement;
}

}  // namespace

Traffic traffic_of(const Scenario& scenario) {
  const Cluster& cluster = scenario.cluster;
  const Index tokens = scenario.tokens_per_rank;
  const Index drawn = std::min(tokens, scenario.sample_tokens.value_or(tokens));
  DrawToken draw = token_drawer(scenario.routing, on_survivors(scenario.model.experts, cluster),
                                scenario.model.top_k);
  if (scenario.uses_eplb) draw = to_copies(std::move(draw), scenario);
  Traffic traffic(on_survivors(scenario.expert_copies(), cluster), cluster.domain_size());
  traffic.add_drawn(scenario.routing, draw, scenario.model.top_k, scenario.batches(drawn));
  if (drawn < tokens) traffic.scale(real(tokens) / real(drawn));
  return traffic;
}

}  // namespace tokenyard
