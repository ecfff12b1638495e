// What a pool's iterations take: the model's step, the drafts, and the host's work around them.
#pragma once

#include <deque>

#include "sim/serving/event_loop.h"
#include "sim/serving/kv_transfer.h"
#include "sim/step/step_cost.h"

namespace tokenyard::sim {

/// Deployments that have a stage in common share its operators' times. For one thread.
class StepCosts {
 public:
  StepCosts() = default;
  explicit StepCosts(Drawing drawing) : drawing_(std::move(drawing)) {}

  StepCost& of(const Pool& pool);
  /// Others, within several percent, that share the drawn tokens.
  StepCosts rough() const { return StepCosts({drawing_.tokens, true}); }

 private:
  Drawing drawing_;
  std::deque<StepCost> known_;
};

/// For one thread.
class IterationCost {
 public:
  /// `pool` and `steps` must outlive this.
  IterationCost(const Pool& pool, const Speculation& speculation, StepCosts& steps);

  /// Under that topology's system constants, and with software that is so many times slower. This
  /// must outlive the result.
  IterationTime under(const Topology& topology, double slowdown);

  /// Of the phase's time, by OpKind. What is left is the host's, less what overlaps.
  std::array<double, op_kinds.size()> shares_of(const PoolRun::Phase& phase,
                                                const Topology& topology, double slowdown);

 private:
  struct Host {
    // While the GPU works.
    Seconds per_iteration;
    Seconds per_prefill;
    // While it waits.
    Seconds per_sequence;
    Seconds for_drafts;
  };

  Seconds time(std::span<const RankBatch> ranks, const SystemCosts& system, const Host& host);
  Seconds drafting(std::span<const RankBatch> ranks, const SystemCosts& system);

  const Pool& pool_;
  Index draft_tokens_;
  double stage_share_ = stage_share(pool_);
  StepCost& step_;
  SendCost to_next_stage_ = stage_transfer_cost(pool_);
  std::vector<RankBatch> drafts_;
};

}  // namespace tokenyard::sim
