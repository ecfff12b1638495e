// All that the simulator says of one scenario.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/layer.h"
#include "sim/step/start.h"
#include "sim/step/step.h"

namespace tokenyard {

/// The time of the layer or the step after one upgrade.
struct Gain {
  std::string name;
  std::vector<std::string> settings;
  Seconds time;
};

struct Simulation {
  Scenario scenario;
  LayerResult layer;                            ///< For one micro-batch.
  std::shared_ptr<const Traffic> traffic = {};  ///< Of that layer.
  std::optional<StepResult> step = {};
  Start start = {};
  /// What a real layer or step also does, and the times do not hold.
  std::vector<std::string> left_out = {};
  /// Reasons to doubt the result, such as a library's limit that the scenario breaks.
  std::vector<std::string> warnings = {};
  std::vector<Gain> upgrades = {};  ///< The best first.

  Seconds time() const { return step ? step->time : layer.time(); }
};

Simulation simulate(const Scenario& scenario);
/// `draws` are of any scenario with the same `draws_key`.
Simulation simulate(const Scenario& scenario, const Draws& draws);

/// For one layer, with the speeds of the scenario's hardware alone.
Site site_of(const Scenario& scenario);

}  // namespace tokenyard
