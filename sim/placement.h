// Where a scenario's experts lie, and the traffic that its tokens make there.
#pragma once

#include "reference/exchange/traffic.h"
#include "sim/scenario.h"

namespace tokenyard {

/// Without recorded loads, EPLB is given those of so many drawn slots.
inline constexpr Index slots_per_expert_for_eplb = 1024;

/// `scenario` must outlive the result.
DrawToken drawer_of(const Scenario& scenario);

/// By expert: the recorded loads, or else those of tokens that no batch has.
std::vector<float> usual_loads(const Scenario& scenario, const DrawToken& draw);

/// The copies of the experts, numbered by where they lie.
class Copies {
 public:
  /// Throws InputError if a user's placement is not valid. `scenario` must outlive this.
  Copies(const Scenario& scenario, const DrawToken& draw);

  const Placement& placement() const { return placement_; }
  Surroundings surroundings() const;

  /// Turns experts into copies, which take turns. A negative id stays.
  void take_turns(std::span<Index> ids);

 private:
  const Scenario& scenario_;
  Placement placement_;
  std::vector<std::vector<Index>> of_expert_;
  std::vector<std::size_t> turns_;
};

/// With no gate. Its experts are the copies.
Traffic traffic_of(const Scenario& scenario);

}  // namespace tokenyard
