// What a stage does in one slot of its pipeline, on its streams and behind its host.
#pragma once

#include "sim/training/passes.h"
#include "sim/training/pipeline.h"

namespace tokenyard::sim {

class SlotWork {
 public:
  /// Each has a chunk's units in the model's order, or is empty. They must outlive this. `sms` is
  /// the share that the exchange takes while it runs.
  SlotWork(const std::vector<const UnitPasses*>& forward,
           const std::vector<const UnitPasses*>& backward, Gradients gradients, double sms);

  Seconds time(const TrainingCosts& costs) const;
  const std::vector<const TimedOp*>& ops() const { return ops_; }

 private:
  struct Pass;
  void take_turn(Pass& pass, bool is_paired);

  OpGraph graph_;  ///< With a chain for each stream, and a task for each operator.
  std::vector<const TimedOp*> ops_;
  double sms_;
};

}  // namespace tokenyard::sim
