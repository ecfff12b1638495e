#include "sim/fabric/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/fabric/faults.h"

namespace tokenyard::sim {
namespace {

Vertex add_switch(Wiring& wiring) { return boost::add_vertex(Device{true}, wiring.graph); }

void add_link(Wiring& wiring, Vertex from, Vertex to, Resource resource) {
  boost::add_edge(from, to, Link{static_cast<ResourceId>(wiring.resources.size())}, wiring.graph);
  wiring.resources.push_back(std::move(resource));
}

/// Both directions, named as the device at the `near` end sees them.
void connect(Wiring& wiring, Vertex near, Vertex far, const Resource& link) {
  add_link(wiring, near, far, {link.kind, link.width, link.name + ", sending", link.owner});
  add_link(wiring, far, near, {link.kind, link.width, link.name + ", receiving", link.owner});
}

void wire_nvlink(Wiring& wiring, const Cluster& cluster, const Nvlink& nvlink) {
  const Index size = cluster.nvlink_domain_size();
  // A domain that is part of a node never reaches into the next one.
  const Index block = std::max(size, cluster.ranks_per_node);
  for (Index first = 0, last = 0; first < cluster.ranks(); first = last) {
    last = std::min({first + size, round_up(first + 1, block), cluster.ranks()});
    std::optional<Vertex> nvswitch;
    if (nvlink.wiring == Nvlink::Wiring::switched) nvswitch = boost::add_vertex(wiring.graph);
    for (Index rank = first; rank < last; ++rank) {
      Attachment& own = wiring.ranks[rank];
      own.nvlink_domain = first;
      own.nvswitch = nvswitch;
      if (nvswitch) {
        connect(wiring, own.gpu, *nvswitch,
                {ResourceKind::nvlink, 1, fmt::format("NVLink of rank {}", rank), rank});
        continue;
      }
      for (Index peer = first; peer < last; ++peer) {
        if (peer == rank) continue;
        add_link(wiring, own.gpu, wiring.ranks[peer].gpu,
                 {ResourceKind::nvlink, 1,
                  fmt::format("NVLink from rank {} to rank {}", rank, peer), rank});
      }
    }
  }
}

/// The ranks of a node that sit beside one NIC, under one PCIe switch.
struct Bay {
  Index node;
  Index index;
  Index first_rank;
  Index last_rank;

