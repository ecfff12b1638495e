// Allreduce, allgather, reduce-scatter and all-to-all over all ranks of a cluster.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reference/contracts/mscclpp/tuning.h"
#include "reference/contracts/requirements.h"
#include "sim/config/topology.h"
#include "sim/engine/schedule.h"
#include "sim/fabric/fabric.h"

namespace tokenyard::sim {

struct Collective {
  enum class Kind : std::uint8_t { all_reduce, all_gather, reduce_scatter, all_to_all };

  std::string library;
  Kind kind = Kind::all_reduce;
  /// As in nccl-tests: a rank's larger buffer, which for an allgather is the whole output.
  Bytes size = {};
  std::string algorithm = "auto";
  /// For MSCCL++. If either is 0, both take the algorithm's default.
  Index blocks = 0;
  Index threads = 0;
};

/// In the order of Collective::Kind.
inline constexpr std::array<std::string_view, 4> collective_kinds = {
    "all_reduce", "all_gather", "reduce_scatter", "all_to_all"};

constexpr std::string_view name_of(Collective::Kind kind) {
  return collective_kinds.at(static_cast<std::size_t>(kind));
}

struct CollectiveLibrary {
  std::string_view name;
  /// The schedules that the call may take; it takes the fastest. Throws InputError if the library
  /// has no such collective or algorithm.
  std::vector<Schedule> (*schedules)(const Collective& collective, const Cluster& cluster);
  reference::Requirements (*requirements)(const Collective& collective, const Cluster& cluster);
};

std::span<const CollectiveLibrary> collective_libraries();
CollectiveLibrary library_of(const Collective& collective);

std::vector<Schedule> nccl_schedules(const Collective& collective, const Cluster& cluster);
std::vector<Schedule> mscclpp_schedules(const Collective& collective, const Cluster& cluster);
std::vector<Schedule> custom_allreduce_schedules(const Collective& collective,
                                                 const Cluster& cluster);

reference::Requirements mscclpp_requirements(const Collective& collective, const Cluster& cluster);
reference::Requirements custom_allreduce_requirements(const Collective& collective,
                                                      const Cluster& cluster);

/// The algorithm of MSCCL++ that the call runs, under one name for a test kernel and its twin.
std::string_view mscclpp_algorithm(const Collective& collective, const Cluster& cluster);

/// NCCL's grouped sends and receives of the leg's flows.
Stage nccl_send_receive(const Cluster& cluster, Leg leg);

/// Whether the switches of an NVLink domain can add and multicast.
bool has_nvls(const Cluster& cluster);

struct Fastest {
  Schedule schedule;
  Seconds time;
};

/// Under the cluster's own constants.
Fastest fastest_schedule(const Collective& collective, const Cluster& cluster,
                         const Fabric& fabric);

/// What MSCCL++'s tuner would pick on `cluster` for each size from 1 KiB to 1 GiB, by predicted
/// times. `sku` is the GPU's normalised name. Throws InputError if the ranks span NVLink domains.
reference::mscclpp::TunedConfigStore tune_mscclpp(const Cluster& cluster, const std::string& sku,
                                                  bool symmetric_memory);

}  // namespace tokenyard::sim
