#pragma once

#include <string>
#include <vector>

#include "sim/engine/constants.h"
#include "sim/engine/loads.h"

namespace tokenyard {

struct StageTime {
  std::string name;
  Seconds start;
  Seconds end;
  Seconds latency;  ///< Startup and link delays: what no bandwidth would shorten.
  ResourceId busiest = 0;
  Seconds busy;  ///< How long `busiest` is in use.
};

/// When each stage ran and what limited it, in the order of the schedule.
struct Timeline {
  std::vector<StageTime> stages;
  Seconds duration;
};

/// Nothing is drawn or routed here, so it is cheap to call again with other constants.
Timeline run(const LoadedSchedule& schedule, const Constants& constants);

}  // namespace tokenyard
