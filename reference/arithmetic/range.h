#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace tokenyard::reference {

/// The FP32 values from `low` to `high`, with -0 below +0. Without ends it stands for a value that
/// may be anything, a NaN too.
struct Range {
  float low = std::numeric_limits<float>::quiet_NaN();
  float high = std::numeric_limits<float>::quiet_NaN();

  bool is_bounded() const { return std::isfinite(low) && std::isfinite(high); }
  double middle() const { return low / 2.0 + high / 2.0; }
  double radius() const { return high / 2.0 - low / 2.0; }
  bool holds(float value) const {
    return place(low) <= place(value) && place(value) <= place(high);
  }

 private:
  static std::int32_t place(float value) {
    const auto bits = std::bit_cast<std::int32_t>(value);
    return bits < 0 ? bits ^ 0x7FFFFFFF : bits;
  }
};

/// The FP32 values between two reals. An end at zero takes in both zeros.
inline Range between(double low, double high) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Range range{static_cast<float>(low), static_cast<float>(high)};
  if (!range.is_bounded()) return {};
  if (range.low < low) range.low = std::nextafter(range.low, infinity);
  if (range.high > high) range.high = std::nextafter(range.high, -infinity);
  return {range.low == 0 ? -0.0F : range.low, range.high == 0 ? 0.0F : range.high};
}

inline Range around(double value, double radius) { return between(value - radius, value + radius); }

}  // namespace tokenyard::reference
