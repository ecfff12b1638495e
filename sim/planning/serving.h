// All that the simulator says of one deployment under its load.
#pragma once

#include "sim/planning/simulation.h"
#include "sim/serving/load_run.h"

namespace tokenyard::sim {

inline constexpr double hours_in_a_month = 730;

struct PoolResult {
  SchedulerRules rules;
  double busy = 0;        ///< The share of the time in which a worker runs an iteration.
  double prefilling = 0;  ///< One that has a prefill.
  PoolUse mean = {};
  /// Where its iterations' time goes, as shares by OpKind.
  std::array<double, op_kinds.size()> shares = {};
};

struct ServingResult : LoadRun {
  Deployment deployment;
  std::vector<PoolResult> pools = {};
  std::string limit = {};
  Confidence confidence = {};  ///< Of TPOT and throughput.
  Confidence ttft_confidence = {};
  std::vector<std::string> violations = {};  ///< Why a worker would not start.
  std::vector<std::string> warnings = {};    ///< With those.

  bool is_overloaded() const { return offered_rate > max_rate; }
  double output_tokens_per_second_per_gpu() const {
    return summary.output_tokens_per_second / real(deployment.gpus());
  }
  /// The requests in a second that keep the SLO.
  double goodput() const { return summary.requests_per_second * summary.slo_attainment; }
  /// Of all pools. Unset if one has no price.
  std::optional<double> cost_per_month() const;
  std::optional<double> cost_per_million_output_tokens() const;
  /// The part of it that is spent on prompts.
  double prefill_share_of_cost() const;
};

/// Throws InputError if a worker has no room for a cache, or that none for a request.
ServingResult simulate(const Deployment& deployment);
ServingResult simulate(const Deployment& deployment, StepCosts& steps);

Metrics metrics_of(const ServingResult& result);

}  // namespace tokenyard::sim
