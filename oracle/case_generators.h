// The cases of the suite.
#pragma once

#include <optional>

#include "oracle/case_context.h"

namespace tokenyard::oracle {

struct SuiteSetting {
  Index ranks = 1;
  Index ranks_per_node = 1;
  std::uint64_t seed = 1;
  bool is_long = false;  ///< Adds thousands of rounds, and buffers past 2^31 elements.
};

/// Each has the least hidden size, from its recipe's on, that the variant's library takes.
std::vector<TestCase> cases_of(const Variant& variant, const SuiteSetting& setting);

/// The first of its library's limits that the case breaks, if any.
std::optional<std::string> violated_constraint(const TestCase& test_case);

}  // namespace tokenyard::oracle
