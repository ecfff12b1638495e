#include "sim/planning/work.h"

#include <algorithm>
#include <map>

#include "sim/draws.h"
#include "sim/fabric/fabric.h"
#include "sim/simulation.h"

namespace tokenyard {
namespace {

// From bench/plan_speed.py, on a server core of 2023.
constexpr Seconds per_slot{40e-9};
constexpr Seconds per_pair{60e-9};
constexpr Seconds per_layer{150e-6};
constexpr Seconds per_candidate{4e-3};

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
  const double tokens = group * (real(call.tokens_per_rank) + layers * real(sampled));
  const double pairs = group * real(scenario.cluster.ranks() + scenario.expert_copies() / 8);
  const double runs = real(1 + std::ssize(rewirings_of(scenario)));
  return {draws_key(scenario), per_slot * tokens * real(scenario.model.top_k),
          per_candidate + (per_layer + per_pair * pairs) * runs *
                              (1 + layers * (scenario.is_training() ? 2 : 1)),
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
