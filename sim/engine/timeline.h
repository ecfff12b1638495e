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
};

/// When each stage ran, in the order of the schedule, and what limited them.
struct Timeline {
  std::vector<StageTime> stages;
  Seconds duration;
  ResourceId busiest = 0;  ///< Over all stages.
  Seconds busy;            ///< How long `busiest` is in use.
};

/// Nothing is drawn or routed here, so it is cheap to call again with other constants.
Timeline run(const LoadedSchedule& schedule, const Constants& constants);

}  // namespace tokenyard
