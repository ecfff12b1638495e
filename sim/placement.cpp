#include "sim/placement.h"

#include <algorithm>

#include "core/require.h"
#include "reference/exchange/plan.h"
#include "reference/routing/eplb.h"

namespace tokenyard {
namespace {

using Lists = std::vector<std::vector<Index>>;

std::vector<float> loads_to_fit(const Scenario& scenario, const DrawToken& draw) {
  if (scenario.fitted_on.layers.empty()) return usual_loads(scenario, draw);
  const auto layer = scenario.fitted_on.find(scenario.routing.recorded->id);
  return {layer->counts.begin(), layer->counts.end()};
}

Lists by_eplb(std::span<const float> loads, const Scenario& scenario) {
  const Cluster& cluster = scenario.cluster;
  const Model& model = scenario.model;
  const Index size = cluster.domain_size();
  const Index gpus = std::ssize(cluster.survivors());
  return balance_experts(loads,
                         {.slots = scenario.expert_copies(),
                          .groups = model.experts % model.groups == 0 ? model.groups : 1,
                          .nodes = gpus == cluster.ranks() && gpus % size == 0 ? gpus / size : 1,
                          .gpus = gpus})
      .slots_of_expert;
}

/// From the experts of each rank, which are checked, to the copies of each expert.
Lists copies_in(const Lists& held, const Surroundings& site) {
  require(held.size() == site.room.size(), "it gives {} lists of experts, and there are {} ranks",
          held.size(), site.room.size());
  Lists copies(site.experts);
  Index copy = 0;
  for (std::size_t rank = 0; rank < held.size(); ++rank) {
    require(std::ssize(held[rank]) == site.room[rank], "rank {} is given {}, and must hold {}",
            rank, counted(std::ssize(held[rank]), "expert"), site.room[rank]);
    const Index first = copy;
    for (const Index id : held[rank]) {
      require(id >= 0 && id < site.experts, "rank {} is given the id {}; the experts are 0 to {}",
              rank, id, site.experts - 1);
      require(copies[id].empty() || copies[id].back() < first,
              "rank {} is given expert {} more than once", rank, id);
      copies[id].push_back(copy++);
    }
  }
  for (Index id = 0; id < site.experts; ++id)
    require(!copies[id].empty(), "no rank is given expert {}", id);
  return copies;
}

Lists by_function(std::span<const float> loads, const Placer& placer, const Surroundings& site) {
  try {
    return copies_in(placer.place(loads, site), site);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the placement {}: {}", quote(placer.name), error.what()));
  }
}

Placement on_survivors(Index experts, const Cluster& cluster) {
  const std::vector<Index> survivors = cluster.survivors();
  Placement placement = place_in_blocks(experts, std::ssize(survivors));
  placement.ranks = cluster.ranks();
  for (Index& rank : placement.rank_of) rank = survivors[rank];
  return placement;
}

}  // namespace

DrawToken drawer_of(const Scenario& scenario) {
  return token_drawer(scenario.routing, on_survivors(scenario.model.experts, scenario.cluster),
                      scenario.model.top_k);
}

std::vector<float> usual_loads(const Scenario& scenario, const DrawToken& draw) {
  if (const auto& own = scenario.routing.recorded) return {own->counts.begin(), own->counts.end()};
  const Model& model = scenario.model;
  std::vector<float> loads(model.experts);
  std::vector<Index> ids(model.top_k);
  for (Index token = 0; token < slots_per_expert_for_eplb * model.experts / model.top_k; ++token) {
    draw(first_token(scenario.routing, max_ranks, 0) + token, ids);
    for (const Index expert : ids) ++loads[expert];
  }
  return loads;
}

Copies::Copies(const Scenario& scenario, const DrawToken& draw)
    : scenario_(scenario),
      placement_(on_survivors(scenario.expert_copies(), scenario.cluster)),
      turns_(scenario.model.experts) {
  if (!scenario.is_placed_by_load) {
    for (Index id = 0; id < scenario.model.experts; ++id) of_expert_.push_back({id});
    return;
  }
  const std::vector<float> loads = loads_to_fit(scenario, draw);
  of_expert_ = scenario.placer.place ? by_function(loads, scenario.placer, surroundings())
                                     : by_eplb(loads, scenario);
}

Surroundings Copies::surroundings() const {
  const Cluster& cluster = scenario_.cluster;
  Surroundings site{.top_k = scenario_.model.top_k,
                    .experts = scenario_.model.experts,
                    .room = histogram(placement_.rank_of, cluster.ranks())};
  for (Index rank = 0; rank < cluster.ranks(); ++rank) {
    site.rank_node.push_back(rank / cluster.ranks_per_node);
    site.rank_domain.push_back(rank / cluster.domain_size());
  }
  for (const std::vector<Index>& own : of_expert_)
    site.expert_rank.push_back(placement_.rank_of[own[0]]);
  return site;
}

void Copies::take_turns(std::span<Index> ids) {
  for (Index& id : ids) {
    if (id >= 0) id = of_expert_[id][turns_[id]++ % of_expert_[id].size()];
  }
}

Traffic traffic_of(const Scenario& scenario) {
  const Index tokens = scenario.tokens_per_rank;
  const Index drawn = std::min(tokens, scenario.sample_tokens.value_or(tokens));
  const DrawToken draw = drawer_of(scenario);
  Copies copies(scenario, draw);
  const DrawToken to_copies = [&](Index token, std::span<Index> ids) {
    draw(token, ids);
    copies.take_turns(ids);
  };
  Traffic traffic(copies.placement(), scenario.cluster.domain_size());
  traffic.add_drawn(scenario.routing, scenario.is_placed_by_load ? to_copies : draw,
                    scenario.model.top_k, scenario.batches(drawn), scenario.is_placed_by_load);
  if (drawn < tokens) traffic.scale(real(tokens) / real(drawn));
  return traffic;
}

}  // namespace tokenyard
