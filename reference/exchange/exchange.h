// Moves rows along a plan, for all ranks at once. Each span has one view per rank.
//
// Dispatch copies and an unweighted combine adds the copies up, so each is the other's transpose:
// the gradient of dispatch is a combine, and the gradient of combine is a dispatch.
#pragma once

#include <functional>
#include <span>

#include "reference/exchange/plan.h"
#include "reference/exchange/sum.h"

namespace tokenyard::reference {

/// Copies each token's row to the rows that the plan gives it. Padding, and rows past the plan's,
/// are left alone. Throws InputError if the shapes or types do not fit.
void dispatch(const Plan& plan, std::span<const ConstView> tokens, std::span<const View> received);

/// A row that returns to a token.
struct Contribution {
  Slot slot;  ///< The first of the token's slots that landed in the row.
  Place place;
  ConstView row;
};

/// In the order of their slots.
std::vector<Contribution> contributions(const Plan& plan, std::span<const ConstView> received,
                                        Index rank, Index token);

/// Arranges the rows of a token, given in the order of their slots, into a sum.
using SumRule = std::function<Sum(Index rank, Index token, std::vector<Contribution> rows)>;

/// Adds in FP32 from +0 in the order given, and rounds once.
SumRule in_slot_order(DType rounds_to);

/// Sums the rows that came from each token back into it. Throws InputError like `dispatch`.
void combine(const Plan& plan, const SumRule& rule, std::span<const ConstView> received,
             std::span<const View> tokens);

}  // namespace tokenyard::reference
