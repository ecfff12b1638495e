// How long a search will take, and who does which part of it.
#pragma once

#include <vector>

#include "sim/routing/traffic_spec.h"

namespace tokenyard::sim {

/// Of one candidate, on one core. Rough: good for refusing, sharding and a progress bar alone.
struct WorkEstimate {
  std::optional<TrafficSpec> traffic;
  Seconds drawing;  ///< Paid once by all that have that traffic.
  Seconds timing;
  bool has_step = false;
};

WorkEstimate estimate_work(const Scenario& scenario);

/// Candidates that share their draws.
struct CandidateGroup {
  std::vector<Index> candidates;
  Seconds time;
};

/// The groups of each process, the longest first. Candidates without traffic are left out.
std::vector<std::vector<CandidateGroup>> partition(const std::vector<WorkEstimate>& candidates,
                                                   Index processes);

}  // namespace tokenyard::sim
