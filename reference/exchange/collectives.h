// Collectives over one flat tensor on each rank. They need no plan.
#pragma once

#include <functional>
#include <span>

#include "reference/exchange/sum.h"

namespace tokenyard::reference {

/// Which rank's element starts a sum, and which ranks follow.
struct ReductionOrder {
  /// The buffer is cut into slices of this many elements, which the ranks own in turn, and each sum
  /// starts on its owner. If 0, every rank does all sums and starts with itself.
  Index slice = 0;
  /// The other ranks follow from the next one and wrap around, or else from rank 0.
  bool ring = false;
};

/// Makes the sum of the ranks' elements, given in their order.
using Reduction = std::function<Sum(std::vector<Sum::Term> terms)>;

/// Integers wrap around, in whatever order.
void allreduce(std::span<const ConstView> inputs, const ReductionOrder& order,
               const Reduction& reduction, std::span<const View> outputs);

/// Each output is all the inputs, in rank order.
void allgather(std::span<const ConstView> inputs, std::span<const View> outputs);

}  // namespace tokenyard::reference
