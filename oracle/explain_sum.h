#pragma once

#include <span>

#include "oracle/compare.h"
#include "reference/contracts/expected.h"

namespace tokenyard::oracle {

/// One wrong row, as the explanations see it.
struct WrongRowContext {
  const Capture& capture;
  const reference::Expected& expected;
  WrongRow where;
  ConstView want;
  ConstView got;
};

using reference::Explanation;

/// For a row of an output that has `Expected::sums`.
std::optional<Explanation> explain_sum(const WrongRowContext& wrong);

/// The same factor between all the values of two rows, within `tolerance` of each.
std::optional<double> common_factor(std::span<const double> right, std::span<const double> got,
                                    double tolerance);

}  // namespace tokenyard::oracle
