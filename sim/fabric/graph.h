// The graph behind a Fabric. For this folder alone: Boost.Graph is slow to compile.
#pragma once

#include <boost/graph/adjacency_list.hpp>
#include <vector>

#include "sim/config/topology.h"
#include "sim/fabric/resource.h"

namespace tokenyard::sim {

struct Device {
  bool is_network_switch = false;
};

struct Link {
  ResourceId resource = 0;
};

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, Device, Link>;
using Vertex = Graph::vertex_descriptor;

/// The devices that one rank's traffic meets first. Those that the topology lacks are unset.
struct Attachment {
  Vertex gpu = 0;
  Index nvlink_domain = 0;
  std::optional<Vertex> nvswitch;
  std::optional<Vertex> pcie_switch;
  std::optional<Vertex> host;
  /// From the GPU, or its NIC if PCIe is left out, to its leaf switch. Empty without a network.
  std::vector<Vertex> to_leaf;
  Index leaf = 0;  ///< An index into `Wiring::leaves`.
};

struct Wiring {
  Graph graph;
  std::vector<Resource> resources;
  std::vector<Attachment> ranks;
  std::vector<Vertex> leaves;
};

Wiring wire(const Cluster& cluster);

}  // namespace tokenyard::sim
