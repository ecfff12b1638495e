// What one call of a library, as a stand-in saw it, would take on a cluster.
#pragma once

#include "app/formats/scenario.h"
#include "app/reports/parts.h"
#include "reference/arithmetic/matrix.h"
#include "sim/ops/collectives/collective.h"

namespace tokenyard::app {

// Each has `warnings`, and a time with its range, basis and bottleneck for each part.

/// The library's limits are for `max_tokens`, unless that is 0. `ids` has each rank's experts, in
/// place of the scenario's routing. The parts are "prepare", "dispatch", "prepared_dispatch" (those
/// two), "experts", "combine" and "layer".
Json exchange_cost(const ScenarioSource& source, const std::vector<reference::Matrix<Index>>& ids,
                   bool is_backward, Index max_tokens);

/// On the scenario's cluster. The one part is "collective".
Json collective_cost(const ScenarioSource& source, const sim::Collective& collective);

}  // namespace tokenyard::app
