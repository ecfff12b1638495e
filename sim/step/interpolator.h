// A costly function, worked out at the points of a grid as they are needed, and interpolated.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <unordered_map>

#include "sim/step/system_costs.h"

namespace tokenyard::sim {

template <std::size_t Dimensions>
class Interpolator {
 public:
  using Point = std::array<double, Dimensions>;
  using Fill = std::function<std::vector<OpCost>(const Point&)>;

  /// Along each axis it has 2^bits points in an octave, and every integer where those lie closer.
  Interpolator(int bits, Fill fill) : bits_(bits), fill_(std::move(fill)) {}

  /// Adds the first of the function's values, as many as `sum` has room for.
  void add_to(std::span<OpCost> sum, const Point& at) {
    std::array<std::uint64_t, Dimensions> below = {};
    std::array<std::uint64_t, Dimensions> spacing = {};
    Point share = {};
    for (std::size_t axis = 0; axis < Dimensions; ++axis) {
      const auto whole = static_cast<std::uint64_t>(at[axis]);
      spacing[axis] = std::max<std::uint64_t>(std::bit_floor(whole) >> bits_, 1);
      below[axis] = whole & ~(spacing[axis] - 1);
      share[axis] =
          (at[axis] - static_cast<double>(below[axis])) / static_cast<double>(spacing[axis]);
    }
    for (std::size_t corner = 0; corner < std::size_t{1} << Dimensions; ++corner) {
      Point point = {};
      double weight = 1;
      for (std::size_t axis = 0; axis < Dimensions; ++axis) {
        const bool is_above = (corner >> axis & 1U) != 0;
        point[axis] = static_cast<double>(below[axis] + (is_above ? spacing[axis] : 0));
        weight *= is_above ? share[axis] : 1 - share[axis];
      }
      if (weight == 0) continue;
      auto found = known_.find(point);
      if (found == known_.end()) found = known_.emplace(point, fill_(point)).first;
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i].add(found->second[i], weight);
    }
  }

 private:
  struct Hash {
    std::size_t operator()(const Point& point) const noexcept {
      std::size_t hash = 0;
      for (const double value : point) hash = hash * 1'000'003 + static_cast<std::size_t>(value);
      return hash;
    }
  };

  int bits_;
  Fill fill_;
  std::unordered_map<Point, std::vector<OpCost>, Hash> known_;
};

}  // namespace tokenyard::sim
