// One layer looked at closely, for pictures and traces.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "reference/exchange/traffic.h"
#include "sim/engine/timeline.h"
#include "sim/planning/simulation.h"

namespace tokenyard::sim {

struct LayerDetail {
  struct Part {
    std::string_view name;  ///< "dispatch"; or "layer", alone, if the protocol fuses them.
    Seconds start;
    Timeline timeline;                       ///< From that start.
    std::vector<std::vector<Seconds>> busy;  ///< By stage, and then by resource.
  };

  Fabric fabric;
  std::shared_ptr<const reference::Traffic> traffic;  ///< Of one expert group.
  std::vector<Part> parts = {};
  /// What dispatch sends, relayed copies too, by source and target. `ranks_per_bin` are as one.
  std::vector<std::vector<Bytes>> sent = {};
  Index ranks_per_bin = 1;
};

/// Of the layer that `simulate` shows.
LayerDetail detail_of(const Simulation& simulation);

}  // namespace tokenyard::sim
