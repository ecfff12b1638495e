// What a sweep's candidates share: the traffic of their layers, whose drawing is most of a
// simulation's work, and the paths through their clusters.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "reference/exchange/traffic.h"
#include "sim/fabric/fabric.h"
#include "sim/routing/traffic_spec.h"

namespace tokenyard::sim {

/// Draws what is asked for, on any thread, and keeps what fits in a few hundred MB, and one at
/// least.
class TrafficCache {
 public:
  explicit TrafficCache(TrafficSpec spec) : spec_(std::move(spec)) {}

  const TrafficSpec& spec() const { return spec_; }

  /// Of the one layer that a report shows.
  std::shared_ptr<const reference::Traffic> shown() const { return of(-1, 0); }
  /// Of a layer of a step.
  std::shared_ptr<const reference::Traffic> of(Index layer, Index draw) const;
  /// With the paths that the seed picks.
  Fabric fabric(const Cluster& cluster) const;

 private:
  TrafficSpec spec_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<Index, Index>, std::shared_ptr<const reference::Traffic>> kept_;
  mutable std::deque<std::pair<Cluster, Fabric>> fabrics_;
};

}  // namespace tokenyard::sim
