#include "sim/serving/server.h"

#include <cmath>

#include "sim/serving/arrivals.h"
#include "sim/step/memory.h"

namespace tokenyard::sim {

Server::Server(const Deployment& deployment, StepCosts& steps) : deployment_(deployment) {
  for (const Pool& pool : deployment.pools) {
    model_.pools.push_back(
        {pool.workers, pool.data_ranks(), rules_for(pool, deployment.speculation)});
    costs_.emplace_back(pool, deployment.speculation, steps);
  }
  if (deployment.is_disaggregated()) {
    const Scenario& receiver = deployment.pools[1].stage;
    const SendCost send = kv_transfer_cost(deployment.pools[0], deployment.pools[1]);
    transfer_latency_ = send.latency;
    model_.transfer = [send, cache = kv_cache_of(receiver, receiver.step.value_or(Step{}))](
                          Index tokens) { return send.occupancy(cache.size(real(tokens))); };
  }
  calibrate([](Topology& /*topology*/) {});
}

void Server::calibrate(const std::function<void(Topology&)>& change) {
  topologies_.clear();
  for (const Pool& pool : deployment_.pools)
    change(topologies_.emplace_back(pool.stage.cluster.topology));
  const auto value = [&](std::string_view name) {
    return system_constant(topologies_[0], deployment_.engine(), name);
  };
  slowdown_ = std::pow(value("yearly_factor"), years_before_now(deployment_.software_date));
  for (std::size_t pool = 0; pool < costs_.size(); ++pool) {
    model_.pools[pool].time = costs_[pool].under(topologies_[pool], slowdown_);
    model_.pools[pool].lag = system_constant(topologies_[pool], deployment_.engine(), "lag");
  }
  // Each aggregated worker has its own front end. No measured deployment had more GPUs behind one.
  constexpr Index gpus_behind_a_router = 96;
  const Index front_ends = deployment_.is_disaggregated()
                               ? divide_up(deployment_.gpus(), gpus_behind_a_router)
                               : deployment_.pools[0].workers;
  model_.intake = {value("per_intake") / real(front_ends)};
  model_.per_request = {value("per_request")};
  model_.per_prompt_token = {value("per_prompt_token")};
  model_.handoff = transfer_latency_ + Seconds{value("per_handoff")};
}

std::vector<Request> Server::requests(const Load& load, Index count) const {
  return requests_of(load, count, deployment_.any_stage().workload.routing.seed);
}

std::array<double, op_kinds.size()> Server::shares_of(std::size_t pool,
                                                      const PoolRun::Phase& phase) {
  return costs_[pool].shares_of(phase, topologies_[pool], slowdown_);
}

}  // namespace tokenyard::sim
