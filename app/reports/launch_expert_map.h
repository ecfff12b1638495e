// Where EPLB puts a user's own experts, as the engines load it.
#pragma once

#include "sim/config/scenario.h"

namespace tokenyard::app::launching {

/// Whether experts are placed by load, and each layer's loads are recorded. Drawn loads say nothing
/// of which real experts are popular.
bool has_expert_map(const sim::Scenario& stage);

/// JSON for --init-expert-location.
std::string sglang_expert_map(const sim::Scenario& stage);

/// YAML to go under `moe_config.load_balancer`. A draft layer has experts too.
std::string trtllm_expert_map(const sim::Scenario& stage, bool has_draft_layer);

}  // namespace tokenyard::app::launching
