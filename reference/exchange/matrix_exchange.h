// Dispatch and combine on matrices of float, double or Bounded. Each is the other's backward.
#pragma once

#include "reference/arithmetic/matrix.h"
#include "reference/exchange/plan.h"

namespace tokenyard::reference {

/// The received rows, with zeros for padding.
template <class T>
Matrices<T> dispatch(const Plan& plan, const Matrices<T>& tokens);

/// Adds each token's rows in slot order, and rounds once to `dtype`. The bound of a Bounded covers
/// any order, and with `may_be_atomic` also a rounding after every addition.
template <class T>
Matrices<T> combine(const Plan& plan, const Matrices<T>& received, DType dtype,
                    bool may_be_atomic = false);

}  // namespace tokenyard::reference
