// The readers, for a test that keeps no list of its inputs.
#pragma once

#include "app/commands/command.h"
#include "app/formats/deployment.h"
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

/// With `serving` or without.
inline void read_any_scenario(const ScenarioSource& source, const Words& settings,
                              Warnings& warnings) {
  Node document = scenario_document(source);
  assign(document, settings);
  if (is_served(document)) {
    read_deployment(source, document, warnings);
  } else {
    read_document(source, document, {}, warnings);
  }
}

/// The settings that its report would give.
inline Words nearest_of(const Simulation& result) {
  return settings_between(result.scenario, result.feasibility.nearest.value_or(result.scenario));
}

}  // namespace tokenyard::test
