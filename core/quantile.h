#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/index.h"

namespace tokenyard {

/// The value that a share `level` of `values` do not exceed, between neighbours linearly. 0 if
/// there are none.
inline double quantile_of_sorted(std::span<const double> values, double level) {
  if (values.empty()) return 0;
  const double position = level * real(std::ssize(values) - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - std::floor(position));
}

inline double quantile(std::vector<double> values, double level) {
  std::ranges::sort(values);
  return quantile_of_sorted(values, level);
}

}  // namespace tokenyard
