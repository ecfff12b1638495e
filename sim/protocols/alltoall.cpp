// NCCL's grouped send and receive: one copy for each (token, expert), straight to its rank.
#include "sim/protocols/flows.h"
#include "sim/protocols/protocol.h"

namespace tokenyard {
namespace {

Schedule send(Bytes row, std::vector<Flow> flows) {
  return in_sequence(with_leg({.name = "send", .startup = Startup::exchange},
                              {.payload = row, .flows = std::move(flows)}));
}

Schedule dispatch(const Traffic& traffic, const Scenario& scenario) {
  return send(scenario.dispatch_format.row(scenario.model.hidden), per_slot(traffic));
}

Schedule combine(const Traffic& traffic, const Scenario& scenario) {
  return send(scenario.combine_format.row(scenario.model.hidden), reversed(per_slot(traffic)));
}

std::vector<std::string> no_limits(const Traffic& /*traffic*/, const Scenario& /*scenario*/) {
  return {};
}

}  // namespace

Protocol alltoall() {
  return {"alltoall", dispatch, combine,
          no_limits,  false,    "exchanging counts, sorting rows by expert and summing them"};
}

}  // namespace tokenyard
