// A scenario's `serving` section.
#pragma once

#include "app/formats/scenario.h"
#include "sim/config/deployment.h"

namespace tokenyard::app {

/// They describe the section, and fill in nothing.
Keys serving_keys();

/// Whether the document, with its settings made, has that section.
bool is_served(const Node& document);

/// Of the whole cluster, if the document says.
std::optional<Index> stated_gpus(const ScenarioSource& source, const Node& document);

/// `document` has its settings made. A worker is read as any scenario is, from the same keys.
/// Throws InputError.
sim::Deployment read_deployment(const ScenarioSource& source, const Node& document,
                                Warnings& warnings);

}  // namespace tokenyard::app
