// Where a scenario's experts lie, and the traffic that its tokens make there.
#pragma once

#include "reference/exchange/traffic.h"
#include "sim/scenario.h"

namespace tokenyard {

/// Without recorded loads, EPLB is given those of so many drawn slots.
inline constexpr Index slots_per_expert_for_eplb = 1024;

/// Its experts are the copies, numbered by where they lie. An expert's copies take turns.
Traffic traffic_of(const Scenario& scenario);

}  // namespace tokenyard
