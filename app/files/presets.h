#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace tokenyard::app {

struct Preset {
  std::string_view folder;  ///< "topologies", "scenarios", "scenarios/models", ...
  std::string_view name;    ///< The file's, without ".yaml".
  std::string_view text;
};

/// The shipped files, built into the program so that they work from anywhere.
std::span<const Preset> presets();
std::vector<Preset> presets_in(std::string_view folder);

}  // namespace tokenyard::app
