// Orders the results of a search. Here a smaller value is always better.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/planning/simulation.h"

namespace tokenyard::sim {

/// From 1, for estimates in order. All that tie with the first of a run share its place.
std::vector<Index> places_of(std::span<const Metric> sorted);

/// Whether each point has none that is as good in both values and better in one.
std::vector<bool> pareto_front(std::span<const std::pair<double, double>> points);

/// Numbers all combinations of one choice on each axis. The last axis changes fastest.
struct Grid {
  std::vector<Index> sizes;

  Index count() const { return stride(-1); }
  Index choice(Index point, Index axis) const { return point / stride(axis) % sizes[axis]; }
  Index moved(Index point, Index axis, Index to) const {
    return point + (to - choice(point, axis)) * stride(axis);
  }

 private:
  Index stride(Index axis) const;
};

/// The best choice on the axis `protocols` changes between two neighbouring choices of another
/// axis.
struct Crossover {
  Index before = 0;        ///< The point that wins at the one choice,
  Index after = 0;         ///< and at the next.
  bool is_forced = false;  ///< One of the two has no result on the other side.
  bool is_clear = false;   ///< Neither win is a tie.
};

/// `order` has the choices of `axis` in ascending order, and `results` an entry for each point.
std::vector<Crossover> crossovers_of(const Grid& grid, Index protocols, Index axis,
                                     std::span<const Index> order,
                                     std::span<const std::optional<Metric>> results);

}  // namespace tokenyard::sim
