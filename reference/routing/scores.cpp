// A softmax of log(w) plus Gumbel noise is a race: each expert arrives after an exponential time
// with rate w, and its score is in proportion to one over that time. Such times have no memory, so
// the order of the first arrivals can be given, and all times then be drawn exactly.
#include "reference/routing/scores.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "core/portable_math.h"
#include "core/random.h"

namespace tokenyard::reference {
namespace {

/// Exponential times with a mean of 1, four from each random word.
void draw_waits(Random random, std::span<float> waits) {
  constexpr std::size_t levels = 1U << 16U;
  static const std::vector<float> quantiles = [] {
    std::vector<float> values(levels);
    for (Index i = 0; i < std::ssize(values); ++i)
      values[i] = static_cast<float>(-portable_log((real(i) + 0.5) / levels));
    return values;
  }();
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < waits.size(); ++i) {
    bits = i % 4 == 0 ? random.bits() : bits >> 16U;
    waits[i] = quantiles[bits % levels];
  }
}

ScoreToken by_race(std::span<const float> loads, std::uint64_t seed) {
  // An expert that nobody picked still has a score.
  const double least =
      std::accumulate(loads.begin(), loads.end(), 0.0) / real(std::ssize(loads)) / 1000;
  std::vector<double> rates(loads.size());
  std::ranges::transform(loads, rates.begin(), [&](double load) { return load + least; });
  const double all = std::accumulate(rates.begin(), rates.end(), 0.0);
  return [seed, all, rates = std::move(rates), first = std::vector<float>()](
             Index token, std::span<const Index> ids, std::span<float> scores) mutable {
    draw_waits(Random(seed, Purpose::scores, token), scores);
    double time = 0;
    double running = all;
    double sum = 0;
    first.clear();
    for (const Index id : ids) {
      time += std::exchange(scores[id], std::numeric_limits<float>::infinity()) / running;
      running -= rates[id];
      sum += first.emplace_back(1 / time);
    }
    for (std::size_t id = 0; id < scores.size(); ++id) {
      const double score = rates[id] / (time * rates[id] + scores[id]);
      scores[id] = static_cast<float>(score);
      sum += score;
    }
    for (std::size_t k = 0; k < ids.size(); ++k) scores[ids[k]] = first[k];
    const auto scale = static_cast<float>(1 / sum);
    for (float& score : scores) score *= scale;
  };
}

}  // namespace

ScoreToken token_scorer(const RoutingRule& rule, std::span<const float> loads) {
  if (!has_recorded_scores(rule)) return by_race(loads, rule.seed);
  return [&layer = *rule.recorded, row_of = trace_rows(*rule.recorded, rule.seed)](
             Index token, std::span<const Index> /*ids*/, std::span<float> scores) {
    std::copy_n(layer.scores.begin() + row_of(token) * std::ssize(scores), scores.size(),
                scores.begin());
  };
}

}  // namespace tokenyard::reference
