// The requests of a load, in order.
#pragma once

#include "sim/config/deployment.h"

namespace tokenyard::sim {

/// A client may send one later than its `arrival`, which is the earliest time.
std::vector<Request> requests_of(const Load& load, Index count, std::uint64_t seed);

}  // namespace tokenyard::sim
