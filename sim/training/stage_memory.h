// What the GPUs of each stage hold at the peak of an update.
#pragma once

#include "sim/step/memory.h"

namespace tokenyard::sim {

/// The rows that the hottest GPU gets in all layers of its stage, over the mean. First draw.
double peak_stage_load(const Scenario& scenario, const TrafficCache& draws);

/// Of the fullest stage. `load` is as from `peak_stage_load`.
Memory training_memory(const Scenario& scenario, const Step& step, double load);

/// Those of the model's modules that free much memory for little time.
std::set<Module> cheap_to_recompute(const Model& model);

}  // namespace tokenyard::sim
