#include "sim/fabric/faults.h"

#include <fmt/format.h>

#include <boost/range/iterator_range.hpp>
#include <map>

#include "core/require.h"
#include "sim/fabric/graph.h"

namespace tokenyard::sim {
namespace {

using enum Fault::Part;

/// The rank itself, or else the next one round its node, whose NIC is not lost.
std::optional<Index> lender_of_nic(const Cluster& cluster, Index rank) {
  const Topology& topology = cluster.topology;
  const Index sharing = topology.gpus_per_nic();
  const Index size = cluster.ranks_per_node;
  const auto nic_of = [&](Index one) { return std::pair(one / size, one % size / sharing); };
  for (Index step = 0; step < size; ++step) {
    const Index other = rank - rank % size + (rank + step) % size;
    const auto is_its_loss = [&](const Fault& fault) {
      return fault.is_loss_of(nic) && nic_of(fault.rank) == nic_of(other);
    };
    if (std::ranges::none_of(cluster.faults, is_its_loss)) return other;
  }
  return std::nullopt;
}

/// All links of that kind to and from the device. Of two faults that name one link, the worse
/// holds.
void narrow(const Wiring& wiring, Vertex device, ResourceKind kind, double speed,
            std::map<ResourceId, double>& speeds) {
  const Graph& graph = wiring.graph;
  for (const auto out : boost::make_iterator_range(boost::out_edges(device, graph))) {
    if (wiring.resources[graph[out].resource].kind != kind) continue;
    const auto back = boost::edge(boost::target(out, graph), device, graph).first;
    for (const auto edge : {out, back}) {
      double& left = speeds.try_emplace(graph[edge].resource, 1).first->second;
      left = std::min(left, speed);
    }
  }
}

void borrow_nic(Attachment& own, const Attachment& lender) {
  own.leaf = lender.leaf;
  own.to_leaf = lender.to_leaf;
  if (!own.pcie_switch || !own.host) return;
  own.to_leaf.front() = *own.host;
  own.to_leaf.insert(own.to_leaf.begin(), {own.gpu, *own.pcie_switch});
}

}  // namespace

std::string describe(const Fault& fault) {
  constexpr std::array names = {"the NIC of", "the NVLink of", "the leaf switch's uplinks above",
                                "the GPU of"};
  return fmt::format("{} rank {} {}", names.at(static_cast<std::size_t>(fault.part)), fault.rank,
                     fault.speed == 0 ? "lost" : fmt::format("at {:.3g}%", 100 * fault.speed));
}

void validate(const Fault& fault, const Cluster& cluster) {
  require(fault.rank < cluster.ranks(), "there is no rank {}", fault.rank);
  require(!fault.is_loss_of(uplinks),
          "a leaf switch without uplinks cuts its ranks off; give the share that is left, as in "
          "speed: 0.75 for one lost in four");
  require(!fault.is_loss_of(nic) || !cluster.needs_network() || lender_of_nic(cluster, fault.rank),
          "the node of rank {} has no NIC left, and is cut off", fault.rank);
  const bool spans_nodes = cluster.nvlink_domain_size() > cluster.ranks_per_node;
  require(!fault.is_loss_of(nvlink) || (cluster.topology.pcie && !spans_nodes),
          "without NVLink, rank {} has no way over PCIe to the rest of its domain; lose its gpu, "
          "or give the share that is left, as in speed: 0.94 for one link lost in 18",
          fault.rank);
}

void damage(Wiring& wiring, const Cluster& cluster) {
  const bool has_network = !wiring.leaves.empty();
  std::map<ResourceId, double> speeds;
  for (const Fault& fault : cluster.faults) {
    Attachment& own = wiring.ranks[fault.rank];
    if (fault.is_loss_of(nvlink)) own.nvlink_domain = -1 - fault.rank;
    if (fault.speed == 0) continue;
    if (fault.part == nvlink) narrow(wiring, own.gpu, ResourceKind::nvlink, fault.speed, speeds);
    if (fault.part == nic && has_network)
      narrow(wiring, own.to_leaf.rbegin()[1], ResourceKind::nic, fault.speed, speeds);
    if (fault.part == uplinks && has_network)
      narrow(wiring, own.to_leaf.back(), ResourceKind::spine, fault.speed, speeds);
  }
  for (const auto& [link, speed] : speeds) wiring.resources[link].width *= speed;
  for (Index rank = 0; rank < cluster.ranks() && has_network && !cluster.faults.empty(); ++rank) {
    const Index lender = lender_of_nic(cluster, rank).value_or(rank);
    if (lender != rank) borrow_nic(wiring.ranks[rank], wiring.ranks[lender]);
  }
}

}  // namespace tokenyard::sim
