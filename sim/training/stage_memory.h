// What the GPUs of each stage hold at the peak of an update.
#pragma once

#include "sim/step/memory.h"

namespace tokenyard::sim {

/// The rows that the hottest GPU gets in all layers of its stage, over the mean. First draw.
double peak_stage_load(const Scenario& scenario, const TrafficCache& draws);

/// Of the fullest stage. `load` is as from `peak_stage_load`.
Memory training_memory(const Scenario& scenario, const Step& step, double load);

/// What is usually recomputed, as memory gets shorter: the cheap modules, the experts too, and all.
std::array<std::set<Module>, 3> recompute_levels(const Model& model);

}  // namespace tokenyard::sim
