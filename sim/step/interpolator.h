// A costly function, worked out at the points of a grid as they are needed, and interpolated.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <unordered_map>
#include <utility>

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
    if (std::exchange(last_cell_, below) != below) last_corners_ = {};
    for (std::size_t corner = 0; corner < last_corners_.size(); ++corner) {
      Point point = {};
      double weight = 1;
      for (std::size_t axis = 0; axis < Dimensions; ++axis) {
        const bool is_above = (corner >> axis & 1U) != 0;
        point[axis] = static_cast<double>(below[axis] + (is_above ? spacing[axis] : 0));
        weight *= is_above ? share[axis] : 1 - share[axis];
      }
      if (weight == 0) continue;
      if (last_corners_[corner] == nullptr) last_corners_[corner] = &values_at(point);
      for (const auto& [i, cost] : *last_corners_[corner]) {
        if (i >= sum.size()) break;
        sum[i].add(cost, weight);
      }
    }
  }

 private:
  /// Those that are not 0, with their places.
  using Values = std::vector<std::pair<std::size_t, OpCost>>;

  const Values& values_at(const Point& point) {
    if (const auto found = known_.find(point); found != known_.end()) return found->second;
    const std::vector<OpCost> all = fill_(point);
    Values& values = known_[point];
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i] != OpCost{}) values.emplace_back(i, all[i]);
    }
    return values;
  }

  struct Hash {
    std::size_t operator()(const Point& point) const noexcept {
      std::size_t hash = 0;
      for (const double value : point) hash = hash * 1'000'003 + static_cast<std::size_t>(value);
      return hash;
    }
  };

  int bits_;
  Fill fill_;
  std::unordered_map<Point, Values, Hash> known_;
  std::array<std::uint64_t, Dimensions> last_cell_ = {};
  std::array<const Values*, std::size_t{1} << Dimensions> last_corners_ = {};
};

}  // namespace tokenyard::sim
