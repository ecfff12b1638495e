// A whole step: every layer with its own loads, and the collectives between them.
#pragma once

#include <vector>

#include "sim/routing/traffic_cache.h"
#include "sim/step/layer.h"
#include "sim/step/step_result.h"

namespace tokenyard::sim {

struct StepLayers {
  std::vector<std::vector<LayerResult>> by_pass;  ///< Those that differ.
  std::vector<std::vector<std::size_t>> by_draw;  ///< The place among those of each MoE layer.
};

/// On all cores.
StepLayers simulate_layers(const Scenario& scenario, const Step& step,
                           const ClusterModel& cluster_model, const TrafficCache& traffic);

/// Adds all the other work of a decode or a prefill to those layers.
StepResult sum_step(const Scenario& scenario, const Step& step, const ClusterModel& cluster_model,
                    const StepLayers& layers);

}  // namespace tokenyard::sim
