// A test case as plain data, so that it can be shrunk, saved and replayed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/index.h"

namespace tokenyard::oracle {

/// Saved cases hold these by position, so a new one goes last.
enum class Values : std::uint8_t {
  /// Whole numbers from 1 to 8, so that every partial sum is exact in any order. A row starts with
  /// its rank and its number, in base 8.
  order_proof,
  realistic,   ///< Bell-shaped, with a magnitude that differs from block to block.
  cancelling,  ///< The same, with +-2^24 in the last quarter of the columns to show a sum's order.
  edges,       ///< Any bits, with many zeros of both signs, subnormals, infinities and NaNs.
  nans,
  degenerate,  ///< Rows of zeros, and rows that are all alike. For a router, ties and extremes.
};

/// One dispatch, and the calls that follow from it.
struct Round {
  Index handle = 0;
  Values values = Values::order_proof;
};

/// What happens between one `open` and one `close` of a backend.
struct TestCase {
  std::string variant;  ///< "nccl-ep/flat"
  std::string name;     ///< "masked-ids"
  std::uint64_t seed = 1;
  Index ranks = 1;
  Index ranks_per_node = 1;
  Index local_experts = 8;
  Index max_tokens = 8;
  Index hidden = 32;
  Index top_k = 4;
  /// For each handle and rank, [tokens, top_k]. -1 is an unused slot, whatever a library calls
  /// that.
  std::vector<std::vector<std::vector<Index>>> ids = {};
  std::vector<Round> rounds = {};
  /// All rounds dispatch before the first combines, as the layers of a model do.
  bool overlaps = false;
  /// Each call is made this often back to back, with rank 0 late, and the last result is checked.
  Index burst = 1;
  Index intermediate = 8;  ///< Of the experts, where a contract leaves that open.
  /// Any of "strided", "odd-weights", "shuffled-experts", "uneven-experts", "round-robin",
  /// "replicas" and "recompute".
  std::vector<std::string> options = {};

  bool has(std::string_view option) const { return std::ranges::count(options, option) > 0; }
  /// Of a user's shape, whose sizes are not fitted.
  bool has_own_shape() const { return name.starts_with("own-"); }
  Index experts() const { return ranks * local_experts; }
  Index tokens(Index handle, Index rank) const { return std::ssize(ids[handle][rank]) / top_k; }
};

}  // namespace tokenyard::oracle
