// Scenarios side by side.
#pragma once

#include <string>
#include <vector>

#include "app/reports/parts.h"
#include "sim/planning/simulation.h"

namespace tokenyard::app {

struct Compared {
  std::string name;
  sim::Simulation simulation;
  sim::Metrics metrics = metrics_of(simulation);
};

/// Each is set against the first. docs/planning.md lists the fields.
Json comparison_json(const std::vector<Compared>& all);
std::string comparison_text(const std::vector<Compared>& all);
std::string comparison_csv(const std::vector<Compared>& all);

}  // namespace tokenyard::app
