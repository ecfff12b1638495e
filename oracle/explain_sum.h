#pragma once

#include <span>

#include "oracle/compare.h"
#include "reference/contracts/expected.h"

namespace tokenyard {

/// One wrong row, as the explanations see it.
struct Suspect {
  const Capture& capture;
  const Expected& expected;
  WrongRow where;
  ConstView want;
  ConstView got;
};

struct Explanation {
  std::string cause;
  std::string text;
};

/// For a row of an output that has `Expected::sums`.
std::optional<Explanation> explain_sum(const Suspect& suspect);

/// The same factor between all the values of two rows, within `tolerance` of each.
std::optional<double> common_factor(std::span<const double> right, std::span<const double> got,
                                    double tolerance);

}  // namespace tokenyard
