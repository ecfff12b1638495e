#pragma once

#include <string_view>

#include "io/report_parts.h"

namespace tokenyard {

/// The JSON Schema of a "scenario", a "model" or a "topology", for editors. No key is required, as
/// a base may give it. A test holds its keys, names and ranges to the readers'.
Json schema_of(std::string_view kind);

}  // namespace tokenyard
