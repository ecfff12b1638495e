// Whether a scenario fits the GPUs' memory and the limits of its library.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/config/scenario.h"
#include "sim/step/memory.h"

namespace tokenyard::sim {

struct Feasibility {
  std::optional<Memory> memory;  ///< For a step.
  /// A sentence for each limit that is broken, and one if memory overflows.
  std::vector<std::string> violations = {};
  /// What else could keep it from starting, and is not known.
  std::vector<std::string> unchecked = {};
  /// One near it that has none, if that was found.
  std::optional<Scenario> nearest = {};
  /// If the protocol's limits are broken, the protocols whose limits are known and are not.
  std::vector<std::string> other_protocols = {};
  double load = 1;  ///< As from `peak_load`.
};

/// A sentence for each limit of the library, or of the parallel degrees, that is broken.
std::vector<std::string> violated_constraints(const Scenario& scenario);

/// How far the rows of the hottest GPU are above the mean, as far as its memory feels that.
double peak_load(const Scenario& scenario, const TrafficCache& draws);

/// All but `nearest`, which is slow to find.
Feasibility feasibility_of(const Scenario& scenario, const TrafficCache& draws);

/// Searches for a feasible scenario near one that is not. `load` is as from `peak_load`.
std::optional<Scenario> nearest_feasible(const Scenario& scenario, double load);

/// The same in training, where it keeps the model, the sequence length and the global batch.
std::optional<Scenario> nearest_training(const Scenario& scenario);

}  // namespace tokenyard::sim
