// Arithmetic on values with an error bound. A computation that is written for any number type gives
// the reference's bits in float, the true value in double, and its own bound in Bounded.
#pragma once

#include <optional>
#include <span>

#include "core/number.h"
#include "reference/arithmetic/range.h"

namespace tokenyard::reference {

/// The unrounded value, and how far from it an FP32 implementation can be in any order of its sums.
struct Bounded {
  double value = 0;
  double radius = 0;
};

inline Range range_of(Bounded bounded) { return around(bounded.value, bounded.radius); }

/// Without the product's own rounding, which `narrow` adds.
Bounded operator*(Bounded a, Bounded b);

/// The most that underflow, or flushing to zero, takes from a value of the format.
inline double underflow_error(DType dtype) { return dtype == DType::f16 ? 0x1p-24 : 0x1p-126; }

/// Rounds to a format. A value that may overflow it becomes unbounded.
inline float narrow(DType dtype, float value) { return round_to(dtype, value); }
inline double narrow(DType /*dtype*/, double value) { return value; }
Bounded narrow(DType dtype, Bounded bounded);

/// The most that an FP32 sum of `terms` terms, with their products, is off in any order.
double sum_error(Index terms, double magnitudes);

/// From +0, in the order given, and rounded to `each_step` after every addition.
template <class Real>
Real total(std::span<const Real> terms, std::optional<DType> each_step = {}) {
  Real sum = 0;
  for (const Real term : terms) sum = narrow(each_step.value_or(DType::f32), sum + term);
  return sum;
}
template <>
Bounded total(std::span<const Bounded> terms, std::optional<DType> each_step);

}  // namespace tokenyard::reference
