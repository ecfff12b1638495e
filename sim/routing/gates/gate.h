// The built-in gates. Each is a file of its name, which defines `NAME::gate()`.
#pragma once

#include "sim/config/gate.h"

namespace tokenyard::sim {

struct BuiltInGate {
  std::string_view name;
  GateFunction (*start)(const GateOptions&, const GateContext&);
  NameList keys = {};  ///< The options that it takes.
  /// Its rate is for all experts together, and 0 groups suit the scenario.
  GateOptions defaults = {};
  Index steps = 1;
};

std::span<const BuiltInGate> built_in_gates();

/// Top-k within the best groups, with a bias that moves at `rate` to even out the loads.
GateFunction start_top_k(const GateOptions& options, const GateContext& context);

}  // namespace tokenyard::sim
