#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/loads.h"

namespace tokenyard::sim {

/// Every number that turns loads into times.
struct Rates {
  /// By the data sheet: bytes or operations a second of a resource of width 1.
  ByKind<double> nominal = {};
  std::vector<double> constants;  ///< By ConstantId.
  bool has_contention = true;     ///< Otherwise sharing a link costs nothing.
};

/// With links beyond NVLink that are all but infinitely fast, and no waits for them.
Rates without_network(Rates rates, const Constants& constants);

/// `arithmetic` is a key of `Gpu::peak_flops`.
Rates rates_of(const Topology& topology, std::string_view arithmetic = "bf16");

struct StageTime {
  std::string_view name;
  Seconds start;
  Seconds end;
  Seconds latency;  ///< Startup and link delays: what no bandwidth would shorten.
};

/// When each stage ran, in the order of the schedule, and what limited them.
struct Timeline {
  std::vector<StageTime> stages;
  Seconds duration;
  Seconds latency;      ///< Of all stages.
  Seconds arithmetic;   ///< What the busiest GPU's tensor cores would take at their peak.
  std::string busiest;  ///< The resource or chain that is in use for longest, over all stages.
  Seconds busy;         ///< For how long.
};

/// How long the stage keeps each resource of the fabric busy.
std::vector<Seconds> busy_times(const LoadedStage& stage, const Fabric& fabric, const Rates& rates);

/// Runs the max-min solver once and for all. Under other speeds, sharing then costs the same share.
void settle_sharing(LoadedSchedule& schedule, const Rates& rates);

/// Nothing is drawn or routed here, so it is cheap to call again with other speeds.
Timeline run(const LoadedSchedule& schedule, const Rates& rates);

/// That timeline without the busiest resource, for less.
Timeline order_in_time(const LoadedSchedule& schedule, const Rates& rates);

/// Its duration alone.
Seconds duration_of(const LoadedSchedule& schedule, const Rates& rates);
Seconds duration_of(const LoadedStage& stage, const Fabric& fabric, const Rates& rates);

}  // namespace tokenyard::sim
