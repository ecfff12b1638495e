#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "core/view.h"

namespace tokenyard::reference {

/// A row, or a fold of rows.
template <class Fold>
struct WeightedTerm {
  std::variant<ConstView, Fold> value;
  float weight = 1;
};

/// The order and rounding of a reduction over rows, as a tree. Each node is a fold.
struct Sum {
  enum class Start : std::uint8_t {
    zero,        ///< +0, so a lone -0 comes out as +0.
    first_term,  ///< The first term as it is, so its sign stays.
  };

  /// How the total takes a term x of weight w. `narrow` rounds to `rounds_to`; all else is FP32.
  enum class Step : std::uint8_t {
    add,              ///< total + w * x, with the product rounded
    fma,              ///< total + w * x, rounded once
    rounded_product,  ///< total + narrow(w * x)
    narrow_add,       ///< narrow(total + narrow(w * x))
  };

  using Term = WeightedTerm<Sum>;

  DType rounds_to = DType::f32;
  Step step = Step::add;
  Start start = Start::zero;
  std::vector<Term> terms = {};
  /// Stands in for rounding to `rounds_to`, for a library that clips or rounds in its own way.
  float (*narrow)(float value) = nullptr;
};

/// Column by column. Every row in the tree has `columns` elements; a fold of no terms gives +0.
/// In double nothing is narrowed, which is the FP64 reference.
template <class Real = float>
std::vector<Real> evaluate(const Sum& sum, Index columns);

/// What a bound on a sum in an unknown order is made from.
struct Totals {
  double sum = 0;
  double magnitudes = 0;
};

/// Column by column, over unweighted rows.
std::vector<Totals> totals_of(std::span<const ConstView> rows, Index columns);

}  // namespace tokenyard::reference
