#include "sim/calibration/systems.h"

#include <algorithm>

namespace tokenyard::sim {

Calibration with_system_of(Calibration calibration, const Calibration& other,
                           const System& system) {
  const auto take = [](auto& to, const auto& from, const auto& is_taken) {
    std::erase_if(to, is_taken);
    std::ranges::copy_if(from, std::inserter(to, to.end()), is_taken);
  };
  const auto is_constant = [&](const auto& value) {
    return value.first.starts_with(system.constants);
  };
  for (auto& scope : calibration.constants) std::erase_if(scope.second, is_constant);
  for (const auto& [scope, values] : other.constants)
    take(calibration.constants[scope], values, is_constant);
  std::erase_if(calibration.constants, [](const auto& scope) { return scope.second.empty(); });
  take(calibration.coverage, other.coverage,
       [&](const auto& own) { return own.first.starts_with(system.subject); });
  take(calibration.sources, other.sources,
       [&](const std::string& own) { return system.has_source(own); });
  return calibration;
}

}  // namespace tokenyard::sim
