#include "reference/arithmetic/bounded.h"

#include <cmath>

namespace tokenyard::reference {

Bounded operator*(Bounded a, Bounded b) {
  return {a.value * b.value,
          std::fabs(a.value) * b.radius + std::fabs(b.value) * a.radius + a.radius * b.radius,
          a.value * a.value * b.noise + b.value * b.value * a.noise + a.noise * b.noise};
}

Bounded narrow(DType dtype, Bounded bounded) {
  const double most = std::fabs(bounded.value) + bounded.radius;
  if (most > largest(dtype)) return {bounded.value, INFINITY};
  const double unit = unit_roundoff(dtype);
  const double own =
      unit * (std::fabs(bounded.value) + std::sqrt(bounded.noise)) + underflow_error(dtype);
  return {bounded.value, bounded.radius + unit * most + underflow_error(dtype),
          bounded.noise + own * own};
}

double sum_error(Index terms, double magnitudes) {
  if (magnitudes > largest(DType::f32)) return INFINITY;
  // Each product and each partial sum may also underflow.
  const double underflow = magnitudes > 0 ? 2 * 0x1p-149 : 0;
  return static_cast<double>(terms + 1) * (0x1p-23 * magnitudes + underflow);
}

double sum_noise(Index terms, double sum, double squares, double noise) {
  if (squares == 0) return noise;
  const double own = sum_error(terms, std::fabs(sum) + std::sqrt(squares)) / 2;
  return noise * (1 + (terms > 1 ? sum * sum / squares : 0)) + own * own;
}

template <>
Bounded total(std::span<const Bounded> terms, std::optional<DType> each_step) {
  Bounded sum;
  double magnitudes = 0;
  double squares = 0;
  for (const Bounded& term : terms) {
    sum = sum + term;
    magnitudes += std::fabs(term.value) + term.radius;
    squares += term.value * term.value;
  }
  sum.radius += sum_error(std::ssize(terms), magnitudes);
  sum.noise = sum_noise(std::ssize(terms), sum.value, squares, sum.noise);
  if (each_step && terms.size() > 1) {
    if (magnitudes > largest(*each_step)) return {sum.value, INFINITY};
    const double steps = real(std::ssize(terms) - 1);
    const double unit = unit_roundoff(*each_step);
    sum.radius += steps * unit * magnitudes;
    sum.noise += steps * unit * unit * (sum.value * sum.value + squares) / 2;
  }
  return sum;
}

}  // namespace tokenyard::reference
