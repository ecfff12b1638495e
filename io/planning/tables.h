// The tables of a plan's JSON, for its text and its page alike.
#pragma once

#include <string>
#include <vector>

#include "io/report_parts.h"

namespace tokenyard {

/// Any result that was timed, or null.
const Json& some_result(const Json& plan);

/// As "nodes 4, protocol pplx".
std::string choices_text(const Json& choices);

/// The goal, the figures that have limits, and the usual ones.
std::vector<std::string> figures_in(const Json& plan);

/// Each has its headings, and then a row for each entry of that list in the plan.
Cells ranking_rows(const Json& plan);
Cells rejected_rows(const Json& plan);
Cells what_if_rows(const Json& plan);

/// A row for each candidate, the rejected ones too.
std::string plan_csv(const Json& plan);

}  // namespace tokenyard
