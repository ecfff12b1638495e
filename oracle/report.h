#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/index.h"

namespace tokenyard {

struct CaseResult {
  std::string name;
  Index ranks_per_node = 1;
  Index calls = 0;
  Index compared = 0;
  /// The operation that first went wrong, and where. The case stops there.
  std::optional<std::string> failure = {};
};

/// One backend's run through one contract's cases.
struct VerifyReport {
  std::string backend;
  std::string contract;
  Index ranks = 1;
  std::uint64_t seed = 1;
  /// Each way of cutting the ranks into nodes has the same cases, in the same order.
  std::vector<CaseResult> cases;

  Index failed() const {
    return std::ranges::count_if(cases,
                                 [](const CaseResult& one) { return one.failure.has_value(); });
  }
};

}  // namespace tokenyard
