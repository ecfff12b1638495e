// The parts of a calibration that are fitted to whole runs, each after the operators and on its
// own.
#pragma once

#include "sim/step/system_costs.h"
#include "sim/training/training_result.h"

namespace tokenyard::sim {

struct System {
  std::string_view subject;    ///< What the names of its evidence and its sources start with.
  std::string_view constants;  ///< And those of its constants.

  /// As a calibration lists it.
  std::string source(const std::string& name) const { return std::string(subject) + "/" + name; }
  bool has_source(const std::string& name) const { return name.starts_with(source("")); }
};

inline constexpr System serving_system{serving_subject, "kernels.server."};
inline constexpr System training_system{training_subject, "kernels.training."};

/// `calibration` with that system's constants, evidence and sources taken from `other`.
Calibration with_system_of(Calibration calibration, const Calibration& other, const System& system);

/// Whether the runs have every source of that system which `earlier` was fitted to.
template <class Run>
bool cover_the_sources(const std::vector<Run>& runs, const Calibration& earlier,
                       const System& system) {
  return std::ranges::all_of(earlier.sources, [&](const std::string& source) {
    return !system.has_source(source) || std::ranges::count(runs, source, &Run::source) > 0;
  });
}

}  // namespace tokenyard::sim
