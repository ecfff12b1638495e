#include "sim/draws.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tuple>

#include "sim/gated.h"

namespace tokenyard {

std::shared_ptr<const Traffic> Draws::of(Index layer, Index draw) const {
  constexpr Index most_kept_counts = Index{1} << 26;
  if (const std::scoped_lock lock(mutex_); kept_.contains({layer, draw}))
    return kept_.at({layer, draw});
  const auto draw_it = call_.gate.start ? gated_traffic : traffic_of;
  auto traffic = std::make_shared<const Traffic>(layer < 0 ? draw_it(call_)
                                                           : draw_it(in_layer(call_, layer, draw)));
  const Index counts = traffic->ranks() * (traffic->ranks() + call_.expert_copies());
  const std::scoped_lock lock(mutex_);
  if (std::ssize(kept_) * counts < most_kept_counts) kept_[{layer, draw}] = traffic;
  return traffic;
}

Fabric Draws::fabric(const Cluster& cluster) const {
  constexpr std::size_t most_kept = 16;
  std::unique_lock lock(mutex_);
  for (const auto& [own, kept] : fabrics_) {
    if (own == cluster) return kept;
  }
  lock.unlock();
  Fabric made(cluster, call_.routing.seed);
  lock.lock();
  if (fabrics_.size() == most_kept) fabrics_.pop_front();
  fabrics_.emplace_back(cluster, made);
  return made;
}

std::string draws_key(const Scenario& scenario) {
  const Scenario call = one_call(scenario);
  const Model& model = call.model;
  const RoutingRule& rule = call.routing;
  const auto identity = [](const Recording& file) {
    return file.layers.empty() ? nullptr : fmt::ptr(file.layers[0]);
  };
  return fmt::format(
      "{} {} {} {} {} {}",
      std::tuple(call.cluster.ranks(), call.cluster.domain_size(), call.tokens_per_rank,
                 model.experts, model.top_k, model.groups, model.moe_layers),
      std::tuple(name_of(rule.kind), rule.exponent, rule.groups, rule.top_groups, rule.seed,
                 fmt::ptr(rule.recorded), identity(call.recording)),
      std::tuple(call.is_placed_by_load, call.redundant_experts, identity(call.fitted_on)),
      // Users' code can tell the nodes apart.
      std::tuple(call.gate.key, call.gate.steps, call.placer.key,
                 call.gate.start || call.placer.place ? call.cluster.ranks_per_node : 0),
      call.batch_shares, call.cluster.survivors());
}

}  // namespace tokenyard
