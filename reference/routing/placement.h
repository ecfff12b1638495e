#pragma once

#include <vector>

#include "core/index.h"

namespace tokenyard::reference {

/// Which rank holds each expert.
struct Placement {
  Index ranks = 0;
  std::vector<Index> rank_of;

  Index experts() const { return std::ssize(rank_of); }
};

/// Consecutive blocks whose sizes differ by one at most, the larger ones spread over the ranks.
inline Placement place_in_blocks(Index experts, Index ranks) {
  Placement placement{ranks, std::vector<Index>(experts)};
  for (Index expert = 0; expert < experts; ++expert) {
    placement.rank_of[expert] = expert * ranks / experts;
  }
  return placement;
}

}  // namespace tokenyard::reference
