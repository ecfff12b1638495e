#pragma once

#include <string>
#include <vector>

#include "sim/scenario.h"

namespace tokenyard {

/// One sentence for each thing in the scenario that is valid, but may not be what the user means.
std::vector<std::string> doubts_about(const Scenario& scenario);

}  // namespace tokenyard
