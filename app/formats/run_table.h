// What the tables of runs of serving and of training share: each row stands for a scenario.
#pragma once

#include <fmt/format.h>

#include "app/files/csv.h"
#include "app/formats/scenario.h"
#include "sim/calibration/systems.h"

namespace tokenyard::app {

constexpr std::size_t max_runs = 5000;

struct RunContext {
  std::shared_ptr<InputFiles> inputs;
  std::string scenario = {};  ///< Of the deployment that a benchmark ran on.
  /// In place of the scenario's. Of a table's rows, those of its GPU run on it, and the others take
  /// its calibration.
  std::optional<sim::Topology> topology = {};
  std::string topology_name = {};
  std::vector<std::string> settings = {};  ///< For each row's scenario.

  bool is_on_own_gpu(const Row& row) const {
    return topology && same_name(row["gpu"].text(), topology->gpu.name);
  }
  /// With the settings, and with the user's topology if the run is on it.
  Node finished(Node document, bool is_on_own) const;
  void calibrate(sim::Scenario& read) const;
};

/// Builds the scenario that a row stands for. Each value keeps its cell's place.
class RowScenario {
 public:
  RowScenario(const Row& row, Node start) : document(std::move(start)), row_(row) {}

  void set(std::string_view path, Node value);
  void state(std::string_view path, const auto& value) {
    set(path, {row_.place(), "", fmt::to_string(value)});
  }
  /// If the row has that cell.
  bool copy(std::string_view path, std::string_view column);

  Node document;

 private:
  const Row& row_;
};

/// The lines before the one with `heading` are titles. Throws InputError if there is no row.
void for_each_row(const TextFile& file, std::string_view heading,
                  const std::function<void(const Row&)>& visit);

/// The checkpoint, if it is known, as its name says more of its types; or else its config.
Node model_in(const Row& row);

/// Benchmarks write 0 for what they could not measure.
std::optional<double> measured_in(const Row& row, std::string_view column);

/// Adds the row's run, with its names and its place.
template <class Run>
Run& start_run(std::vector<Run>& runs, const Row& row, const sim::System& system) {
  if (runs.size() == max_runs)
    throw InputError(row.place(), fmt::format("the limit is {} runs", max_runs));
  const std::string& path = row.place().source;
  Run& run = runs.emplace_back();
  run.id = row.text_or("id", fmt::format("{}:{}", path, row.place().line));
  run.source = system.source(row.text_or("source", path.substr(path.rfind('/') + 1)));
  run.family = row.text_or("family", row.text_or("model", ""));
  run.place = row.place();
  return run;
}

}  // namespace tokenyard::app
