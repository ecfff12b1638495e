#pragma once

#include "app/report.h"
#include "io/scenario_reader.h"

namespace tokenyard {

/// Each gate is tried with each placement. Both are in YAML, as a scenario has them.
struct Schemes {
  /// Empty: the built-in ones and the scenario's. Top-k is always tried.
  std::vector<std::string> gates = {};
  std::vector<std::string> placements = {};  ///< Empty: the scenario's.
  std::optional<Index> steps = {};
};

/// With progress on `log`.
Report route_report(const Asked& asked, const std::vector<std::string>& settings,
                    const Schemes& schemes, std::ostream& log);

}  // namespace tokenyard
