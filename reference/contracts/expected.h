#pragma once

#include <optional>
#include <string>

#include "core/tensor.h"
#include "reference/arithmetic/range.h"
#include "reference/exchange/sum.h"

namespace tokenyard::reference {

/// Outputs start out with this in every byte: a value that no right output is likely to have.
constexpr std::byte poison{0x6B};

/// Consecutive elements of a tensor.
struct Run {
  Index first = 0;
  Index count = 0;
};

/// One slot's part of a row of a layer's output.
struct Term {
  std::string name;  ///< "slot 3"
  std::vector<float> values;
  double error = 0;  ///< The share by which all of them may be off together.
};

/// From its values' bounds. `coherence` is the part of their errors that could fall one way.
Term term_of(std::string name, std::span<const Range> values, double coherence);

struct Explanation {
  std::string cause;
  std::string text;
};

/// One output of one rank, and the rule by which an implementation's is held to it: every bit must
/// equal `tensor`, except as the other members say.
struct Expected {
  Tensor tensor;
  /// For computed values, whose NaNs have no specified payload.
  bool any_nan = false;
  /// If not empty, each element may be anything in its range.
  std::vector<Range> bounds = {};
  /// These may hold anything. They may overlap, and come in any order.
  std::vector<Run> unspecified = {};
  /// An implementation may return from `min_rows` to `max_rows` rows. Those past `tensor`'s own
  /// are unspecified. Each is `tensor`'s row count if unset.
  std::optional<Index> min_rows = {};
  std::optional<Index> max_rows = {};
  /// The format of the codes in a U8 tensor.
  std::optional<DType> holds = {};
  /// An output that the capture lacks, and without which a difference here proves nothing.
  std::string missing_witness = {};

  /// If the rows are sums of the inputs' rows, each one's, by which a difference is explained.
  std::vector<Sum> sums = {};
  /// If the rows are bounded sums of computed terms, each one's. None may be lost or scaled.
  std::vector<std::vector<Term>> terms = {};
  /// Where `tensor` has a NaN without a bound, a finite value is wrong.
  bool keeps_nans = false;
  /// Of a difference that the contract itself has noticed.
  std::optional<Explanation> explanation = {};

  void leave_rows_open(Index first, Index count) {
    const Index width = tensor.view().row_size();
    if (count > 0) unspecified.push_back({first * width, count * width});
  }
};

}  // namespace tokenyard::reference
