// A deployment, ready to run any load.
#pragma once

#include <deque>

#include "sim/serving/iteration_cost.h"

namespace tokenyard::sim {

/// For one thread.
class Server {
 public:
  /// Both must outlive this. Throws InputError if a worker has no room for a cache.
  Server(const Deployment& deployment, StepCosts& steps);

  /// Takes the system's constants from each pool's topology, as `change` leaves it.
  void calibrate(const std::function<void(Topology&)>& change);

  /// Under the scenario's seed.
  std::vector<Request> requests(const Load& load, Index count) const;
  Run run(std::vector<Request> requests, Index clients) const {
    return run_requests(model_, std::move(requests), clients);
  }

  const Deployment& deployment() const { return deployment_; }
  const SchedulerRules& rules(std::size_t pool) const { return model_.pools[pool].rules; }
  std::array<double, op_kinds.size()> shares_of(std::size_t pool, const PoolRun::Phase& phase);

 private:
  const Deployment& deployment_;
  std::deque<IterationCost> costs_;
  std::vector<Topology> topologies_;
  double slowdown_ = 1;
  Seconds transfer_latency_;
  ServerModel model_;
};

}  // namespace tokenyard::sim
