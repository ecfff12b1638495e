// A sharper test than each value's bound, for a row that is a sum of known terms. A slot that is
// lost, doubled or misweighted moves all columns along its own term, and roundings do not. So the
// row's error is projected on each term.
#pragma once

#include "reference/contracts/expected.h"

namespace tokenyard::oracle {

/// Whether one of the row's terms is there with a weight that rounding does not explain.
bool has_wrong_term(const reference::Expected& expected, Index row, const ConstView& got);

/// For a row with bounds: the one term, or else the whole row, whose scaling would put it right.
std::optional<reference::Explanation> explain_terms(const reference::Expected& expected, Index row,
                                                    const ConstView& got, const std::string& token);

}  // namespace tokenyard::oracle
