#pragma once

#include "sim/config/scenario.h"

namespace tokenyard::sim {

/// The global policy balances better, and the hierarchical one sends a token to fewer nodes. Where
/// they differ, a few layers are timed under each.
void choose_policy(Scenario& scenario);

}  // namespace tokenyard::sim
