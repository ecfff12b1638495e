// The time of any batch on one deployment, in microseconds of the caller's.
#pragma once

#include <memory>

#include "sim/config/scenario.h"
#include "sim/routing/token_memory.h"
#include "sim/step/system_costs.h"

namespace tokenyard::sim {

/// How the routing is drawn.
struct Drawing {
  std::shared_ptr<TokenMemory> tokens = std::make_shared<TokenMemory>();
  bool is_rough = false;  ///< Few layers, for a time that is within several percent.
};

/// Runs the graph that `simulate` runs, with the operators' times interpolated between sizes at
/// which they are worked out once. For one thread.
class StepCost {
 public:
  /// The scenario's step gives the engine, the cache's type and the micro-batches; its batch and
  /// its context play no part.
  explicit StepCost(const Scenario& scenario) : StepCost(scenario, scenario.exchange) {}
  StepCost(Scenario scenario, ExchangeConfig prefill_exchange, Drawing drawing = {});
  ~StepCost();

  bool is_for(const Scenario& scenario, const ExchangeConfig& prefill_exchange) const {
    return prefill_exchange == prefill_exchange_ && scenario == scenario_;
  }

  /// `batch` has an entry for each data-parallel rank.
  Seconds time(const Batch& batch);
  /// With only that share of the layers, as a pipeline stage or a draft model has.
  Seconds time(std::span<const RankBatch> ranks, const SystemCosts& system, double layers = 1);
  /// All its operators, as if none overlapped.
  OpCost work(std::span<const RankBatch> ranks);

 private:
  class OfPhase;
  /// Null if all ranks are idle.
  OfPhase* phase_for(std::span<const RankBatch> ranks);

  Scenario scenario_;
  ExchangeConfig prefill_exchange_;
  Drawing drawing_;
  SystemCosts system_;
  std::unique_ptr<OfPhase> decode_;
  std::unique_ptr<OfPhase> prefill_;
};

}  // namespace tokenyard::sim
