// The commands that ask the simulator about scenarios. `settings` are like "cluster.nodes=4".
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "app/report.h"
#include "io/scenario_reader.h"
#include "sim/simulation.h"

namespace tokenyard {

/// The warnings start with those about the files.
Simulation simulate(const Asked& asked, const std::vector<std::string>& settings);

Report simulation_report(const Asked& asked, const std::vector<std::string>& settings);

/// As `plan`. It has a failure if no candidate meets the limits.
Report plan_report(const Asked& asked, const std::vector<std::string>& settings, std::ostream& log,
                   bool may_spread = true);

/// Sets the scenarios side by side, and also the first with `changes`, if there are any.
Report comparison_report(const std::vector<Asked>& scenarios,
                         const std::vector<std::string>& settings,
                         const std::vector<std::string>& changes);

}  // namespace tokenyard
