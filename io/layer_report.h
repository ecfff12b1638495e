#pragma once

#include <string>

#include "sim/layer.h"

namespace tokenyard {

/// One screen. Warnings are left to the caller, who prints them apart.
std::string layer_text(const Scenario& scenario, const LayerResult& result);

/// docs/scenarios.md lists the fields.
std::string layer_json(const Scenario& scenario, const LayerResult& result);

}  // namespace tokenyard
