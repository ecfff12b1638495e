#include "sim/config/topology.h"

#include <algorithm>

namespace tokenyard::sim {
namespace {

/// The nodes that one NVLink domain has room for.
Index nodes_in_rack(const Topology& topology) {
  return topology.nvlink ? divide_up(topology.nvlink->domain, topology.gpus_per_node) : 1;
}

Index nodes_used_in_rack(const Cluster& cluster) {
  return cluster.segment.value_or(
      divide_up(cluster.nodes, divide_up(cluster.nodes, nodes_in_rack(cluster.topology))));
}

}  // namespace

Index Topology::rails() const {
  return nic && network.wiring == FatTree::Wiring::rail_optimised ? nic->per_node : 1;
}

Index Topology::leaf_downlinks() const {
  return network.nodes_per_leaf * (nic ? nic->per_node : 1) / rails();
}

Index Topology::spine_downlinks() const {
  return network.nodes_per_pod.value_or(0) / network.nodes_per_leaf * rails();
}

bool Cluster::has_lost(Fault::Part part, Index rank) const {
  return std::ranges::any_of(
      faults, [&](const Fault& fault) { return fault.rank == rank && fault.is_loss_of(part); });
}

std::vector<Index> Cluster::lost_ranks() const {
  std::vector<Index> lost;
  for (const Fault& fault : faults) {
    if (fault.is_loss_of(Fault::Part::gpu)) lost.push_back(fault.rank);
  }
  std::ranges::sort(lost);
  return lost;
}

double Cluster::gpu_speed(Index rank) const {
  for (const Fault& fault : faults) {
    if (fault.part == Fault::Part::gpu && fault.rank == rank && fault.speed > 0) return fault.speed;
  }
  return 1;
}

double Cluster::slowest_gpu() const {
  double slowest = 1;
  for (const Fault& fault : faults) slowest = std::min(slowest, gpu_speed(fault.rank));
  return slowest;
}

Index Cluster::position_of(Index node) const {
  const Index used = nodes_used_in_rack(*this);
  return node / used * nodes_in_rack(topology) + node % used;
}

Index Cluster::nvlink_domain_size() const {
  if (!topology.nvlink) return 1;
  return std::min(topology.nvlink->domain, nodes_used_in_rack(*this) * ranks_per_node);
}

Index Cluster::domain_size() const { return std::max(nvlink_domain_size(), ranks_per_node); }

}  // namespace tokenyard::sim
