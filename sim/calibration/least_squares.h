// Moves constants until predictions fit measurements, whatever those are of.
#pragma once

#include <functional>

#include "sim/engine/confidence.h"

namespace tokenyard::sim {

struct FitRow {
  const Topology* topology = nullptr;
  std::vector<ConstantId> constants;  ///< That its prediction depends on.
  double weight = 1;
  double scatter = 1;  ///< As a multiple of a kernel's time's.
};

struct Residual {
  double value = 0;  ///< The logarithm of predicted over measured.
  /// By the row's constants: what that gains if this one alone takes its nudged value.
  std::vector<double> changes = {};
};

/// Both lists are by ConstantId. If `nudged` is empty, no changes are wanted. For any thread.
using ResidualOf = std::function<Residual(Index row, const std::vector<double>& values,
                                          const std::vector<double>& nudged)>;

/// Limits to how far a constant is expected to move for all hardware, whatever its kind's prior.
struct Spreads {
  double least = 0;
  double most = 1e9;
};

/// `is_held` is by ConstantId.
Calibration least_squares(const Calibration& start, Spreads limits, std::vector<FitRow> rows,
                          const ResidualOf& residual_of, const std::vector<bool>& is_held);

}  // namespace tokenyard::sim
