// What `validate` and `calibrate` share.
#pragma once

#include <iostream>

#include "app/commands/command.h"
#include "app/formats/measured_runs.h"
#include "app/formats/measurements.h"
#include "app/formats/training_runs.h"
#include "core/require.h"

namespace tokenyard::app {

struct MeasurementOptions {
  std::vector<std::string> paths;
  std::string topology;
  std::vector<std::string> settings;
  std::string scenario;
  std::shared_ptr<InputFiles> inputs = std::make_shared<InputFiles>();
  std::vector<SkippedRow> skipped;
  std::vector<sim::MeasuredRun> runs;
  std::vector<sim::TrainingRun> training_runs;

  std::vector<Argument> arguments(const std::vector<Argument>& more) {
    std::vector<Argument> all = {
        {"MEASUREMENTS", &paths, "",
         "Logs of nccl-tests or DeepEP, results of vLLM's or SGLang's serving benchmark, or CSV "
         "files",
         true},
        {"--scenario", &scenario, "FILE", "The deployment that a serving benchmark ran on"},
        {"--topology", &topology, "NAME|PATH",
         "Your own topology: for the rows of its GPU, and its calibration for all rows"},
        settings_option(
            settings,
            "Give a column that a log lacks, as in ranks=16; or a value of a run's scenario")};
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  /// Prints the warnings. Files of whole runs fill `runs` or `training_runs`, and give no rows.
  std::vector<sim::Measurement> read() {
    std::optional<sim::Topology> own;
    if (!topology.empty()) own = read_topology({{"--topology"}, "", topology}, *inputs);
    std::set<std::string> warnings;
    std::vector<TextFile> with_runs;
    std::vector<sim::Measurement> rows =
        read_measurements(paths, own, *inputs, warnings, settings, &skipped, &with_runs);
    const bool trains = std::ranges::any_of(with_runs, has_training_runs);
    if (!with_runs.empty() &&
        (!rows.empty() || (trains && std::ranges::any_of(with_runs, has_runs))))
      throw InputError(
          {with_runs[0].path},
          "runs of servers, runs of training and times of operators need a command each");
    require(scenario.empty() || (!with_runs.empty() && !trains),
            "--scenario is for the results of serving benchmarks");
    const RunContext context{inputs, scenario, own, topology, settings};
    if (trains)
      training_runs = read_training_runs(with_runs, context, warnings);
    else
      runs = read_runs(with_runs, context, warnings);
    if (own) warnings.insert(own->assumptions.begin(), own->assumptions.end());
    print_warnings(warnings);
    return rows;
  }

  static void print_warnings(const std::set<std::string>& warnings) {
    for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
  }
};

template <class Row>
std::size_t rows_fitted_before(const std::vector<Row>& rows, const sim::Calibration& calibration) {
  return std::ranges::count_if(
      rows, [&](const Row& row) { return calibration.sources.contains(row.source); });
}

}  // namespace tokenyard::app
