// Measured runs of servers: tables of them, and the results of vLLM's and SGLang's benchmarks.
#pragma once

#include "app/formats/scenario.h"
#include "sim/calibration/measured_run.h"

namespace tokenyard::app {

struct RunContext {
  std::shared_ptr<InputFiles> inputs;
  std::string scenario = {};  ///< Of the deployment that a benchmark ran on.
  /// In place of the scenario's. Of a table's rows, those of its GPU run on it, and the others take
  /// its calibration.
  std::string topology = {};
  std::vector<std::string> settings = {};  ///< For each row's scenario.
};

bool has_runs(const TextFile& file);

/// Throws InputError for a fault of a file. A row of a table that is no deployment keeps its own.
std::vector<sim::MeasuredRun> read_runs(const std::vector<TextFile>& files,
                                        const RunContext& context, std::set<std::string>& warnings);

}  // namespace tokenyard::app
