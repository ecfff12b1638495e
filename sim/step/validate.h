#pragma once

#include <string>
#include <vector>

#include "sim/config/scenario.h"

namespace tokenyard::sim {

/// Throws InputError unless its sections fit together, and the run is within the limits.
void validate(const Scenario& scenario);

/// The part of that which is about lost GPUs.
void validate_losses(const Scenario& scenario);

/// One sentence for each thing in the scenario that is valid, but may not be what the user means.
std::vector<std::string> scenario_warnings(const Scenario& scenario);

}  // namespace tokenyard::sim
