#include "sim/planning/ranking.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace tokenyard::sim {
namespace {

using Results = std::span<const std::optional<Metric>>;

/// Among the points that differ from this one in their protocol alone.
std::optional<Index> winner_at(const Grid& grid, Index point, Index protocols, Results results) {
  std::optional<Index> winner;
  double best = INFINITY;
  for (Index protocol = 0; protocol < grid.sizes[protocols]; ++protocol) {
    const Index other = grid.moved(point, protocols, protocol);
    if (const auto& result = results[other]; result && result->value < best) {
      winner = other;
      best = result->value;
    }
  }
  return winner;
}

Crossover crossover(const Grid& grid, Index protocols, Index before, Index after, Results results) {
  Crossover found{before, after, false, true};
  for (const auto& [winner, other] : {std::pair(before, after), std::pair(after, before)}) {
    const auto& won = results[winner];
    const auto& lost = results[grid.moved(winner, protocols, grid.choice(other, protocols))];
    if (!lost) found.is_forced = true;
    if (won && lost && is_tie(*won, *lost)) found.is_clear = false;
  }
  return found;
}

}  // namespace

std::vector<Index> places_of(std::span<const Metric> sorted) {
  std::vector<Index> places;
  Index leader = 0;
  for (Index i = 0; i < std::ssize(sorted); ++i) {
    if (!is_tie(sorted[leader], sorted[i])) leader = i;
    places.push_back(leader + 1);
  }
  return places;
}

std::vector<bool> pareto_front(std::span<const std::pair<double, double>> points) {
  std::vector<bool> is_on_front;
  for (const auto& point : points) {
    is_on_front.push_back(std::ranges::none_of(points, [&](const auto& other) {
      return other.first <= point.first && other.second <= point.second && other != point;
    }));
  }
  return is_on_front;
}

Index Grid::stride(Index axis) const {
  return std::reduce(sizes.begin() + (axis + 1), sizes.end(), Index{1}, std::multiplies<>());
}

std::vector<Crossover> crossovers_of(const Grid& grid, Index protocols, Index axis,
                                     std::span<const Index> order, Results results) {
  std::vector<Crossover> all;
  for (Index slice = 0; slice < grid.count(); ++slice) {
    if (grid.choice(slice, protocols) != 0 || grid.choice(slice, axis) != 0) continue;
    std::optional<Index> before;
    for (const Index choice : order) {
      const auto after = winner_at(grid, grid.moved(slice, axis, choice), protocols, results);
      if (!after) continue;
      if (before && grid.choice(*before, protocols) != grid.choice(*after, protocols))
        all.push_back(crossover(grid, protocols, *before, *after, results));
      before = after;
    }
  }
  return all;
}

}  // namespace tokenyard::sim
