// A schedule reduced to what it asks of each resource. This is the costly step, and is done once.
#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "sim/engine/max_min.h"
#include "sim/engine/schedule.h"
#include "sim/fabric/fabric.h"

namespace tokenyard {

/// How long flows that start together take.
enum class Solver : std::uint8_t {
  bound,    ///< As long as the busiest resource needs. Never too slow; microseconds to evaluate.
  max_min,  ///< Until the last one ends under max-min fair sharing of the links.
};

/// The most loaded resource of one kind. All of a kind share a rate, so no constant changes which.
struct Peak {
  ResourceId resource = 0;
  double load = 0;  ///< Per unit of width.
};

struct Demand {
  ByKind<Peak> peaks = {};
  /// Which sets of link kinds its paths cross; a set is a number with one bit for each kind.
  std::bitset<(1U << link_kinds)> path_kinds;
  FlowSet flows;  ///< Kept for the max-min solver only.
};

struct LoadedStage {
  Stage stage;  ///< Without its legs.
  std::vector<Demand> legs;
  Demand all_legs;
  std::vector<double> loads;  ///< Of all legs, once, for each resource and per unit of its width.
};

struct LoadedSchedule {
  Fabric fabric;
  std::vector<LoadedStage> stages;
  /// Payload and metadata. A message counts once for each kind of link that it crosses.
  ByKind<Bytes> link_bytes = {};
  ByKind<Peak> peaks = {};  ///< Of all stages, with their repeats.
};

LoadedSchedule reduce_to_loads(Schedule schedule, const Fabric& fabric, Solver solver);

}  // namespace tokenyard
