// Predictions beside measured times.
#pragma once

#include <string>
#include <vector>

#include "app/formats/measurements.h"
#include "app/reports/validation.h"
#include "sim/calibration/cross_validation.h"
#include "sim/calibration/health.h"

namespace tokenyard::app {

/// For tables, the errors by group, the worst rows, and the predictions for rows that have no time.
/// For logs, the health of each run.
std::string validation_text(const std::vector<sim::Measurement>& rows,
                            const std::vector<sim::Outcome>& outcomes,
                            const std::vector<sim::Health>& runs);

/// A row for each outcome, and among them one without a prediction for each skipped row. The calls
/// of one of `runs` all have its verdict.
Validation validation_of(const std::vector<sim::Measurement>& rows,
                         const std::vector<sim::Outcome>& outcomes,
                         const std::vector<sim::Health>& runs = {},
                         const std::vector<SkippedRow>& skipped = {});

std::string calibration_text(const std::vector<sim::Measurement>& rows,
                             const sim::CalibrationResult& result);

Validation::Verdict verdict_on(const sim::Health& run);

/// For each run of a log: the verdict, its likely causes, and measured beside expected.
std::string health_text(const std::vector<sim::Measurement>& rows,
                        const std::vector<sim::Health>& runs);

}  // namespace tokenyard::app
