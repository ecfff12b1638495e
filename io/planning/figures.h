// The numbers in a simulation's JSON, by their dotted names, such as "step.time_us".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/fields.h"
#include "io/report_parts.h"
#include "sim/planning/ranking.h"

namespace tokenyard {

/// Nothing if the result has no number of that name. The error is 0 for what is counted.
std::optional<Figure> figure_of(const Json& result, const std::string& name);

/// Throws InputError at `place` unless it has one.
void require_figure(const Json& result, const std::string& name, const Location& place);

/// In the figure's own unit, from a value such as "50 ms".
double read_figure(const std::string& name, const Field& value);

/// The figures that a table of such results shows.
std::vector<std::string> headline_figures(const Json& result);

std::string figure_label(const Json& result, const std::string& name);  ///< "time per token"
std::string figure_text(const std::string& name, double value);         ///< "47.20 ms"
std::string range_text(const std::string& name, Figure estimate);       ///< "31.47 ms to 70.80 ms"

/// A row for each object, and a column for each dotted name in any of them.
std::string csv_of(const std::vector<Json>& objects);

}  // namespace tokenyard
