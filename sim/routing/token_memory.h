// Deployments of one model route the same tokens, however they are laid out. This draws them once.
#pragma once

#include <map>
#include <mutex>

#include "sim/routing/traffic_spec.h"

namespace tokenyard::sim {

class TokenMemory {
 public:
  /// As `drawer_of`, on any thread. A rank's tokens must be asked for in order, and by one thread
  /// at a time. This must outlive the result.
  reference::DrawToken drawer(const TrafficSpec& spec);

 private:
  struct Layer {
    TrafficSpec spec;
    reference::DrawToken draw;
    std::vector<std::vector<std::int32_t>> by_rank = {};
  };

  std::mutex mutex_;
  std::map<std::tuple<reference::RoutingRule, Index, Index>, Layer> layers_;
};

}  // namespace tokenyard::sim
