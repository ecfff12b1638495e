#pragma once

#include <string>
#include <vector>

#include "sim/layer.h"

namespace tokenyard {

struct Simulation {
  Scenario scenario;
  LayerResult result;  ///< Its warnings start with those about the files.
};

/// `scenario` is a path or a shipped name; `settings` are like "cluster.nodes=4".
Simulation simulate(const std::string& scenario, const std::vector<std::string>& settings);

}  // namespace tokenyard
