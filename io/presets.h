#pragma once

#include <span>
#include <string_view>

namespace tokenyard {

struct Preset {
  std::string_view folder;  ///< "topologies", "scenarios" or "scenarios/models"
  std::string_view name;
  std::string_view text;
};

/// The shipped YAML files, built into the program so that their names work from anywhere.
std::span<const Preset> presets();

}  // namespace tokenyard
