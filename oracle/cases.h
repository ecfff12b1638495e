// The calls that `verify` makes. Every rank builds the same cases from the seed.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/capture.h"

namespace tokenyard {

struct Step {
  std::string operation;
  Index handle = 0;
  /// A rank's inputs, and its outputs filled with poison. `earlier` holds that rank's side of the
  /// steps before, all of which were right: so combine gets what the backend itself dispatched.
  std::function<RankCall(Index rank, std::span<const RankCall> earlier)> prepare;
};

/// What happens between one `open` and one `close` of a backend.
struct Case {
  std::string name;
  Params params;
  std::vector<Step> steps;
};

struct CaseSetting {
  Index ranks = 1;
  Index ranks_per_node = 1;
  std::uint64_t seed = 1;
};

struct Suite {
  std::string_view name;  ///< Of the contract.
  std::vector<Case> (*cases)(const CaseSetting& setting);
};

std::span<const Suite> suites();

std::vector<Case> nccl_ep_cases(const CaseSetting& setting);

}  // namespace tokenyard
