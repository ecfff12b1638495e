// From the result of each candidate to the JSON of `plan`. docs/planning.md lists its fields.
#pragma once

#include <string>
#include <vector>

#include "io/planning/search.h"
#include "io/report_parts.h"

namespace tokenyard {

struct Attempt {
  Json result = {};                         ///< As `simulate` gives it. Null if it was not timed.
  std::vector<std::string> obstacles = {};  ///< Why it was not.
  double memory_over_capacity = 0;          ///< If it is memory alone that keeps it from starting.
};

/// A sentence for each obstacle and for each bound that is broken.
std::vector<std::string> reasons_against(const Search& search, const Attempt& attempt);

/// With an empty `what_if`. There is an attempt for each point of the search's grid.
Json findings_of(const Search& search, std::vector<Attempt> attempts);

}  // namespace tokenyard
