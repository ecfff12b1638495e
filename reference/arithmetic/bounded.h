// Arithmetic on values with an error bound. A computation that is written for any number type gives
// the reference's bits in float, the true value in double, and its own bound in Bounded.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "core/number.h"
#include "reference/arithmetic/range.h"

namespace tokenyard::reference {

/// Errors that are independent, and each at most b, add up to no more than so many times the root
/// of the sum of b^2 (Higham and Mary, 2019). For roundings that is 7 to 14 standard deviations.
constexpr double noise_factor = 4;

/// The unrounded value, and how far from it an FP32 implementation can be in any order of its sums.
struct Bounded {
  double value = 0;
  double radius = 0;               ///< If all errors fall the same way.
  double noise = radius * radius;  ///< The sum of their squares.

  /// If they are independent.
  double likely() const { return std::isfinite(radius) ? noise_factor * std::sqrt(noise) : radius; }
  double spread() const { return std::min(radius, likely()); }
};

inline Range range_of(Bounded bounded) { return around(bounded.value, bounded.spread()); }

// Without the result's own rounding, which `narrow` adds.
Bounded operator*(Bounded a, Bounded b);
inline Bounded operator+(Bounded a, Bounded b) {
  return {a.value + b.value, a.radius + b.radius, a.noise + b.noise};
}

/// The most that underflow, or flushing to zero, takes from a value of the format.
inline double underflow_error(DType dtype) { return dtype == DType::f16 ? 0x1p-24 : 0x1p-126; }

/// Rounds to a format. A value that may overflow it becomes unbounded.
inline float narrow(DType dtype, float value) { return round_to(dtype, value); }
inline double narrow(DType /*dtype*/, double value) { return value; }
Bounded narrow(DType dtype, Bounded bounded);

/// The most that an FP32 sum of `terms` terms, with their products, is off in any order.
double sum_error(Index terms, double magnitudes);

/// Of such a sum, from its terms' `squares` and their own `noise`. It allows for an accumulator
/// that truncates, and for terms that all err by the same share.
double sum_noise(Index terms, double sum, double squares, double noise);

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
