// Progressive filling: the link with the least to give each unsettled flow settles them all.
#pragma once

#include <vector>

#include "sim/fabric/resource.h"

namespace tokenyard::sim {

/// Counts are floats, which hold them exactly up to 2^24, so that all of this runs on vectors.
class Filling {
 public:
  static constexpr ResourceId no_link = -1;

  /// Every list by link has this many entries, so that no vector is cut short.
  static Index padded(Index links) { return round_up(links, 16); }

  /// Returns the first link to settle.
  ResourceId start(const std::vector<double>& capacities, const std::vector<float>& flows);

  /// The flows of that link that are not settled yet, and what it can give to each.
  double unsettled(ResourceId link) const { return unsettled_[link]; }
  double share(ResourceId link) const { return spare_[link] / unsettled_[link]; }

  /// Gives the link's flows their rate. `crossing` counts them on each link. Returns the next link.
  ResourceId settle(ResourceId link, double rate, const float* crossing);

 private:
  ResourceId next(double rate, const float* crossing);

  std::vector<double> spare_;
  std::vector<double> unsettled_;
  /// The order of the last time, which is most often nearly right again.
  std::vector<ResourceId> earlier_;
  std::size_t place_ = 0;
  std::vector<ResourceId> order_;
};

}  // namespace tokenyard::sim
