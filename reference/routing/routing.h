#pragma once

#include <vector>

#include "core/index.h"

namespace tokenyard::reference {

/// The experts and weights of one rank's tokens, both [tokens, top_k].
struct RankRouting {
  std::vector<Index> ids;
  std::vector<float> weights;  ///< Empty where an operation takes none.
};

/// For each token of each rank, its experts and their weights. A (token, k) pair is a *slot*.
struct Routing {
  Index top_k = 1;
  std::vector<RankRouting> ranks;

  Index tokens(Index rank) const { return std::ssize(ranks[rank].ids) / top_k; }
};

}  // namespace tokenyard::reference
