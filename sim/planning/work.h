// How long a search will take, and who does which part of it.
#pragma once

#include <string>
#include <vector>

#include "sim/scenario.h"

namespace tokenyard {

/// Of one candidate, on one core. Rough: good for refusing, dealing and a progress bar alone.
struct Effort {
  std::string draws_key;
  Seconds drawing;  ///< Paid once by all that have the key.
  Seconds timing;
  bool has_step = false;
};

Effort effort_of(const Scenario& scenario);

/// Candidates that share their draws.
struct Batch {
  std::vector<Index> candidates;
  Seconds time;
};

/// The batches of each process, the longest first. Candidates with an empty key are left out.
std::vector<std::vector<Batch>> deal(const std::vector<Effort>& candidates, Index processes);

}  // namespace tokenyard
