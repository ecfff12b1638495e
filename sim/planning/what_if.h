// What could be bought or mended, and what may go wrong, one thing at a time.
#pragma once

#include "sim/config/scenario.h"

namespace tokenyard::sim {

struct WhatIf {
  std::string name;  ///< "twice the HBM bandwidth"
  Scenario scenario;
};

/// Twice one rate. The fabric stays as it is, so loads need only be timed again.
std::vector<WhatIf> doublings_of(const Scenario& scenario);

/// Another fabric: without its faults, with a full spine, or with adaptive paths.
std::vector<WhatIf> rewirings_of(const Scenario& scenario);

/// Faults and heavier loads that could touch the scenario. They have not been validated.
std::vector<WhatIf> risks_of(const Scenario& scenario);

}  // namespace tokenyard::sim
