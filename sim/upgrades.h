// What could be bought or mended, one thing at a time.
#pragma once

#include <string>
#include <vector>

#include "sim/scenario.h"

namespace tokenyard {

struct Upgrade {
  std::string name;                   ///< "twice the HBM bandwidth"
  std::vector<std::string> settings;  ///< As "cluster.faults=none".
  Scenario scenario;                  ///< With those.
};

/// Twice one rate. The fabric stays as it is, so loads need only be timed again.
std::vector<Upgrade> doublings_of(const Scenario& scenario);

/// Another fabric: without its faults, with a full spine, or with adaptive paths.
std::vector<Upgrade> rewirings_of(const Scenario& scenario);

}  // namespace tokenyard
