// What a graph's operators take on a scenario's cluster.
#pragma once

#include "sim/step/layer.h"
#include "sim/step/system_costs.h"

namespace tokenyard::sim {

struct OpTime {
  OpCost cost;
  Confidence confidence = {};
  std::string bottleneck = {};
};

class OpTimer {
 public:
  /// `scenario` must outlive this.
  OpTimer(const Scenario& scenario, const ClusterModel& cluster_model);

  /// Of any but dispatch, experts and combine, for which it is nothing.
  OpTime time(const Op& op) const;
  /// Of one of those, as if nothing overlapped; and as the graph runs it.
  OpCost cost_of(const Phase& phase, LayerPart part) const;
  OpCost cost_of(const LayerResult& layer, LayerPart part) const;
  /// Of each rank's sending so much to its like in the next stage of the pipeline.
  OpTime time_to_next_stage(Bytes size) const;
  /// Of the SMs, if the exchange has some of its own; else 0.
  double exchange_share() const { return exchange_share_; }
  /// For a step whose busiest data-parallel rank has so many tokens.
  StreamRules rules(const Step& step, double tokens, const SystemCosts& system) const;

 private:
  template <class Kernel>
  OpTime time_of(const Kernel& kernel) const;
  OpTime time_of(const CollectiveOp& op) const;
  OpTime time_of(const GivenTime& given) const;
  static OpTime time_of(LayerPart /*part*/) { return {}; }

  const Scenario& scenario_;
  const Topology& topology_;
  ClusterModel cluster_;
  ClusterModel one_gpu_;
  Protocol protocol_;
  double exchange_share_;
};

}  // namespace tokenyard::sim
