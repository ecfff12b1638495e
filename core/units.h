#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "core/index.h"

namespace tokenyard {

/// A number that cannot be mixed up with one of another unit.
template <class Unit>
struct Quantity {
  double value = 0;

  auto operator<=>(const Quantity&) const = default;
  Quantity& operator+=(Quantity other) { return *this = *this + other; }
  friend Quantity operator+(Quantity a, Quantity b) { return {a.value + b.value}; }
  friend Quantity operator-(Quantity a, Quantity b) { return {a.value - b.value}; }
  friend Quantity operator*(Quantity a, double factor) { return {a.value * factor}; }
  friend Quantity operator/(Quantity a, double divisor) { return {a.value / divisor}; }
  friend double operator/(Quantity a, Quantity b) { return a.value / b.value; }
};

using Seconds = Quantity<struct SecondsUnit>;
using Bytes = Quantity<struct BytesUnit>;
using BytesPerSecond = Quantity<struct BytesPerSecondUnit>;  ///< Always in one direction.
using FlopsPerSecond = Quantity<struct FlopsPerSecondUnit>;

constexpr double microseconds(Seconds time) { return time.value * 1e6; }

// Each parser throws InputError with the cause. None guesses a missing or ambiguous unit.

double parse_number(std::string_view text);             ///< "1.5", "1e3", "1_024"; finite
Seconds parse_time(std::string_view text);              ///< "2.7 us"
Bytes parse_size(std::string_view text);                ///< "80 GiB"
BytesPerSecond parse_bandwidth(std::string_view text);  ///< "400 Gb/s", "450 GB/s"
FlopsPerSecond parse_flops(std::string_view text);      ///< "989 TFLOPS"
double parse_ratio(std::string_view text);              ///< "4" or "4:1"

/// For example "7.59 MB", in powers of 1000.
std::string to_text(Bytes size);

/// For example "594.1 us" or "47.20 ms".
std::string to_text(Seconds time);

/// For example "1 node" or "4 nodes".
std::string counted(Index count, std::string_view noun);

}  // namespace tokenyard
