// What may go wrong with a deployment, one thing at a time.
#pragma once

#include <string>
#include <vector>

#include "sim/scenario.h"

namespace tokenyard {

struct Mishap {
  std::string name;                   ///< "one NIC is lost"
  std::vector<std::string> settings;  ///< As "step.context=8192".
};

/// Those that could touch the scenario. Some may not be modelled for it: reading it then says so.
std::vector<Mishap> mishaps_of(const Scenario& scenario);

}  // namespace tokenyard
