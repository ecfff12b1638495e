#include "sim/fabric/fabric.h"

#include <fmt/format.h>

#include <boost/container/static_vector.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/filtered_graph.hpp>
#include <boost/range/iterator_range.hpp>
#include <cmath>
#include <span>

#include "core/error.h"
#include "core/random.h"
#include "sim/fabric/faults.h"
#include "sim/fabric/graph.h"

namespace tokenyard::sim {
namespace {

// Each leaf switch keeps, for each other one, the uplinks that lead there.
constexpr Index max_next_hops = Index{1} << 24;

struct IsNetworkSwitch {
  const Graph* graph = nullptr;
  bool operator()(Vertex vertex) const { return (*graph)[vertex].is_network_switch; }
};

struct Hop {
  ResourceId link;
  std::int32_t next_switch;
};

/// For each network switch, the links that lie on a shortest path to one leaf.
struct NextHops {
  std::vector<std::int32_t> starts = {0};
  std::vector<Hop> hops;

  std::span<const Hop> from(std::int32_t at) const {
    return std::span(hops).subspan(starts[at], starts[at + 1] - starts[at]);
  }
};

/// `switches` ascends, and a switch's number is its position there.
std::int32_t number_of(const std::vector<Vertex>& switches, Vertex vertex) {
  return static_cast<std::int32_t>(std::ranges::lower_bound(switches, vertex) - switches.begin());
}

NextHops next_hops(const Graph& graph, const std::vector<Vertex>& switches, Vertex leaf) {
  const auto network =
      boost::make_filtered_graph(graph, boost::keep_all(), IsNetworkSwitch{&graph});
  // Every link has a twin in the other direction, so distances from the leaf are distances to it.
  std::vector<int> distance(boost::num_vertices(graph));
  std::vector<boost::default_color_type> colors(distance.size());
  boost::queue<Vertex> queue;
  boost::breadth_first_search(
      network, leaf, queue,
      boost::make_bfs_visitor(boost::record_distances(distance.data(), boost::on_tree_edge())),
      colors.data());

  NextHops table;
  for (const Vertex at : switches) {
    for (const auto edge : boost::make_iterator_range(boost::out_edges(at, network))) {
      const Vertex next = boost::target(edge, graph);
      if (distance[next] >= distance[at]) continue;
      table.hops.push_back({graph[edge].resource, number_of(switches, next)});
    }
    table.starts.push_back(static_cast<std::int32_t>(table.hops.size()));
  }
  return table;
}

void walk(const Graph& graph, std::span<const Vertex> devices, std::vector<ResourceId>& path) {
  for (std::size_t i = 1; i < devices.size(); ++i) {
    path.push_back(graph[boost::edge(devices[i - 1], devices[i], graph).first].resource);
  }
}

}  // namespace

struct Fabric::Parts {
  Wiring wiring;
  std::uint64_t seed;
  bool has_full_core;
  bool is_hashed;
  Index domain_size;
  ResourceId first_gpu_resource = 0;
  double slowest_gpu;
  bool has_faults;
  std::vector<Port> access;
  std::vector<std::int32_t> switch_of_leaf;
  std::vector<NextHops> toward_leaf;

  Parts(const Cluster& cluster, std::uint64_t path_seed)
      : wiring(wire(cluster)),
        seed(path_seed),
        is_hashed(cluster.topology.network.paths == FatTree::Paths::hashed),
        domain_size(cluster.domain_size()),
        slowest_gpu(cluster.slowest_gpu()),
        has_faults(!cluster.faults.empty()) {
    const FatTree& tree = cluster.topology.network;
    has_full_core = wiring.leaves.size() <= 1 ||
                    (tree.paths == FatTree::Paths::adaptive && tree.oversubscription <= 1 &&
                     tree.core_oversubscription <= 1 &&
                     std::ranges::count(cluster.faults, Fault::Part::uplinks, &Fault::part) == 0);
    add_gpu_resources(cluster);
    if (!wiring.leaves.empty()) find_network_paths();
  }

  void add_gpu_resources(const Cluster& cluster) {
    const Topology& topology = cluster.topology;
    first_gpu_resource = static_cast<ResourceId>(wiring.resources.size());
    const double nics =
        topology.nic ? real(topology.nic->per_node) / real(topology.gpus_per_node) : 1;
    for (Index rank = 0; rank < cluster.ranks(); ++rank) {
      const auto add = [&](ResourceKind kind, double width) {
        const char* name = resource_names.at(static_cast<std::size_t>(kind)).heading;
        wiring.resources.push_back({kind, width, fmt::format("{} of rank {}", name, rank), rank});
      };
      add(ResourceKind::messages, nics);
      add(ResourceKind::hbm, cluster.gpu_speed(rank));
      add(ResourceKind::arithmetic, cluster.gpu_speed(rank));
    }
  }

