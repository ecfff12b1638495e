// Fits the constants of training frameworks to whole runs. The operators' stay as they are.
#pragma once

#include "sim/calibration/training_run.h"

namespace tokenyard::sim {

struct TrainingFit {
  Calibration calibration;
  std::vector<TrainingOutcome> fitted = {};
  /// A run is here once for each way of leaving it out: by "model", "gpu" and "layout".
  std::vector<TrainingOutcome> left_out = {};
};

/// All runs must be measured. Throws InputError for one that cannot be predicted. If they are many,
/// and all that `earlier` was fitted to, the fit starts from `defaults`. Otherwise they are one
/// user's, and it goes on from `earlier`.
TrainingFit calibrate(std::vector<TrainingRun> runs, const Calibration& earlier,
                      const Calibration& defaults);

}  // namespace tokenyard::sim
