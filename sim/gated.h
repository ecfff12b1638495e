// One layer whose tokens go through the scenario's gate, step after step.
#pragma once

#include "reference/routing/scores.h"
#include "sim/placement.h"

namespace tokenyard {

/// Sums over tokens.
struct Tally {
  Index tokens = 0;
  /// Each token's chosen scores over its `top_k` best.
  double weight_kept = 0;
  Index missing_slots = 0;  ///< By which tokens fall short of `top_k` experts.
  Index nodes = 0;          ///< That hold a token's experts.
};

class GatedLayer {
 public:
  /// `call` is from `one_call`, and must outlive this.
  explicit GatedLayer(const Scenario& call);

  /// The next step, on new tokens. Throws InputError if the gate's choice is not valid.
  Traffic step(Tally* tally = nullptr);

  /// By expert, in that step: with the gate, and as the routing itself would have had them.
  const std::vector<Index>& loads() const { return loads_; }
  const std::vector<Index>& drawn_loads() const { return drawn_loads_; }

 private:
  Ballot ballot_of(Index rank, Index first, Index tokens, bool with_scores);
  Matrix<Index> choice_of(const Ballot& ballot) const;
  void add_nodes(std::span<const Index> copies, Tally& tally) const;

  const Scenario& call_;
  DrawToken draw_;
  Copies copies_;
  ScoreToken score_;
  Choose choose_;
  Index step_ = 0;
  std::vector<Index> loads_;
  std::vector<Index> drawn_loads_;
};

/// Of the last of the gate's steps.
Traffic gated_traffic(const Scenario& call);

}  // namespace tokenyard
