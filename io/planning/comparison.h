// Scenarios side by side.
#pragma once

#include <string>
#include <vector>

#include "io/report_parts.h"
#include "sim/simulation.h"

namespace tokenyard {

struct Compared {
  std::string name;
  Simulation simulation;
};

/// Each is set against the first. docs/planning.md lists the fields.
Json comparison_json(const std::vector<Compared>& all);
std::string comparison_text(const std::vector<Compared>& all);
std::string comparison_csv(const std::vector<Compared>& all);

}  // namespace tokenyard
