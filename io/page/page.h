// Reports as one HTML page that needs no network. The files beside this one draw them.
#pragma once

#include <optional>
#include <string>

#include "io/report_parts.h"
#include "sim/detail.h"
#include "sim/simulation.h"

namespace tokenyard {

/// `name` is what the scenario was asked by.
std::string simulation_page(const Simulation& simulation, const Detail& detail,
                            const std::string& name);

/// `best` is the plan's first candidate, if it has one.
std::string plan_page(const Json& plan, const std::optional<Simulation>& best,
                      const std::string& name);

std::string route_page(const Simulation& plain, const Json& route, const std::string& name);

}  // namespace tokenyard
