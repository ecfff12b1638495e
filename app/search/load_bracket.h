// Finds the most clients that keep the limits, in as few runs as it can.
#pragma once

#include <optional>

#include "core/index.h"

namespace tokenyard::app {

class LoadBracket {
 public:
  struct Run {
    Index clients;
    double rate;
    double miss;  ///< The worst figure over its limit.
  };

  /// Both are rates: about the most that can be served, and one that must be beaten to matter.
  LoadBracket(double capacity, double rival) : capacity_(capacity), rival_(rival) {}

  /// The clients to try next. 0 once the rate is known to within 3%, or cannot beat the rival's.
  Index after(const Run& run);

 private:
  double capacity_;
  double rival_;
  double least_step_ = 1.08;  ///< Grows while the runs fall on one side.
  std::optional<Run> kept_;
  std::optional<Run> missed_;
};

}  // namespace tokenyard::app
