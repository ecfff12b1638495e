// What a run's users would have seen.
#pragma once

#include "sim/serving/server.h"

namespace tokenyard::sim {

struct Latency {
  Seconds mean;
  Seconds p50;
  Seconds p90;
  Seconds p99;
};

struct RunSummary {
  Index measured = 0;  ///< The requests that the latencies are of.
  Latency ttft;
  std::optional<Latency> tpot;  ///< Unset if no answer has a second token.
  Latency end_to_end;
  double requests_per_second = 0;
  double input_tokens_per_second = 0;
  double output_tokens_per_second = 0;
  double slo_attainment = 1;  ///< The share of the measured requests that keep both limits.
};

/// Rates are over the whole run, as benchmarks have them. Latencies leave out the first `warmup`
/// requests and the last `cooldown`.
RunSummary summary_of(const Run& run, const Slo& slo, Index warmup = 0, Index cooldown = 0);

/// Unless a load gives it. For a Poisson rate it is a least figure.
Index count_of(const Load& load);

}  // namespace tokenyard::sim
