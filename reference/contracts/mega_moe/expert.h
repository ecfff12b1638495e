// One expert's arithmetic inside the fused kernel. Each step gives the reference's value, and the
// range that the hardware's sums and approximations could reach instead. Every rounding is
// monotonic, so it applies to both ends of a range, and many ranges shrink to one value.
#pragma once

#include "reference/arithmetic/matrix.h"
#include "reference/arithmetic/quantize.h"

namespace tokenyard::reference::mega_moe {

struct Estimate {
  Matrix<float> values;
  /// A row that has met a NaN or an infinity is unbounded throughout.
  Matrix<Range> ranges;
};

/// Of values that are known for certain.
Estimate certain(Matrix<float> values);

/// Rounded to BF16. Each row of `weights` makes one column. Without `needs_bounds` it is taken for
/// certain.
Estimate project(const Estimate& rows, const Matrix<float>& weights, bool needs_bounds);

struct Activation {
  float limit;
  bool fast_exponential;
  bool by_reciprocal;  ///< Otherwise SiLU divides.
};

/// Clamped SwiGLU of [gate | up] rows, times each row's routing weight.
Estimate activate(const Estimate& wide, std::span<const float> weights, Activation activation);

/// The range of each value times its scale after the kernel's requantisation.
Matrix<Range> requantized_ranges(const Matrix<Range>& ranges, const Quantizer& quantizer);

}  // namespace tokenyard::reference::mega_moe
