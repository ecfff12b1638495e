// Measured runs of training, and their predictions by the update that `simulate` runs.
#pragma once

#include "sim/calibration/systems.h"
#include "sim/step/memory.h"

namespace tokenyard::sim {

struct TrainingRun {
  std::string id;
  std::string source;  ///< As a calibration lists it.
  std::string family;  ///< Of models with one shape.
  Scenario scenario = {};
  /// Otherwise it is taken to have recomputed as little as lets it fit.
  bool knows_recompute = true;
  bool is_doubtful = false;  ///< Then it is neither fitted nor counted.
  std::optional<double> tokens_per_second_per_gpu = {};
  std::optional<Bytes> peak_memory = {};

  /// Why it could not be read as a scenario, if so.
  std::optional<InputError> fault = {};
  Location place = {};

  bool is_measured() const { return tokens_per_second_per_gpu && !is_doubtful; }
  const Topology& topology() const { return scenario.cluster.topology; }
  /// The model, the GPUs' count and the degrees.
  std::string layout() const;
};

/// A run with its operators timed.
struct TimedRun {
  Scenario scenario;
  Update update;
  Memory memory;

  double tokens_per_second_per_gpu(const TrainingCosts& costs) const {
    return tokens_per_gpu / update.run(costs).end.value;
  }
  double tokens_per_gpu = trained_tokens_per_gpu(scenario);
};

/// On all cores. Unset for a run with a fault; one that is found here is added to it.
std::vector<std::optional<TimedRun>> time_runs(std::vector<TrainingRun>& runs);

struct TrainingOutcome {
  Index row = 0;
  std::optional<double> tokens_per_second_per_gpu = {};  ///< Unset for a run with a fault.
  Bytes peak_memory = {};  ///< As PyTorch counts it: without the reserve and the library's buffers.
  bool fits = true;
  Confidence confidence = {};
  std::string_view left_out_by = {};
};

/// Under that calibration, but for the constants that the run's topology states.
TrainingOutcome outcome_of(Index row, const TimedRun& run, const Calibration& calibration);

}  // namespace tokenyard::sim
