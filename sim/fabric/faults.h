// Slow and lost parts of a cluster.
#pragma once

#include <string>

#include "sim/config/topology.h"

namespace tokenyard::sim {

struct Wiring;

/// "the NIC of rank 3 at 50%"
std::string describe(const Fault& fault);

/// Throws InputError if `fault`, beside the cluster's others, leaves some rank cut off.
void validate(const Fault& fault, const Cluster& cluster);

/// Narrows the slow links, and leads the traffic of lost ones another way.
void damage(Wiring& wiring, const Cluster& cluster);

}  // namespace tokenyard::sim
