// How one gate and placement do over many steps of one layer. docs/routing.md defines each figure.
#pragma once

#include <functional>

#include "sim/layer.h"

namespace tokenyard {

struct Settling {
  enum class Kind : std::uint8_t { unknown, steady, settles, drifts, oscillates };

  Kind kind = Kind::unknown;
  Index step = 0;  ///< From which on it has settled.
};

/// Means over the last steps, but for `spreads`.
struct Tryout {
  std::string gate;
  std::string placement;
  double rank_imbalance = 0;
  double expert_imbalance = 0;
  double dropped = 0;
  double weight_kept = 0;
  double nodes_per_token = 0;
  Bytes network = {};
  Seconds time = {};
  Trust trust = {};
  /// In each step, the deviation of the experts' loads over their mean.
  std::vector<double> spreads = {};
  Settling settling = {};
};

/// Fewer say nothing about settling.
constexpr Index least_steps_to_settle = 20;

/// As many as take some seconds.
Index usual_steps(const Scenario& call);
Index measured_steps(Index steps);

/// Of spreads alone, so never `oscillates`.
Settling settling_of(std::span<const double> spreads);

/// Calls `after_step` after each.
Tryout try_scheme(const Scenario& scenario, Index steps, const std::function<void()>& after_step);

}  // namespace tokenyard
