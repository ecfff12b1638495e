#pragma once

#include <string>
#include <vector>

#include "io/routing_reader.h"
#include "io/scheme_reader.h"

namespace tokenyard {

/// The keys at the top of a scenario.
inline const std::vector<std::string_view> scenario_keys = {"model",     "cluster",    "parallel",
                                                            "placement", "workload",   "exchange",
                                                            "step",      "simulation", "search"};

/// A scenario as it was asked for: by a path or a shipped name, or as a document.
struct Asked {
  Asked(const std::string& name_or_path) : node{{"tokenyard"}, "", name_or_path} {}
  Asked(const char* name_or_path) : Asked(std::string(name_or_path)) {}
  explicit Asked(Node document) : node(std::move(document)) {}

  Node node;
  Code code = {};

  std::string name() const { return node.text.value_or(node.place.source); }
};

/// With its bases, and with `settings` such as "cluster.nodes=4" applied. Throws InputError.
Node scenario_document(const Asked& asked, const std::vector<std::string>& settings);

/// docs/scenarios.md has the format. `search` is passed over. Adds a warning for each key that the
/// routing, the gate or the protocol does not take. Throws InputError.
Scenario read_scenario(const Node& document, LoadFiles& files, Warnings& warnings,
                       const Code& code);

/// Both of those.
Scenario read_scenario(const Asked& asked, const std::vector<std::string>& settings,
                       Warnings& warnings);

}  // namespace tokenyard
