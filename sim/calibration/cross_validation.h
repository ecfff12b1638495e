// A fit, with its error on rows that it has not seen.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "sim/calibration/fit.h"

namespace tokenyard::sim {

/// One row's prediction. Where the row was left out, so was all that its range comes from.
struct Outcome {
  Index row = 0;
  Seconds time;
  Confidence confidence = {};
  /// What the rows that were left out together have in common: "ranks", "shape" or "system"; or
  /// "row" if the rows differ in none of them.
  std::string_view left_out_by = {};
  Index fold = 0;
};

struct CalibrationResult {
  Calibration calibration;
  std::vector<Outcome> fitted;
  std::vector<Outcome> left_out;  ///< A row may be here once for each way of leaving it out.
  /// Rows that a fit leaves off by more than 2 times. The calibration owes them nothing.
  std::vector<Index> outliers;
};

/// `progress` is told how many fits are done, and how many there are.
CalibrationResult calibrate(const FitProblem& problem,
                            const std::function<void(Index, Index)>& progress);

}  // namespace tokenyard::sim
