// What several reports are built from.
#pragma once

#include <string>
#include <vector>

#include "app/files/json.h"
#include "sim/engine/confidence.h"

namespace tokenyard::app {

/// Lines under one heading.
std::string list_text(std::string_view heading, const std::vector<std::string>& lines);

using Cells = std::vector<std::vector<std::string>>;

/// The first row has the headings. Columns of numbers are set to the right.
std::string columns_text(const Cells& rows);

/// As " --set KEY=VALUE" each, in quotes where a shell needs them.
std::string settings_text(const std::vector<std::string>& settings);
std::string shell_word(const std::string& text);

Json time_json(Seconds time, const sim::Confidence& confidence);

/// Of all commands' JSON. Within a version, fields are only added.
constexpr int result_version = 1;

/// The same, with the version as its first field.
std::string result_text(const Json& result);

}  // namespace tokenyard::app
