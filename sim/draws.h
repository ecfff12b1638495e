// What a sweep's candidates share: the traffic of their layers, whose drawing is most of a
// simulation's work, and the paths through their clusters.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "reference/exchange/traffic.h"
#include "sim/fabric/fabric.h"
#include "sim/scenario.h"

namespace tokenyard {

/// Draws what is asked for, on any thread, and keeps what fits in a few hundred MB, and one at
/// least.
class Draws {
 public:
  explicit Draws(const Scenario& scenario) : call_(one_call(scenario)) {}

  /// Of the one layer that a report shows.
  std::shared_ptr<const Traffic> shown() const { return of(-1, 0); }
  /// Of a layer of a step.
  std::shared_ptr<const Traffic> of(Index layer, Index draw) const;
  /// With the paths that the seed picks.
  Fabric fabric(const Cluster& cluster) const;

 private:
  Scenario call_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<Index, Index>, std::shared_ptr<const Traffic>> kept_;
  mutable std::deque<std::pair<Cluster, Fabric>> fabrics_;
};

/// All that the traffic depends on: scenarios with the same key can share their Draws. A file of
/// loads counts as the same where it is the same object.
std::string draws_key(const Scenario& scenario);

}  // namespace tokenyard
