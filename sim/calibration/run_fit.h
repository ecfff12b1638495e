// Fits a system's few constants to runs of whole deployments. The operators' stay as they are.
#pragma once

#include "sim/calibration/measured_run.h"

namespace tokenyard::sim {

struct RunFit {
  Calibration calibration;
  std::vector<RunOutcome> fitted = {};
  /// A run may be here once for each way of leaving it out: by "model", "gpu" and "deployment".
  std::vector<RunOutcome> left_out = {};
};

/// Throws InputError for a run that cannot be predicted. If they are many, and all that `earlier`
/// was fitted to, the fit starts from `defaults`. Otherwise they are one user's, and it goes on
/// from `earlier`. `progress` is told how many passes over the runs are done.
RunFit calibrate(const std::vector<MeasuredRun>& runs, const Calibration& earlier,
                 const Calibration& defaults, const std::function<void(Index)>& progress);

}  // namespace tokenyard::sim
