// Measured runs of servers: tables of them, and the results of vLLM's and SGLang's benchmarks.
#pragma once

#include "app/formats/run_table.h"
#include "sim/calibration/measured_run.h"

namespace tokenyard::app {

bool has_runs(const TextFile& file);

/// Throws InputError for a fault of a file. A row of a table that is no deployment keeps its own.
std::vector<sim::MeasuredRun> read_runs(const std::vector<TextFile>& files,
                                        const RunContext& context, std::set<std::string>& warnings);

}  // namespace tokenyard::app
