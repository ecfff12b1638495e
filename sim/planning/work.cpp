#include "sim/planning/work.h"

#include <algorithm>
#include <map>

#include "sim/draws.h"
#include "sim/fabric/fabric.h"
#include "sim/placement.h"
#include "sim/simulation.h"

namespace tokenyard {
namespace {

// Timed on one core, with the shipped scenarios at 32 to 1,024 ranks. Good to a factor of about 3.
constexpr Seconds per_slot{25e-9};
constexpr Seconds per_score{15e-9};
constexpr Seconds per_pair{25e-9};
constexpr Seconds per_layer{100e-6};
constexpr Seconds per_candidate{2e-3};
constexpr Seconds per_stepped_flow{2e-6};
constexpr Seconds per_cubed_rank{0.2e-6};

/// What sharing the links takes for one layer, if that is done.
Seconds sharing_time(const Scenario& scenario, Index most_ranks) {
  const Cluster& cluster = scenario.cluster;
  // These two spare most candidates the making of a fabric.
  if (cluster.ranks() > max_ranks_for_stepped) return {};
  if (!scenario.solver && rewirings_of(scenario).empty()) return {};
  const Fabric fabric(cluster, 0);
  const Solver solver = solver_for(scenario, fabric, most_ranks);
  if (solver == Solver::bound) return {};
  const double group = real(scenario.expert_group_size());
  return (solver == Solver::stepped ? per_stepped_flow : per_cubed_rank * group) * group *
         real(cluster.ranks());
}

/// No batch grows past `most`, unless one candidate does.
std::vector<Batch> batches_of(const std::vector<Effort>& candidates, Seconds most) {
  std::vector<Batch> batches;
  std::map<std::string_view, std::size_t> open;
  for (Index i = 0; i < std::ssize(candidates); ++i) {
    const Effort& own = candidates[i];
    if (own.draws_key.empty()) continue;
    const auto found = open.find(own.draws_key);
    if (found == open.end() || batches[found->second].time > std::max(most, own.drawing * 2)) {
      open[own.draws_key] = batches.size();
      batches.push_back({{}, own.drawing});
    }
    Batch& batch = batches[open[own.draws_key]];
    batch.candidates.push_back(i);
    batch.time += own.timing;
  }
  return batches;
}

}  // namespace

Effort effort_of(const Scenario& scenario) {
  const Scenario call = one_call(scenario);
  const double group = real(scenario.expert_group_size());
  const double layers = scenario.step ? real(scenario.step->draws * scenario.model.moe_layers) : 0;
  const Index sampled = std::min(call.tokens_per_rank, sample_size(call));
  const bool draws_for_eplb = call.is_placed_by_load && !call.routing.recorded;
  const double slots =
      group * real(call.model.top_k) * (real(call.tokens_per_rank) + layers * real(sampled)) +
      (draws_for_eplb ? (1 + layers) * real(slots_per_expert_for_eplb * call.model.experts) : 0);
  const double pairs = group * real(scenario.cluster.ranks() + scenario.expert_copies() / 8);
  const double runs = real(1 + std::ssize(rewirings_of(scenario)));
  const double passes = layers * (scenario.is_training() ? 2 : 1);
  Seconds timing = per_candidate + (per_layer + per_pair * pairs) * runs * (1 + passes) +
                   sharing_time(scenario, max_ranks_for_stepped);
  if (scenario.step) timing += sharing_time(scenario, usual_ranks_for_sharing_in_a_step) * passes;
  return {draws_key(scenario), per_slot * slots + per_score * scores_in(scenario), timing,
          scenario.step.has_value()};
}

std::vector<std::vector<Batch>> deal(const std::vector<Effort>& candidates, Index processes) {
  Seconds total;
  for (const Effort& own : candidates) total += own.timing;
  std::vector<Batch> batches = batches_of(candidates, total / real(2 * processes - 1));
  std::ranges::sort(batches, {}, [](const Batch& batch) {
    return std::pair(-batch.time.value, batch.candidates[0]);
  });
  std::vector<std::vector<Batch>> hands(processes);
  std::vector<double> times(processes);
  for (Batch& batch : batches) {
    const auto least = std::ranges::min_element(times);
    *least += batch.time.value;
    hands[least - times.begin()].push_back(std::move(batch));
  }
  return hands;
}

}  // namespace tokenyard
