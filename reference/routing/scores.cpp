// A softmax of log(w) plus Gumbel noise is a race: each expert arrives after an exponential time
// with rate w, and its score is in proportion to one over that time. Such times have no memory, so
// the order of the first arrivals can be given, and all times then be drawn exactly.
#include "reference/routing/scores.h"

#include <algorithm>
#include <numeric>

#include "core/portable_math.h"
#include "core/random.h"

namespace tokenyard {
namespace {

/// Exponential times with a mean of 1, four from each random word.
class Waits {
 public:
  Waits(std::uint64_t seed, Index token) : random_(seed, Purpose::scores, token) {}

  double next() {
    bits_ = drawn_++ % 4 == 0 ? random_.bits() : bits_ >> 16U;
    return quantiles_[bits_ % levels];
  }

 private:
  static constexpr std::size_t levels = 1U << 16U;

  static const std::vector<float>& table() {
    static const std::vector<float> all = [] {
      std::vector<float> values(levels);
      for (Index i = 0; i < std::ssize(values); ++i)
        values[i] = static_cast<float>(-portable_log((real(i) + 0.5) / levels));
      return values;
    }();
    return all;
  }

  const std::vector<float>& quantiles_ = table();
  Random random_;
  std::uint64_t bits_ = 0;
  Index drawn_ = 0;
};

ScoreToken by_race(std::span<const float> loads, std::uint64_t seed) {
  // An expert that nobody picked still has a score.
  const double least =
      std::accumulate(loads.begin(), loads.end(), 0.0) / real(std::ssize(loads)) / 1000;
  std::vector<double> rates(loads.size());
  std::ranges::transform(loads, rates.begin(), [&](double load) { return load + least; });
  const double all = std::accumulate(rates.begin(), rates.end(), 0.0);
  return [seed, all, rates = std::move(rates), first = std::vector<float>()](
             Index token, std::span<const Index> ids, std::span<float> scores) mutable {
    Waits waits(seed, token);
    double time = 0;
    double running = all;
    first.clear();
    for (const Index id : ids) {
      time += waits.next() / running;
      running -= rates[id];
      first.push_back(static_cast<float>(1 / time));
    }
    for (std::size_t id = 0; id < scores.size(); ++id)
      scores[id] = static_cast<float>(rates[id] / (time * rates[id] + waits.next()));
    for (std::size_t k = 0; k < ids.size(); ++k) scores[ids[k]] = first[k];
    const auto scale = static_cast<float>(1 / std::accumulate(scores.begin(), scores.end(), 0.0));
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

}  // namespace tokenyard
