#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reference/exchange/traffic.h"
#include "sim/engine/schedule.h"
#include "sim/scenario.h"

namespace tokenyard {

/// How one library moves tokens: functions from traffic to a schedule.
struct Protocol {
  std::string_view name;
  Schedule (*dispatch)(const Traffic& traffic, const Scenario& scenario);
  Schedule (*combine)(const Traffic& traffic, const Scenario& scenario);
  /// One sentence for each reason why the library would refuse the scenario, or its time mislead.
  std::vector<std::string> (*warnings)(const Traffic& traffic, const Scenario& scenario);
  bool takes_sms;
  /// What a user of the library also pays, and the schedules do not hold. May be empty.
  std::string_view leaves_out;
};

Protocol alltoall();
Protocol deepep_low_latency();
Protocol deepep_normal();

std::span<const Protocol> protocols();

}  // namespace tokenyard
