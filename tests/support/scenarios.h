// The readers, for a test that keeps no list of its inputs.
#pragma once

#include "app/commands/command.h"
#include "app/formats/measurements.h"
#include "app/formats/scenario.h"
#include "sim/routing/placement.h"
#include "tests/support/support.h"

namespace tokenyard::test {

inline Topology topology_from(const Node& node) {
  InputFiles inputs;
  return read_topology(node, inputs);
}

inline std::vector<Measurement> measurements_from(const Words& paths,
                                                  const std::optional<Topology>& own,
                                                  std::set<std::string>& warnings,
                                                  const Words& settings = {}) {
  InputFiles inputs;
  return read_measurements(paths, own, inputs, warnings, settings);
}

/// The settings that its report would give.
inline Words nearest_of(const Simulation& result) {
  return settings_between(result.scenario, result.feasibility.nearest.value_or(result.scenario));
}

}  // namespace tokenyard::test
