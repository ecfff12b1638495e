#pragma once

#include <string_view>

#include "reference/exchange/traffic.h"
#include "sim/engine/schedule.h"
#include "sim/scenario.h"

namespace tokenyard {

/// The routed experts as a roofline. Each rank reads the weights of its experts that got a token,
/// reads and writes its rows, and multiplies; the busiest rank's slower resource sets the time.
Schedule expert_schedule(const Traffic& traffic, const Scenario& scenario);

/// The precision in which `gpu` multiplies `weights`: their own, or the next wider one that it has.
std::string_view arithmetic_for(const Gpu& gpu, const RowFormat& weights);

}  // namespace tokenyard
