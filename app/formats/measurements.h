// Tables of measured times, and benchmarks' logs. docs/calibration.md describes the columns.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/files/source.h"
#include "sim/calibration/measurement.h"

namespace tokenyard::app {

/// A row's `system` is a topology's name or path. With `own`, rows that name its GPU, a preset with
/// its GPU and kind of NIC, or no preset run on it, as do those of logs, and the others take its
/// calibration. `settings` such as "ranks=16" give a column for all rows.
std::vector<sim::Measurement> read_measurements(const std::vector<std::string>& paths,
                                                const std::optional<sim::Topology>& own,
                                                InputFiles& inputs, std::set<std::string>& warnings,
                                                const std::vector<std::string>& settings = {});

}  // namespace tokenyard::app
