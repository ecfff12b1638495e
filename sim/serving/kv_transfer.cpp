#include "sim/serving/kv_transfer.h"

#include <algorithm>

#include "sim/step/layer.h"

namespace tokenyard::sim {
namespace {

/// With `share` of the size in each flow.
SendCost send_cost(const Cluster& cluster, std::vector<Flow> flows, double share) {
  constexpr Bytes size{1e9};
  validate(cluster);
  const ClusterModel model{Fabric(cluster, 0), Solver::bound, rates_of(cluster.topology)};
  const Timeline timeline =
      phase_of(
          in_sequence(with_leg({"send"}, {.payload = size * share, .flows = std::move(flows)})),
          model, cluster.topology.constants)
          .timeline;
  return {timeline.latency, {size.value / (timeline.duration - timeline.latency).value}};
}

Cluster cluster_with(const Topology& topology, Index gpus) {
  return {topology, divide_up(gpus, topology.gpus_per_node),
          std::min(gpus, topology.gpus_per_node)};
}

Flow flow(Index source, Index target) {
  return {static_cast<std::int32_t>(source), static_cast<std::int32_t>(target), 1};
}

}  // namespace

SendCost kv_transfer_cost(const Pool& prefill, const Pool& decode) {
  Topology topology = decode.stage.cluster.topology;
  Index first_target = prefill.gpus();
  // Unlike machines meet on the network, at the pace of the slower NIC.
  if (const Topology& other = prefill.stage.cluster.topology; other != topology) {
    if (!other.nic || (topology.nic && other.nic->bandwidth < topology.nic->bandwidth))
      topology = other;
    if (topology.nvlink)
      topology.nvlink->domain = std::min(topology.nvlink->domain, topology.gpus_per_node);
    first_target = round_up(first_target, topology.gpus_per_node);
  }
  const Index senders = prefill.stage.parallel.tensor * prefill.pipeline;
  const Index receivers = decode.stage.parallel.tensor * decode.pipeline;
  const Index links = std::max(senders, receivers);
  const Index end = first_target + decode.gpus();
  std::vector<Flow> flows;
  for (Index pair = 0; pair < std::min(prefill.gpus() / senders, decode.gpus() / receivers);
       ++pair) {
    for (Index link = 0; link < links; ++link)
      flows.push_back(
          flow(pair * senders + link % senders, end - 1 - pair * receivers - link % receivers));
  }
  return send_cost(cluster_with(topology, end), std::move(flows),
                   real(decode.stage.parallel.tensor) / real(links));
}

SendCost stage_transfer_cost(const Pool& pool) {
  if (pool.pipeline == 1) return {};
  const Index stage = pool.stage.cluster.ranks();
  std::vector<Flow> flows;
  for (Index rank = stage; rank < pool.worker_gpus(); ++rank)
    flows.push_back(flow(rank - stage, rank));
  return send_cost(cluster_with(pool.stage.cluster.topology, pool.worker_gpus()), std::move(flows),
                   1);
}

}  // namespace tokenyard::sim
