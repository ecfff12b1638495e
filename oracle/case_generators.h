// The cases of the suite.
#pragma once

#include <optional>

#include "oracle/case_context.h"

namespace tokenyard::oracle {

/// A user's.
struct OwnShape {
  Index tokens = 16;  ///< On each rank.
  Index hidden = 32;
  Index experts = 32;
  Index top_k = 4;
  Index intermediate = 8;
};

struct SuiteSetting {
  Index ranks = 1;
  Index ranks_per_node = 1;
  std::uint64_t seed = 1;
  bool is_long = false;  ///< Adds thousands of rounds, and buffers past 2^31 elements.
  bool has_extremes = true;
  std::vector<OwnShape> shapes = {};
  Params stated = {};  ///< By the backend.
  std::function<bool(const std::string& name)> wants = [](const std::string& /*name*/) {
    return true;
  };
};

/// Each has the least hidden size, from its recipe's on, that the variant's library takes.
std::vector<TestCase> cases_of(const Variant& variant, const SuiteSetting& setting);

/// The first of its library's limits that the case breaks, if any.
std::optional<std::string> violated_constraint(const TestCase& test_case);

}  // namespace tokenyard::oracle
