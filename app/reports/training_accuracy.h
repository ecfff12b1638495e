// Predictions beside measured runs of training.
#pragma once

#include "app/reports/validation.h"
#include "sim/calibration/training_fit.h"

namespace tokenyard::app {

/// A few runs each beside its prediction; of more, the errors by group and the worst ones.
std::string validation_text(const std::vector<sim::TrainingRun>& runs,
                            const std::vector<sim::TrainingOutcome>& outcomes);

Validation validation_of(const std::vector<sim::TrainingRun>& runs,
                         const std::vector<sim::TrainingOutcome>& outcomes);

std::string calibration_text(const std::vector<sim::TrainingRun>& runs,
                             const sim::TrainingFit& fit);

}  // namespace tokenyard::app
