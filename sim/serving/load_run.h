// A deployment under its own load. `simulate` and `validate` both report this run.
#pragma once

#include "sim/serving/summary.h"

namespace tokenyard::sim {

struct LoadRun {
  Run run = {};
  RunSummary summary = {};
  /// Of requests that arrive whether or not they are served: their mean rate, and the most that the
  /// deployment can keep up.
  std::optional<double> offered_rate = {};
  std::optional<double> max_rate = {};
};

LoadRun run_load(Server& server);

}  // namespace tokenyard::sim
