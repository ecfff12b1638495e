#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/config/topology.h"
#include "sim/fabric/resource.h"

namespace tokenyard::sim {

/// Throws InputError if some ranks of the cluster could not reach each other, or if it has more
/// leaf switches than paths are kept for.
void validate(const Cluster& cluster);

/// A cluster's GPUs, switches and links as a graph, and the path between any two ranks.
class Fabric {
 public:
  /// `seed` picks the hashed paths.
  Fabric(const Cluster& cluster, std::uint64_t seed);

  Index ranks() const;
  /// Whether the switches can carry all that the NICs can send, whatever the pattern.
  bool has_full_core() const;

  const std::vector<Resource>& resources() const;
  /// One of the resources inside a GPU.
  ResourceId gpu_resource(Index rank, ResourceKind kind) const;

  /// Replaces `path` with the links from `source` to `target`: NVLink where they share a domain,
  /// else PCIe within a node, else the network. No GPU relays unless a protocol says so.
  void route(Index source, Index target, std::vector<ResourceId>& path) const;

  /// A path through the network is its source's way up, a way between two leaf switches, and its
  /// target's way down. Unless paths are hashed, the middle depends on the leaves alone.
  struct Port {
    Index leaf = 0;
    std::vector<ResourceId> up;
    std::vector<ResourceId> down;
  };
  /// By rank. Empty without a network.
  const std::vector<Port>& ports() const;
  bool has_hashed_paths() const;
  bool has_faults() const;
  /// As a share of its full speed.
  double slowest_gpu() const;
  Index domain_size() const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace tokenyard::sim
