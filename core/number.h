// The floating-point formats. All rounding in the reference happens here, in integer arithmetic.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/view.h"

namespace tokenyard {

/// What becomes of an infinity, or of a value that rounds past the format's largest.
enum class Overflow : std::uint8_t {
  non_finite,  ///< Infinity; NaN in a format without one; the largest value in one with neither.
  saturate,    ///< The largest finite value.
};

bool is_floating(DType dtype);

/// The value of a code. Every code of every format is exact in FP32.
float decode(DType dtype, std::uint32_t code);

/// Rounds to nearest, ties to even. A NaN becomes the largest value in a format that has none.
/// UE8M0 holds scales, which must cover their block: it drops the sign and rounds up.
std::uint32_t encode(DType dtype, float value, Overflow overflow = Overflow::non_finite);

inline float round_to(DType dtype, float value) { return decode(dtype, encode(dtype, value)); }

/// The bits of one element, counted through the whole view. Works for integer types too.
std::uint64_t code_at(const ConstView& view, Index element);

std::vector<float> load(const ConstView& view);
void store(std::span<const float> values, const View& view);

}  // namespace tokenyard
