// Whether a scenario would start.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/step/memory.h"

namespace tokenyard {

struct Start {
  std::optional<Memory> memory;  ///< For a step.
  /// A sentence for each limit that is broken, and one if memory overflows.
  std::vector<std::string> obstacles = {};
  /// What else could keep it from starting, and is not known.
  std::vector<std::string> unchecked = {};
  /// Settings that clear all obstacles, as "cluster.nodes=4". Empty if none were found.
  std::vector<std::string> nearest = {};
  /// If the protocol's limits are broken, the protocols whose limits are known and are not.
  std::vector<std::string> other_protocols = {};
  double load = 1;  ///< As from `fullest_load`.
};

/// A sentence for each limit of the library, or of the parallel degrees, that is broken.
std::vector<std::string> broken_limits(const Scenario& scenario);

/// All but `nearest`, which is slow to find.
Start start_of(const Scenario& scenario, const Draws& draws);

}  // namespace tokenyard
