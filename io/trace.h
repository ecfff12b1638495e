#pragma once

#include <string>

#include "sim/detail.h"
#include "sim/simulation.h"

namespace tokenyard {

/// In the JSON of Chrome's trace events, which Perfetto opens. docs/planning.md lists the tracks.
std::string trace_text(const Simulation& simulation, const Detail& detail);

}  // namespace tokenyard
