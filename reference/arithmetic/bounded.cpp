#include "reference/arithmetic/bounded.h"

#include <cmath>

namespace tokenyard::reference {

Bounded operator*(Bounded a, Bounded b) {
  return {a.value * b.value,
          std::fabs(a.value) * b.radius + std::fabs(b.value) * a.radius + a.radius * b.radius};
}

Bounded narrow(DType dtype, Bounded bounded) {
  const double most = std::fabs(bounded.value) + bounded.radius;
  if (most > largest(dtype)) return {bounded.value, INFINITY};
  return {bounded.value, bounded.radius + unit_roundoff(dtype) * most + underflow_error(dtype)};
}

double sum_error(Index terms, double magnitudes) {
  if (magnitudes > largest(DType::f32)) return INFINITY;
  // Each product and each partial sum may also underflow.
  const double underflow = magnitudes > 0 ? 2 * 0x1p-149 : 0;
  return static_cast<double>(terms + 1) * (0x1p-23 * magnitudes + underflow);
}

template <>
Bounded total(std::span<const Bounded> terms, std::optional<DType> each_step) {
  Bounded sum;
  double magnitudes = 0;
  for (const Bounded& term : terms) {
    sum = {sum.value + term.value, sum.radius + term.radius};
    magnitudes += std::fabs(term.value) + term.radius;
  }
  sum.radius += sum_error(std::ssize(terms), magnitudes);
  if (each_step && terms.size() > 1) {
    if (magnitudes > largest(*each_step)) return {sum.value, INFINITY};
    sum.radius += static_cast<double>(terms.size() - 1) * unit_roundoff(*each_step) * magnitudes;
  }
  return sum;
}

}  // namespace tokenyard::reference
