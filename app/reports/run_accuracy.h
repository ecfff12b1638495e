// Predictions beside measured runs of whole deployments.
#pragma once

#include "app/reports/validation.h"
#include "sim/calibration/run_fit.h"

namespace tokenyard::app {

/// A few runs each beside its prediction; of more, the errors by group and the worst ones.
std::string validation_text(const std::vector<sim::MeasuredRun>& runs,
                            const std::vector<sim::RunOutcome>& outcomes);

Validation validation_of(const std::vector<sim::MeasuredRun>& runs,
                         const std::vector<sim::RunOutcome>& outcomes);

std::string calibration_text(const std::vector<sim::MeasuredRun>& runs, const sim::RunFit& fit);

}  // namespace tokenyard::app
