// Gates and placements side by side. docs/routing.md lists the fields.
#pragma once

#include "io/report_parts.h"
#include "sim/simulation.h"
#include "sim/tryout.h"

namespace tokenyard {

/// `plain` is the scenario with no gate.
Json route_json(const Simulation& plain, const std::vector<Tryout>& tryouts,
                const std::vector<std::string>& warnings);

/// What was compared, in the layout of a text report.
std::string route_question(const Simulation& plain, const Json& route);
/// A row for each scheme, which starts with its name.
Cells route_rows(const Json& route);

std::string route_text(const Simulation& plain, const Json& route);
std::string route_csv(const Json& route);

}  // namespace tokenyard
