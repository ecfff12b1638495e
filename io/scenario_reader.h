#pragma once

#include <string>
#include <vector>

#include "io/routing_reader.h"

namespace tokenyard {

/// The keys at the top of a scenario.
inline const std::vector<std::string_view> scenario_keys = {"model",     "cluster",    "parallel",
                                                            "placement", "workload",   "exchange",
                                                            "step",      "simulation", "search"};

/// The document in a file, or a shipped one by name, with its bases, and with `settings` such as
/// "cluster.nodes=4" applied. Throws InputError.
Node scenario_document(const std::string& name_or_path, const std::vector<std::string>& settings);

/// docs/scenarios.md has the format. `search` is passed over. Adds a warning for each key that the
/// routing or the protocol does not take. Throws InputError.
Scenario read_scenario(const Node& document, LoadFiles& files, Warnings& warnings);

/// Both of those.
Scenario read_scenario(const std::string& name_or_path, const std::vector<std::string>& settings,
                       Warnings& warnings);

}  // namespace tokenyard
