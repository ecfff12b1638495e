// What a kind of cluster is made of, whatever its size. docs/topologies.md describes each field.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/index.h"
#include "core/params.h"
#include "core/units.h"
#include "sim/fabric/constants.h"

namespace tokenyard {

struct Calibration;

struct Gpu {
  enum class Generation : std::uint8_t { ampere, hopper, blackwell, other };

  std::string name;  ///< "h100", as in the `system` column of measurements. May be empty.
  Generation generation = Generation::hopper;
  Index sms = 1;
  BytesPerSecond hbm;
  std::optional<Bytes> memory;
  Named<FlopsPerSecond> peak_flops;  ///< Dense; by "bf16", "fp8" and "fp4".

  bool operator==(const Gpu&) const = default;
};

struct NamedGeneration {
  std::string_view name;
  Gpu::Generation generation;
};

/// In the order of Gpu::Generation.
inline constexpr std::array generations = {NamedGeneration{"ampere", Gpu::Generation::ampere},
                                           NamedGeneration{"hopper", Gpu::Generation::hopper},
                                           NamedGeneration{"blackwell", Gpu::Generation::blackwell},
                                           NamedGeneration{"other", Gpu::Generation::other}};

constexpr std::string_view name_of(Gpu::Generation generation) {
  return generations.at(static_cast<std::size_t>(generation)).name;
}

struct Nvlink {
  enum class Wiring : std::uint8_t {
    switched,  ///< The bandwidth is all of one GPU's.
    direct,    ///< Every pair has its own link, and the bandwidth is one pair's.
  };

  BytesPerSecond bandwidth;
  Wiring wiring = Wiring::switched;
  Index domain = 8;  ///< GPUs. Whole nodes, or an equal part of one.

  bool operator==(const Nvlink&) const = default;
};

struct NamedNicKind {
  std::string_view name;
};
inline constexpr std::array nic_kinds = {NamedNicKind{"infiniband"}, NamedNicKind{"roce"},
                                         NamedNicKind{"efa"}};

struct Nic {
  std::string kind;  ///< One of `nic_kinds`.
  BytesPerSecond bandwidth;
  Index per_node = 8;  ///< Consecutive GPUs share one equally.

  bool operator==(const Nic&) const = default;
};

struct FatTree {
  enum class Wiring : std::uint8_t {
    rail_optimised,  ///< A leaf joins the NICs that have the same index in their nodes.
    plain,           ///< A leaf joins all NICs of its nodes.
  };
  enum class Paths : std::uint8_t {
    adaptive,  ///< Traffic spreads evenly over equal paths.
    hashed,    ///< Each pair of ranks keeps to one path, picked at random.
  };

  Wiring wiring = Wiring::rail_optimised;
  Paths paths = Paths::adaptive;
  Index nodes_per_leaf = 32;
  /// With three levels, the nodes under one set of spines; a multiple of `nodes_per_leaf`.
  std::optional<Index> nodes_per_pod;
  double oversubscription = 1;       ///< Down over up, at a leaf.
  double core_oversubscription = 1;  ///< The same at a spine.

  bool operator==(const FatTree&) const = default;
};

struct Topology {
  std::string name;
  Gpu gpu;
  Index gpus_per_node = 8;
  std::optional<Nvlink> nvlink;
  std::optional<BytesPerSecond>
      pcie;  ///< Without it, nothing limits the way from a GPU to its NIC.
  std::optional<Nic> nic;
  FatTree network;
  Constants constants;
  /// Where the constants that are not stated come from, and how far they can be trusted.
  std::shared_ptr<const Calibration> calibration;
  /// A sentence on what the files that it was made from did not say.
  std::vector<std::string> assumptions;

  /// How many leaf switches the NICs of one node are spread over.
  Index rails() const;
  Index gpus_per_nic() const { return nic ? gpus_per_node / nic->per_node : 1; }
  Index leaf_downlinks() const;
  Index spine_downlinks() const;  ///< With three levels.

  bool operator==(const Topology&) const = default;
};

/// A part that is slow, or lost.
struct Fault {
  enum class Part : std::uint8_t { nic, nvlink, uplinks, gpu };

  Part part = Part::nic;
  Index rank = 0;    ///< Whose part it is. The uplinks are those of its leaf switch.
  double speed = 0;  ///< The share that is left.

  bool is_loss_of(Part lost) const { return part == lost && speed == 0; }

  bool operator==(const Fault&) const = default;
};

/// In the order of Fault::Part.
inline constexpr std::array<std::string_view, 4> fault_parts = {"nic", "nvlink", "uplinks", "gpu"};

/// So much of a topology.
struct Cluster {
  Topology topology;
  Index nodes = 1;
  Index ranks_per_node = 8;  ///< The first GPUs of each node.
  std::vector<Fault> faults = {};

  Index ranks() const { return nodes * ranks_per_node; }
  bool has_lost(Fault::Part part, Index rank) const;
  /// The ranks whose GPUs are not lost.
  std::vector<Index> survivors() const;
  /// Of a GPU that is not lost, as a share of its full speed; and the least of those.
  double gpu_speed(Index rank) const;
  double slowest_gpu() const;

  /// Where a node of the job stands among all. A job spreads evenly over the fewest NVLink domains,
  /// which can leave gaps.
  Index position_of(Index node) const;
  /// The positions that the job spans, with the gaps.
  Index positions() const { return position_of(nodes - 1) + 1; }
  /// The ranks in one NVLink domain; 1 without NVLink. The last domain may be smaller.
  Index nvlink_domain_size() const;
  /// The same for ranks that reach each other without a NIC.
  Index domain_size() const;
  bool needs_network() const { return ranks() > domain_size(); }

  bool operator==(const Cluster&) const = default;
};

}  // namespace tokenyard
