#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "core/view.h"

namespace tokenyard {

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
    first_term,  ///< The first term, which keeps its sign.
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
};

/// Column by column. Every row in the tree has `columns` elements; a fold of no terms gives +0.
std::vector<float> evaluate(const Sum& sum, Index columns);

}  // namespace tokenyard
