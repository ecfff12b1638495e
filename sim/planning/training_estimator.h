// Judges many layouts of one training job quickly, by sharing their draws and timing few layers.
#pragma once

#include <map>

#include "sim/routing/traffic_cache.h"

namespace tokenyard::sim {

/// For one thread.
class TrainingEstimator {
 public:
  /// Completed, if it starts with 15% of memory to spare: for the estimate's error, the allocator's
  /// fragments and a router's bad days.
  std::optional<Scenario> if_it_starts(Scenario scenario);
  /// Of a completed one. Under skew it is within a few percent of `simulate`'s, and else the same.
  double tokens_per_second_per_gpu(const Scenario& scenario);

 private:
  const TrafficCache& draws_for(const TrafficSpec& spec);

  std::map<TrafficSpec, TrafficCache> draws_;
};

}  // namespace tokenyard::sim
