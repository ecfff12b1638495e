// What one call of a library, as a stand-in saw it, would take on a cluster.
#pragma once

#include "io/report_parts.h"
#include "io/scenario_reader.h"
#include "reference/arithmetic/matrix.h"
#include "sim/collectives/collective.h"

namespace tokenyard {

// Each has `warnings`, and a time with its range, basis and bottleneck for each part.

/// The library's limits are for `most_tokens`, unless that is 0. `ids` has each rank's experts, in
/// place of the scenario's routing. The parts are "prepare", "dispatch", "prepared_dispatch" (those
/// two), "experts", "combine" and "layer".
Json exchange_cost(const Asked& asked, const std::vector<Matrix<Index>>& ids, bool is_backward,
                   Index most_tokens);

/// On the scenario's cluster. The one part is "collective".
Json collective_cost(const Asked& asked, const Collective& collective);

}  // namespace tokenyard
