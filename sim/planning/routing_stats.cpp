#include "sim/planning/routing_stats.h"

#include <cmath>
#include <numeric>

#include "sim/routing/router.h"

namespace tokenyard::sim {
namespace {

template <class Range>
double mean_of(const Range& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / real(std::ssize(values));
}

/// The mean of the squared differences.
template <class A, class B>
double distance(const A& a, const B& b) {
  const auto squared = [](double x, double y) { return (x - y) * (x - y); };
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus{}, squared) /
         real(std::ssize(a));
}

double spread_of(const std::vector<Index>& loads) {
  const double mean = mean_of(loads);
  return std::sqrt(distance(loads, std::vector(loads.size(), mean))) / mean;
}

/// How far loads move from one step to the next.
struct LoadChange {
  double sum = 0;
  std::vector<Index> last = {};

  void add(const std::vector<Index>& loads, bool counts) {
    if (counts && !last.empty()) sum += distance(loads, last);
    last = loads;
  }
};

void add(const LayerResult& layer, double share, RoutingStats& stats) {
  stats.rank_imbalance += share * layer.rank_imbalance.max_over_mean;
  stats.expert_imbalance += share * layer.expert_imbalance.max_over_mean;
  stats.time += layer.time() * share;
  stats.confidence = layer.confidence();
  for (const Phase* phase : {&layer.dispatch, &layer.combine})
    stats.network += phase->link_bytes[ResourceKind::nic] * share;
}

}  // namespace

Index default_steps(const TrafficSpec& spec) {
  return std::clamp<Index>(static_cast<Index>(0x1p31 / spec.scores_per_step()), 1, 200);
}

Index measured_steps(Index steps) { return std::clamp<Index>(steps / 5, 1, 20); }

Convergence convergence_of(std::span<const double> spreads) {
  using enum Convergence::Kind;
  const Index steps = std::ssize(spreads);
  if (steps < min_steps_to_settle) return {};
  const Index window = steps / 10;
  const double end = mean_of(spreads.last(2 * window));
  const std::span late = spreads.last(steps / 2);
  const double noise = std::sqrt(distance(late.subspan(1), late) / 2 / real(window));
  Index from = steps - window;
  const auto is_near = [&](Index first) {
    return std::abs(mean_of(spreads.subspan(first, window)) - end) <= 0.05 * end + 4 * noise;
  };
  if (!is_near(from)) return {drifts};
  while (from > 0 && is_near(from - 1)) --from;
  if (from == 0) return {steady};
  return from > steps / 2 ? Convergence{drifts} : Convergence{settles, from + window};
}

RoutingStats evaluate_routing(const Scenario& scenario, Index steps,
                              const std::function<void()>& after_step) {
  const ExchangeCall call(scenario);
  const TrafficSpec spec = traffic_spec(scenario);
  const ClusterModel cluster_model = cluster_model_of(scenario);
  const Layer timer(call, cluster_model);
  RouterSim layer(spec);
  RoutingStats stats{spec.workload.gate.start.name, spec.placement.name()};
  RouterCounts counters;
  LoadChange own;
  LoadChange drawn;
  const Index measured = measured_steps(steps);
  for (Index step = 0; step < steps; ++step) {
    const bool counts = step >= steps - measured;
    const reference::Traffic traffic = layer.step(counts ? &counters : nullptr);
    if (counts) add(timer.simulate(traffic), 1 / real(measured), stats);
    stats.spreads.push_back(spread_of(layer.loads()));
    own.add(layer.loads(), counts);
    drawn.add(layer.drawn_loads(), counts);
    after_step();
  }
  stats.dropped = real(counters.missing_slots) / real(counters.tokens * call.model.top_k);
  stats.weight_kept = counters.weight_kept / real(counters.tokens);
  stats.nodes_per_token = real(counters.nodes) / real(counters.tokens);
  stats.convergence = convergence_of(stats.spreads);
  // Loads that are drawn by chance have a variance of about their mean.
  const double mean = mean_of(layer.drawn_loads());
  const double by_chance = std::max(drawn.sum / real(measured), 2 * mean);
  if (steps >= min_steps_to_settle &&
      std::sqrt(own.sum / real(measured)) > std::max(3 * std::sqrt(by_chance), mean / 10))
    stats.convergence = {Convergence::Kind::oscillates};
  return stats;
}

}  // namespace tokenyard::sim
