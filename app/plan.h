#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "io/report_parts.h"

namespace tokenyard {

/// Searches the scenario's `search` block, with progress on `log`. Under mpirun or srun all
/// processes share the work, and all but the first get null.
Json plan(const std::string& scenario, const std::vector<std::string>& settings, std::ostream& log);

}  // namespace tokenyard
