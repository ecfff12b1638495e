// A plan's JSON in words.
#pragma once

#include <string>

#include "io/report_parts.h"

namespace tokenyard {

/// The answer, as lines under headings. `scenario` is the name that it was asked by.
std::string verdict_text(const Json& plan, const std::string& scenario);

/// A sentence for each of the plan's crossovers.
std::vector<std::string> crossover_sentences(const Json& plan);

/// The verdict, and the top of each table.
std::string plan_text(const Json& plan, const std::string& scenario);

}  // namespace tokenyard
