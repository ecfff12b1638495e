// Files of JSON objects, one to a line, as traces and benchmarks' results are.
#pragma once

#include "app/files/source.h"

namespace tokenyard::app {

bool is_json_object(std::string_view text);

/// Visits each object's single values as a row of cells; null is an empty one. One object may also
/// fill the file, indented. Infinity and NaN, which Python writes, are null. Throws InputError.
void for_each_json_line(const TextFile& file, const std::function<void(const Node& cells)>& visit);

}  // namespace tokenyard::app
