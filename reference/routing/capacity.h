// Routing under a limit on each expert's tokens. Every weight here is one of the given
// probabilities, so `pick` with the kept ids gives the weights and their backward.
#pragma once

#include "reference/arithmetic/matrix.h"

namespace tokenyard::reference {

/// Megatron's, with its rounding: a product a hair above a whole number still goes up.
Index expert_capacity(Index tokens, Index top_k, Index experts, double factor);

/// [tokens, experts]: 1 for the `capacity` tokens of each expert with the highest `priority`, and
/// else 0. Ties go to the higher `preference`, and then to the earlier token.
Matrix<Index> mark_tokens(const Matrix<float>& priority, const Matrix<Index>& preference,
                          Index capacity);

/// All [tokens, top_k].
struct Queued {
  std::vector<Index> ids;
  std::vector<Index> positions;  ///< The earlier claims on the same expert, dropped ones too.
  std::vector<Index> kept_ids;   ///< -1 where the position is past the capacity.
};

/// GShard: places go to all first choices, then to all second ones, and so on. Tokens queue in
/// their own order, or by their largest probability.
Queued queue_tokens(const Matrix<float>& probabilities, Index top_k, Index capacity,
                    bool by_probability);

/// [rows, count]: the columns of each row's largest values, the largest first. With a row for each
/// expert, this is expert choice.
std::vector<Index> top_columns(const Matrix<float>& values, Index count);

}  // namespace tokenyard::reference
