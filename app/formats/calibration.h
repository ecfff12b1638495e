// A topology's constants and its `calibration` section, read and written.
#pragma once

#include <string>

#include "app/files/fields.h"
#include "sim/engine/confidence.h"

namespace tokenyard::app {

/// Every constant at its default, which no measurement has shaped.
const sim::Calibration& default_calibration();

/// Reads the constants that a topology states and its calibration, and sets all the others.
/// `topology` has its hardware already.
void read_constants(const Field& root, sim::Topology& topology);

/// What a calibrated topology builds on.
struct Base {
  std::string name;
  std::optional<BytesPerSecond> nic = {};  ///< In place of its own.
};

std::string calibrated_topology_text(const Base& base, const sim::Calibration& calibration);

}  // namespace tokenyard::app
