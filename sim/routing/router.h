// One layer whose tokens go through the scenario's gate, step after step.
#pragma once

#include "reference/routing/scores.h"
#include "sim/routing/placement.h"

namespace tokenyard::sim {

/// Sums over tokens.
struct RouterCounts {
  Index tokens = 0;
  /// Each token's chosen scores over its `top_k` best.
  double weight_kept = 0;
  Index missing_slots = 0;  ///< By which tokens fall short of `top_k` experts.
  Index nodes = 0;          ///< That hold a token's experts.
};

class RouterSim {
 public:
  /// `spec` must outlive this.
  explicit RouterSim(const TrafficSpec& spec);

  /// The next step, on new tokens. Throws InputError if the gate's choice is not valid.
  reference::Traffic step(RouterCounts* counters = nullptr);

  /// By expert, in that step: with the gate, and as the routing itself would have had them.
  const std::vector<Index>& loads() const { return loads_; }
  const std::vector<Index>& drawn_loads() const { return drawn_loads_; }

 private:
  GateInput input_of(Index rank, Index first, Index tokens, bool with_scores);
  reference::Matrix<Index> choice_of(const GateInput& input) const;
  void add_nodes(std::span<const Index> replicas, RouterCounts& counters) const;

  const TrafficSpec& spec_;
  reference::DrawToken draw_;
  ReplicaMap replicas_;
  reference::ScoreToken score_;
  GateFunction gate_;
  Index step_ = 0;
  std::vector<Index> loads_;
  std::vector<Index> drawn_loads_;
};

/// Of the last of the gate's steps.
reference::Traffic routed_traffic(const TrafficSpec& spec);

}  // namespace tokenyard::sim
