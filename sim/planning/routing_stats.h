// How one gate and placement do over many steps of one layer. docs/routing.md defines each figure.
#pragma once

#include <functional>

#include "sim/routing/traffic_spec.h"
#include "sim/step/layer.h"

namespace tokenyard::sim {

struct Convergence {
  enum class Kind : std::uint8_t { unknown, steady, settles, drifts, oscillates };

  Kind kind = Kind::unknown;
  Index step = 0;  ///< From which on it has settled.
};

/// Means over the last steps, but for `spreads`.
struct RoutingStats {
  std::string gate;
  std::string placement;
  double rank_imbalance = 0;
  double expert_imbalance = 0;
  double dropped = 0;
  double weight_kept = 0;
  double nodes_per_token = 0;
  Bytes network = {};
  Seconds time = {};
  Confidence confidence = {};
  /// In each step, the deviation of the experts' loads over their mean.
  std::vector<double> spreads = {};
  Convergence convergence = {};
};

/// Fewer say nothing about settling.
constexpr Index min_steps_to_settle = 20;

/// As many as take some seconds.
Index default_steps(const TrafficSpec& spec);
Index measured_steps(Index steps);

/// Of spreads alone, so never `oscillates`.
Convergence convergence_of(std::span<const double> spreads);

/// Calls `after_step` after each.
RoutingStats evaluate_routing(const Scenario& scenario, Index steps,
                              const std::function<void()>& after_step);

}  // namespace tokenyard::sim
