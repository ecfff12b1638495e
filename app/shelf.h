// The commands that hand out what is built into the program.
#pragma once

#include <string>

namespace tokenyard {

/// Copies a shipped scenario to a new file, and puts its schema beside it.
void init_scenario(const std::string& path, const std::string& shipped);

/// `kind` is "scenarios", "models", "topologies" or "protocols"; or empty, for all.
void list_presets(const std::string& kind);

/// `kind` is "scenario", "model" or "topology".
void print_schema(const std::string& kind);

}  // namespace tokenyard
