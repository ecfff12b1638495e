// The routed experts of one MoE layer, forward: dispatch, experts, combine.
#pragma once

#include <string>
#include <vector>

#include "sim/engine/timeline.h"
#include "sim/scenario.h"

namespace tokenyard {

struct Phase {
  Timeline timeline;
  std::string bottleneck;  ///< "NIC of rank 17, receiving, 94% busy"
  ByKind<Bytes> link_bytes = {};
};

/// How far the most loaded of some ranks or experts is above their mean.
struct Imbalance {
  Index busiest = 0;
  double max_over_mean = 1;
};

struct LayerResult {
  Phase dispatch;
  Phase experts;
  Phase combine;
  Imbalance rank_imbalance;
  Imbalance expert_imbalance;
  Solver solver = Solver::bound;
  /// What a real layer also does, and the times do not hold.
  std::vector<std::string> left_out;
  /// Reasons to doubt the result, such as a library's limit that the scenario breaks.
  std::vector<std::string> warnings;

  /// Each phase starts when the one before has ended on all ranks.
  Seconds time() const {
    return dispatch.timeline.duration + experts.timeline.duration + combine.timeline.duration;
  }
};

LayerResult simulate_layer(const Scenario& scenario);

}  // namespace tokenyard