  void find_network_paths() {
    std::vector<Vertex> switches;
    for (const Vertex vertex : boost::make_iterator_range(boost::vertices(wiring.graph))) {
      if (wiring.graph[vertex].is_network_switch) switches.push_back(vertex);
    }
    for (const Vertex leaf : wiring.leaves) {
      toward_leaf.push_back(next_hops(wiring.graph, switches, leaf));
      switch_of_leaf.push_back(number_of(switches, leaf));
    }
    for (const Attachment& rank : wiring.ranks) {
      Port& own = access.emplace_back();
      walk(wiring.graph, rank.to_leaf, own.up);
      walk(wiring.graph, std::vector(rank.to_leaf.rbegin(), rank.to_leaf.rend()), own.down);
      own.leaf = rank.leaf;
    }
  }

  void cross_network(Index source, Index target, std::vector<ResourceId>& path) const {
    const NextHops& table = toward_leaf[wiring.ranks[target].leaf];
    Random hash(seed, Purpose::paths, source, target);
    path = access[source].up;
    const std::int32_t end = switch_of_leaf[access[target].leaf];
    for (std::int32_t at = switch_of_leaf[access[source].leaf]; at != end;) {
      const std::span<const Hop> choices = table.from(at);
      const Hop hop = choices[choices.size() == 1 ? 0 : hash.below(std::ssize(choices))];
      path.push_back(hop.link);
      at = hop.next_switch;
    }
    path.insert(path.end(), access[target].down.begin(), access[target].down.end());
  }
};

void validate(const Cluster& cluster) {
  const Topology& topology = cluster.topology;
  if (!topology.pcie && cluster.nvlink_domain_size() < cluster.ranks_per_node) {
    throw InputError("some GPUs of a node share no NVLink, and the topology has no PCIe");
  }
  for (const Fault& fault : cluster.faults) validate(fault, cluster);
  if (!cluster.needs_network()) return;
  if (!topology.nic) {
    throw InputError(
        fmt::format("{} nodes need a network, but the topology has no NIC", cluster.nodes));
  }
  const FatTree& tree = topology.network;
  const Index leaves = divide_up(cluster.positions(), tree.nodes_per_leaf) * topology.rails();
  const Index ports = tree.paths == FatTree::Paths::hashed ? topology.leaf_downlinks() : 1;
  if (leaves * leaves * ports > max_next_hops) {
    throw InputError(fmt::format("the network has {} leaf switches; the limit is {:.0f}", leaves,
                                 std::floor(std::sqrt(max_next_hops / ports))));
  }
}

Fabric::Fabric(const Cluster& cluster, std::uint64_t seed) {
  validate(cluster);
  parts_ = std::make_shared<const Parts>(cluster, seed);
}

Index Fabric::ranks() const { return std::ssize(parts_->wiring.ranks); }

bool Fabric::has_full_core() const { return parts_->has_full_core; }

const std::vector<Resource>& Fabric::resources() const { return parts_->wiring.resources; }

ResourceId Fabric::gpu_resource(Index rank, ResourceKind kind) const {
  return static_cast<ResourceId>(parts_->first_gpu_resource + rank * (resource_kinds - link_kinds) +
                                 (static_cast<std::size_t>(kind) - link_kinds));
}

const std::vector<Fabric::Port>& Fabric::ports() const { return parts_->access; }

bool Fabric::has_hashed_paths() const { return parts_->is_hashed; }

bool Fabric::has_faults() const { return parts_->has_faults; }

double Fabric::slowest_gpu() const { return parts_->slowest_gpu; }

Index Fabric::domain_size() const { return parts_->domain_size; }

void Fabric::route(Index source, Index target, std::vector<ResourceId>& path) const {
  path.clear();
  if (source == target) return;
  const Attachment& from = parts_->wiring.ranks[source];
  const Attachment& to = parts_->wiring.ranks[target];
  const auto through = [&](std::initializer_list<std::optional<Vertex>> stops) {
    boost::container::static_vector<Vertex, 5> devices = {from.gpu};
    for (const std::optional<Vertex>& stop : stops) {
      if (stop) devices.push_back(*stop);
    }
    devices.push_back(to.gpu);
    walk(parts_->wiring.graph, {devices.data(), devices.size()}, path);
  };

  if (from.nvlink_domain == to.nvlink_domain) {
    through({from.nvswitch});
  } else if (!from.host || from.host != to.host) {
    parts_->cross_network(source, target, path);
  } else if (from.pcie_switch == to.pcie_switch) {
    through({from.pcie_switch});
  } else {
    through({from.pcie_switch, from.host, to.pcie_switch});
  }
}

}  // namespace tokenyard::sim
