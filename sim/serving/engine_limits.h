// What an engine's own checks refuse at start, though the exchange's library could run it.
#pragma once

#include "sim/serving/scheduler_rules.h"

namespace tokenyard::sim {

/// The most that SGLang sends from a rank by DeepEP's low-latency kernels.
inline constexpr Index sglang_low_latency_tokens = 1024;

/// A pool's stage, whose ranks each have a prefill, or decodes, of so many tokens.
Scenario stage_with(const Pool& pool, bool prefills, double tokens);

/// Of iterations with a prefill, or in a decode pool of its own.
std::string prefill_protocol_of(const Pool& pool);

/// A sentence for each that the pool breaks, with at most so many tokens on a rank in a decode.
std::vector<std::string> broken_engine_limits(const Pool& pool, const SchedulerRules& rules,
                                              double decode_tokens);

}  // namespace tokenyard::sim
