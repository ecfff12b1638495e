// A cluster cut into equal groups of ranks, which all do the same at once and share its fabric.
#pragma once

#include "sim/config/topology.h"

namespace tokenyard::sim {

struct Groups {
  Index size = 1;
  Index stride = 1;  ///< From one rank of a group to the next.
};

/// Empty if runs of `size` consecutive ranks all lie alike on nodes and NVLink.
std::string fault_of_runs(Index size, const Cluster& cluster);

/// By group, for runs of `size` consecutive ranks.
std::vector<Index> sums_of_runs(const std::vector<Index>& by_rank, Index size);

/// One group as a cluster of its own, to build its schedules on.
Cluster cluster_of(Groups groups, Cluster cluster);

}  // namespace tokenyard::sim
