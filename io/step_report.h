// The parts of a simulation's report on the whole step, and on whether it starts.
#pragma once

#include "io/report_parts.h"
#include "sim/simulation.h"

namespace tokenyard {

std::string step_question_text(const Step& step);
/// The verdict, and the parts.
std::string step_text(const Step& step, const StepResult& result);
Json step_json(const Step& step, const StepResult& result);

/// Nothing for one layer that starts.
std::string start_text(const Start& start);
Json start_json(const Start& start);
Json memory_json(const Memory& memory);

}  // namespace tokenyard
