#pragma once

#include <string>
#include <vector>

#include "io/document.h"

namespace tokenyard {

/// Turns a Hugging Face config.json into a model's own keys, whose values keep their places.
/// Throws InputError for a dense model. Keys that the file does not answer are left out.
/// Warns if it leaves out `expert_dtype` for a quantised model.
Node model_from_config(const Node& config, std::vector<std::string>& warnings);

}  // namespace tokenyard