  std::string name() const {
    if (first_rank == last_rank) return fmt::format("rank {}", first_rank);
    return fmt::format("ranks {}-{}", first_rank, last_rank);
  }
};

std::vector<Bay> bays_of(const Cluster& cluster) {
  const Topology& topology = cluster.topology;
  const Index size = topology.gpus_per_nic();
  std::vector<Bay> bays;
  for (Index node = 0; node < cluster.nodes; ++node) {
    const Index base = node * cluster.ranks_per_node;
    for (Index gpu = 0; gpu < cluster.ranks_per_node; gpu += size) {
      bays.push_back(
          {node, gpu / size, base + gpu, base + std::min(gpu + size, cluster.ranks_per_node) - 1});
    }
  }
  return bays;
}

void wire_pcie(Wiring& wiring, const std::vector<Bay>& bays) {
  Vertex host = 0;
  for (const Bay& bay : bays) {
    if (bay.index == 0) host = boost::add_vertex(wiring.graph);
    const Vertex pcie_switch = boost::add_vertex(wiring.graph);
    connect(wiring, pcie_switch, host,
            {ResourceKind::pcie, 1, "PCIe between the host and " + bay.name(), bay.first_rank});
    for (Index rank = bay.first_rank; rank <= bay.last_rank; ++rank) {
      Attachment& own = wiring.ranks[rank];
      own.pcie_switch = pcie_switch;
      own.host = host;
      connect(wiring, own.gpu, pcie_switch,
              {ResourceKind::pcie, 1, fmt::format("PCIe of rank {}", rank), rank});
    }
  }
}

/// Adds the bay's NIC, and records each of its ranks' way to the leaf.
void wire_nic(Wiring& wiring, const Bay& bay, Index leaf) {
  const Vertex nic = boost::add_vertex(wiring.graph);
  const std::optional<Vertex> pcie_switch = wiring.ranks[bay.first_rank].pcie_switch;
  connect(wiring, nic, wiring.leaves[leaf],
          {ResourceKind::nic, 1, "NIC of " + bay.name(), bay.first_rank});
  if (pcie_switch) {
    connect(wiring, *pcie_switch, nic,
            {ResourceKind::pcie, 1, "PCIe of the NIC of " + bay.name(), bay.first_rank});
  }
  for (Index rank = bay.first_rank; rank <= bay.last_rank; ++rank) {
    Attachment& own = wiring.ranks[rank];
    own.leaf = leaf;
    own.to_leaf = {nic, wiring.leaves[leaf]};
    if (pcie_switch) own.to_leaf.insert(own.to_leaf.begin(), {own.gpu, *pcie_switch});
  }
}

/// How many switches above share the uplinks of one with `downlinks`. Adaptive routing spreads
/// traffic evenly over them, which is the same as one switch with all their bandwidth.
Index fan_out(const FatTree& tree, Index downlinks, double oversubscription) {
  if (tree.paths == FatTree::Paths::adaptive) return 1;
  return std::max<Index>(std::llround(real(downlinks) / oversubscription), 1);
}

/// Of the NICs under the switches that serve so many positions from this one's on, those whose
/// share of the uplinks the job has.
Index nics_with_uplinks(const Cluster& cluster, const std::vector<Bay>& bays, Index position,
                        Index size) {
  const Topology& topology = cluster.topology;
  if (topology.network.has_idle_neighbours)
    return size * (topology.gpus_per_node / topology.gpus_per_nic());
  // A node is the job's, though it may use only some of its GPUs.
  return std::ranges::count_if(bays,
                               [&](const Bay& bay) {
                                 return bay.index == 0 &&
                                        cluster.position_of(bay.node) / size == position / size;
                               }) *
         (topology.gpus_per_node / topology.gpus_per_nic());
}

void wire_network(Wiring& wiring, const Cluster& cluster, const std::vector<Bay>& bays) {
  const FatTree& tree = cluster.topology.network;
  const Index rails = cluster.topology.rails();
  const Index positions = cluster.positions();
  const Index nodes_per_pod = tree.nodes_per_pod.value_or(positions);
  const auto nics_in_leaf = [&](Index position) {
    return nics_with_uplinks(cluster, bays, position, tree.nodes_per_leaf) / rails;
  };
  const Index spines_per_pod = fan_out(tree, nics_in_leaf(0), tree.oversubscription);
  const Index cores_per_spine =
      positions > nodes_per_pod
          ? fan_out(tree, cluster.topology.spine_downlinks(), tree.core_oversubscription)
          : 0;

  // Widths are in NICs. Oversubscription is in the rate of the kind.
  std::vector<Vertex> cores(spines_per_pod * cores_per_spine);
  for (Vertex& core : cores) core = add_switch(wiring);
  std::vector<Vertex> spines(spines_per_pod);
  const auto add_pod = [&](Index pod) {
    const Index nics = nics_with_uplinks(cluster, bays, pod * nodes_per_pod, nodes_per_pod);
    for (Index spine = 0; spine < spines_per_pod; ++spine) {
      spines[spine] = add_switch(wiring);
      for (Index core = 0; core < cores_per_spine; ++core) {
        connect(
            wiring, spines[spine], cores[spine * cores_per_spine + core],
            {ResourceKind::core, real(nics) / real(std::ssize(cores)),
             cores.size() == 1 ? fmt::format("core uplinks of pod {}", pod)
                               : fmt::format("uplink {} of spine {} in pod {}", core, spine, pod),
             pod});
      }
    }
  };
  const auto add_leaf = [&](Index nics) {
    const Index leaf = std::ssize(wiring.leaves);
    wiring.leaves.push_back(add_switch(wiring));
    for (Index spine = 0; spine < spines_per_pod; ++spine) {
      connect(wiring, wiring.leaves.back(), spines[spine],
              {ResourceKind::spine, real(nics) / real(spines_per_pod),
               spines_per_pod == 1 ? fmt::format("uplinks of leaf switch {}", leaf)
                                   : fmt::format("uplink {} of leaf switch {}", spine, leaf),
               leaf});
    }
  };

  Index first_leaf = 0;  // Of the nodes being wired.
  for (const Bay& bay : bays) {
    const Index position = cluster.position_of(bay.node);
    const auto starts_run_of = [&](Index size) {
      return bay.index == 0 &&
             (bay.node == 0 || cluster.position_of(bay.node - 1) / size != position / size);
    };
    if (starts_run_of(nodes_per_pod)) add_pod(position / nodes_per_pod);
    if (starts_run_of(tree.nodes_per_leaf)) first_leaf = std::ssize(wiring.leaves);
    const Index leaf = first_leaf + bay.index % rails;
    if (leaf == std::ssize(wiring.leaves)) add_leaf(nics_in_leaf(position));
    wire_nic(wiring, bay, leaf);
  }
}

}  // namespace

Wiring wire(const Cluster& cluster) {
  const Topology& topology = cluster.topology;
  Wiring wiring;
  wiring.ranks.resize(cluster.ranks());
  for (Index rank = 0; rank < cluster.ranks(); ++rank) {
    wiring.ranks[rank].gpu = boost::add_vertex(wiring.graph);
    wiring.ranks[rank].nvlink_domain = rank;
  }
  const std::vector<Bay> bays = bays_of(cluster);
  if (topology.nvlink) wire_nvlink(wiring, cluster, *topology.nvlink);
  if (topology.pcie) wire_pcie(wiring, bays);
  if (topology.nic && cluster.needs_network()) wire_network(wiring, cluster, bays);
  damage(wiring, cluster);
  return wiring;
}

}  // namespace tokenyard::sim
