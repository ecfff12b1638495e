#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "io/report_parts.h"
#include "io/scenario_reader.h"

namespace tokenyard {

/// Searches the scenario's `search` block, with progress on `log`. Under mpirun or srun all
/// processes share the work if it `may_spread`, and all but the first get null.
Json plan(const Asked& asked, const std::vector<std::string>& settings, std::ostream& log,
          bool may_spread = true);

}  // namespace tokenyard
