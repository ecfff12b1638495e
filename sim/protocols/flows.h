// The patterns of messages that protocols are made of.
#pragma once

#include <utility>
#include <vector>

#include "reference/exchange/traffic.h"
#include "sim/engine/schedule.h"

namespace tokenyard {

/// One message for each slot, straight to its expert's rank.
std::vector<Flow> per_slot(const Traffic& traffic);

/// One message for each (token, other domain), to the sender's counterpart there: the rank with the
/// same index in its domain, so that rail-optimised networks carry it through one switch.
std::vector<Flow> per_domain(const Traffic& traffic);

/// One message for each (token, rank), from the sender's counterpart in the rank's domain. In the
/// sender's own domain, that is the sender.
std::vector<Flow> per_rank_from_counterpart(const Traffic& traffic);

/// One message between all ranks of each domain, or between all counterparts.
std::vector<Flow> signals_in_domains(const Traffic& traffic);
std::vector<Flow> signals_between_domains(const Traffic& traffic);

std::vector<Flow> reversed(std::vector<Flow> flows);

/// For each rank, the messages whose `end` (&Flow::source or &Flow::target) it is.
std::vector<double> messages_by_rank(const std::vector<Flow>& flows, std::int32_t Flow::* end,
                                     Index ranks);

/// A stage of one leg. A braced list of legs would copy the flows, which may run to a gigabyte.
inline Stage with_leg(Stage stage, Leg leg) {
  stage.legs.push_back(std::move(leg));
  return stage;
}

/// Stages that run one after the other.
template <class... Stages>
Schedule in_sequence(Stages... stages) {
  Schedule schedule;
  (schedule.push_back(std::move(stages)), ...);
  for (std::size_t i = 1; i < schedule.size(); ++i) schedule[i].after = {i - 1};
  return schedule;
}

}  // namespace tokenyard
