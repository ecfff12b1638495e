#pragma once

#include <string>
#include <vector>

#include "sim/scenario.h"

namespace tokenyard {

/// Reads the scenario in a file, or a shipped one by name, and applies `settings` such as
/// "cluster.nodes=4". docs/scenarios.md has the format. Adds a warning for each key that the
/// routing or the protocol does not take. Throws InputError.
Scenario read_scenario(const std::string& name_or_path, const std::vector<std::string>& settings,
                       std::vector<std::string>& warnings);

}  // namespace tokenyard
