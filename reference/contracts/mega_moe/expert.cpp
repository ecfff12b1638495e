#include "reference/contracts/mega_moe/expert.h"

#include <cmath>

#include "core/parallel.h"
#include "reference/arithmetic/activation.h"
#include "reference/contracts/mega_moe/mega_moe.h"

namespace tokenyard::reference::mega_moe {
namespace {

constexpr Range nothing{INFINITY, -INFINITY};

Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

/// Through a function that never falls. The sign of a zero is left open.
template <class Function>
Range through(Range range, const Function& function) {
  return between(function(range.low), function(range.high));
}

/// Rounded to FP32.
Range operator*(Range a, Range b) {
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return a.is_bounded() && b.is_bounded() ? between(low, high) : Range{};
}

void unbound_tainted_rows(Matrix<Range>& ranges) {
  for (Index row = 0; row < ranges.rows; ++row) {
    if (!std::ranges::all_of(ranges.row(row), &Range::is_bounded))
      std::ranges::fill(ranges.row(row), Range{});
  }
}

/// Whether every partial sum is exact: all terms are multiples of a power of two that is so large
/// that their `magnitudes` take fewer than 23 bits of it.
bool adds_exactly(std::span<const Range> row, std::span<const float> weights, double magnitudes) {
  if (!std::isfinite(magnitudes)) return false;
  int exponent = 0;
  std::frexp(magnitudes, &exponent);
  const double per_unit = std::ldexp(1.0, -std::max(exponent - 23, -126));
  for (std::size_t k = 0; k < row.size(); ++k) {
    const double units = static_cast<double>(row[k].low) * weights[k] * per_unit;
    if (weights[k] != 0 && (row[k].low != row[k].high || units != std::floor(units))) return false;
  }
  return true;
}

/// At one BF16 gate. CUDA documents `expf` to 2 ULPs, `__expf(x)` to 2 + 1.173 |x|, and the
/// approximate reciprocal to 1. Those count from the rounded result, so each gets one more.
Range silu_range(float gate, Activation activation) {
  if (gate == 0 || gate >= 17) return between(gate, gate);
  const double exp_error =
      (3 + (activation.fast_exponential ? std::floor(1.173 * std::fabs(gate)) : 0)) * 0x1p-23;
  const double division_error = activation.by_reciprocal ? 2 * 0x1p-23 : 0;
  const auto quotient = [&](double side) {
    const double power = portable_exp(-gate) * (1 - side * std::min(exp_error, 0.5));
    return static_cast<float>(gate / static_cast<double>(static_cast<float>(1 + power)) *
                              (1 + side * division_error));
  };
  // Far out, the reciprocal is flushed to zero.
  const auto [low, high] = std::minmax({quotient(-1), quotient(1), gate < -87 ? 0 : quotient(1)});
  return between(low, high);
}

/// SiLU falls to its minimum and then rises, so its extremes are at the ends or beside that.
Range silu_range(Range gates, Activation activation) {
  if (!gates.is_bounded()) return {};
  Range all = nothing;
  for (const float gate : {gates.low, gates.high, -1.28125F, -1.2734375F}) {
    if (gates.holds(gate)) all = hull(all, silu_range(gate, activation));
  }
  return all;
}

void requantize_block(std::span<Range> block, const Quantizer& quantizer) {
  float least = 0;
  float most = 0;
  for (const Range& range : block) {
    least = std::max({least, range.low, -range.high});
    most = std::max({most, -range.low, range.high});
  }
  const Index last = exponent_above(quantizer.scale(most).stored);
  const Index first = exponent_above(quantizer.scale(least).stored);
  for (Range& range : block) {
    Range all = nothing;
    for (Index field = first; field <= last; ++field) {
      const float multiplier = with_exponent(254 - field);
      const auto stored = [&](float value) {
        return decode(DType::e4m3fn,
                      encode(DType::e4m3fn, value * multiplier, Overflow::saturate)) /
               multiplier;
      };
      all = hull(all, {stored(range.low), stored(range.high)});
    }
    range = between(all.low, all.high);
  }
}

}  // namespace

Estimate certain(Matrix<float> values) {
  Matrix<Range> ranges = elementwise([](float value) { return between(value, value); }, values);
  unbound_tainted_rows(ranges);
  return {std::move(values), std::move(ranges)};
}

Estimate project(const Estimate& rows, const Matrix<float>& weights, bool needs_bounds) {
  const Matrix<float> columns = transposed(weights);
  if (!needs_bounds) return certain(narrow(DType::bf16, multiply(rows.values, columns)));
  const Matrix<double> wide = elementwise([](float weight) -> double { return weight; }, columns);
  const Matrix<double> sizes = elementwise([](double weight) { return std::fabs(weight); }, wide);
  const auto of_ends = [&](double low, double high) {
    return elementwise([=](Range range) { return low * range.low + high * range.high; },
                       rows.ranges);
  };
  const Matrix<double> centers = multiply(of_ends(0.5, 0.5), wide);
  const Matrix<double> radii = multiply(of_ends(-0.5, 0.5), sizes);
  const Matrix<double> magnitudes =
      multiply(elementwise([](Range range) -> double { return std::max(-range.low, range.high); },
                           rows.ranges),
               sizes);

  const auto square = [](double value) { return value * value; };
  const Matrix<double> powers = elementwise(square, wide);
  const Matrix<double> squares = multiply(elementwise(square, of_ends(0.5, 0.5)), powers);
  const Matrix<double> noise = multiply(elementwise(square, of_ends(-0.5, 0.5)), powers);

  Estimate result{narrow(DType::bf16, multiply(rows.values, columns)),
                  {centers.rows, centers.columns}};
  const auto depth = static_cast<double>(weights.columns);
  for_each_index(centers.rows, [&](Index row) {
    for (Index i = 0; i < centers.columns; ++i) {
      const double size = magnitudes(row, i);
      if (size > largest(DType::f32)) continue;
      const bool is_exact = adds_exactly(rows.ranges.row(row), weights.row(i), size);
      const Bounded sum{
          centers(row, i), radii(row, i) + (is_exact ? 0 : depth * (0x1p-23 * size + 0x1p-126)),
          sum_noise(weights.columns, centers(row, i), squares(row, i), noise(row, i))};
      result.ranges(row, i) =
          through(range_of(sum), [](float sum) { return round_to(DType::bf16, sum); });
    }
  });
  unbound_tainted_rows(result.ranges);
  return result;
}

Estimate activate(const Estimate& wide, std::span<const float> weights, Activation activation) {
  const float limit = activation.limit;
  const Index width = wide.values.columns / 2;
  const auto clamp_gate = [=](float gate) { return std::min(gate, limit); };
  const auto clamp_up = [=](float up) { return std::clamp(up, -limit, limit); };
  Estimate result{{wide.values.rows, width}, {wide.values.rows, width}};
  for_each_index(wide.values.rows, [&](Index row) {
    for (Index i = 0; i < width; ++i) {
      const float gate = clamp_gate(wide.values(row, i));
      result.values(row, i) =
          gate / (1 + exponential(-gate)) * clamp_up(wide.values(row, width + i)) * weights[row];
      result.ranges(row, i) = silu_range(through(wide.ranges(row, i), clamp_gate), activation) *
                              through(wide.ranges(row, width + i), clamp_up) *
                              Range{weights[row], weights[row]};
    }
  });
  unbound_tainted_rows(result.ranges);
  return result;
}

Matrix<Range> requantized_ranges(const Matrix<Range>& ranges, const Quantizer& quantizer) {
  Matrix<Range> result = ranges;
  for_each_index(ranges.rows, [&](Index row) {
    for (Index first = 0; first < ranges.columns && ranges(row, 0).is_bounded();
         first += scale_block) {
      requantize_block(result.row(row).subspan(first, scale_block), quantizer);
    }
  });
  unbound_tainted_rows(result);
  return result;
}

}  // namespace tokenyard::reference::mega_moe
