#pragma once

#include <string>

#include "io/report_parts.h"
#include "sim/simulation.h"

namespace tokenyard {

/// What was asked, as lines that each start with a heading in the first 11 columns.
std::string question_text(const Simulation& simulation);

/// The longest part, and what limits that.
std::string bottleneck_text(const Simulation& simulation);

/// From a simulation's JSON: the best one, and the next if that helps too.
std::vector<std::string> upgrade_sentences(const Json& result);

/// One screen. Warnings are left to the caller, who prints them apart.
std::string simulation_text(const Simulation& simulation);

/// docs/scenarios.md lists the fields.
Json simulation_json(const Simulation& simulation);

}  // namespace tokenyard
