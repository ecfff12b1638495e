#include "sim/tryout.h"

#include <cmath>
#include <numeric>

#include "sim/gated.h"
#include "sim/simulation.h"

namespace tokenyard {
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
struct Swing {
  double sum = 0;
  std::vector<Index> last = {};

  void add(const std::vector<Index>& loads, bool counts) {
    if (counts && !last.empty()) sum += distance(loads, last);
    last = loads;
  }
};

void add(const LayerResult& layer, double share, Tryout& tryout) {
  tryout.rank_imbalance += share * layer.rank_imbalance.max_over_mean;
  tryout.expert_imbalance += share * layer.expert_imbalance.max_over_mean;
  tryout.time += layer.time() * share;
  tryout.trust = layer.trust();
  for (const Phase* phase : {&layer.dispatch, &layer.combine})
    tryout.network += phase->link_bytes[ResourceKind::nic] * share;
}

}  // namespace

Index usual_steps(const Scenario& call) {
  return std::clamp<Index>(static_cast<Index>(0x1p31 / call.scores_per_step()), 1, 200);
}

Index measured_steps(Index steps) { return std::clamp<Index>(steps / 5, 1, 20); }

Settling settling_of(std::span<const double> spreads) {
  using enum Settling::Kind;
  const Index steps = std::ssize(spreads);
  if (steps < least_steps_to_settle) return {};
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
  return from > steps / 2 ? Settling{drifts} : Settling{settles, from + window};
}

Tryout try_scheme(const Scenario& scenario, Index steps, const std::function<void()>& after_step) {
  const Scenario call = one_call(scenario);
  Site site = site_of(scenario);
  site.solver = solver_for(scenario, site.fabric, usual_ranks_for_sharing_in_a_step);
  const Layer timer(call, site);
  GatedLayer layer(call);
  Tryout tryout{call.gate.name, call.placement_name()};
  Tally tally;
  Swing own;
  Swing drawn;
  const Index measured = measured_steps(steps);
  for (Index step = 0; step < steps; ++step) {
    const bool counts = step >= steps - measured;
    const Traffic traffic = layer.step(counts ? &tally : nullptr);
    if (counts) add(timer.simulate(traffic), 1 / real(measured), tryout);
    tryout.spreads.push_back(spread_of(layer.loads()));
    own.add(layer.loads(), counts);
    drawn.add(layer.drawn_loads(), counts);
    after_step();
  }
  tryout.dropped = real(tally.missing_slots) / real(tally.tokens * call.model.top_k);
  tryout.weight_kept = tally.weight_kept / real(tally.tokens);
  tryout.nodes_per_token = real(tally.nodes) / real(tally.tokens);
  tryout.settling = settling_of(tryout.spreads);
  // Loads that are drawn by chance have a variance of about their mean.
  const double mean = mean_of(layer.drawn_loads());
  const double by_chance = std::max(drawn.sum / real(measured), 2 * mean);
  if (steps >= least_steps_to_settle &&
      std::sqrt(own.sum / real(measured)) > std::max(3 * std::sqrt(by_chance), mean / 10))
    tryout.settling = {Settling::Kind::oscillates};
  return tryout;
}

}  // namespace tokenyard
