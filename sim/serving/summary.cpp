#include "sim/serving/summary.h"

#include <algorithm>
#include <numeric>

#include "core/quantile.h"

namespace tokenyard::sim {
namespace {

Latency latency_of(std::vector<double> times) {
  std::ranges::sort(times);
  return {{std::reduce(times.begin(), times.end()) / real(std::ssize(times))},
          {quantile_of_sorted(times, 0.5)},
          {quantile_of_sorted(times, 0.9)},
          {quantile_of_sorted(times, 0.99)}};
}

}  // namespace

RunSummary summary_of(const Run& run, const Slo& slo, Index warmup, Index cooldown) {
  const Index count = std::ssize(run.requests);
  std::vector<double> ttft;
  std::vector<double> tpot;
  std::vector<double> end_to_end;
  Index within = 0;
  for (Index id = warmup; id < count - cooldown; ++id) {
    const auto [sent, first_token, end] = run.times[id];
    const Index later_tokens = run.requests[id].output_tokens - 1;
    const Seconds per_token = (end - first_token) / real(std::max<Index>(later_tokens, 1));
    ttft.push_back((first_token - sent).value);
    end_to_end.push_back((end - sent).value);
    if (later_tokens > 0 && end > first_token) tpot.push_back(per_token.value);
    within += first_token - sent <= slo.ttft.value_or(first_token - sent) &&
                      per_token <= slo.tpot.value_or(per_token)
                  ? 1
                  : 0;
  }
  RunSummary summary;
  summary.measured = std::ssize(ttft);
  summary.slo_attainment = real(within) / real(summary.measured);
  summary.ttft = latency_of(std::move(ttft));
  if (!tpot.empty()) summary.tpot = latency_of(std::move(tpot));
  summary.end_to_end = latency_of(std::move(end_to_end));
  summary.requests_per_second = real(count) / run.duration.value;
  for (const Request& request : run.requests)
    summary.input_tokens_per_second += request.input_tokens / run.duration.value;
  // A prefill pool on its own gives each request one token.
  summary.output_tokens_per_second =
      real(std::max(run.pools.back().counts.output_tokens, count)) / run.duration.value;
  return summary;
}

Index count_of(const Load& load) {
  constexpr Index per_client = 10;
  constexpr Index for_a_rate = 2000;
  if (load.trace) return std::min(load.count.value_or(max_requests), std::ssize(*load.trace));
  return load.count.value_or(load.concurrency ? per_client * *load.concurrency : for_a_rate);
}

}  // namespace tokenyard::sim
