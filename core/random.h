#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/index.h"

namespace tokenyard {

/// What numbers are drawn for. Under one seed, no two purposes share a number.
enum class Purpose : std::uint8_t {
  expert_ids,
  popularity,
  weights,
  rows,
  cases,
  paths,
  layers,
  scores,
  whims,
  requests
};

/// A counter-based stream (Philox): the same numbers on every machine, whatever else was drawn.
class Random {
 public:
  /// `major` and `minor` pick the stream, for example a rank and a token.
  Random(std::uint64_t seed, Purpose purpose, Index major = 0, Index minor = 0);

  std::uint64_t bits();
  /// Uniform over 0 to bound - 1, without bias.
  Index below(Index bound);
  /// Uniform over (0, 1].
  float unit();
  /// The numbers 0 to size - 1, shuffled.
  std::vector<Index> permutation(Index size);

 private:
  std::array<std::uint64_t, 2> key_;
  std::array<std::uint64_t, 4> counter_;
  std::array<std::uint64_t, 4> block_{};
  std::size_t unused_ = 0;
};

}  // namespace tokenyard
