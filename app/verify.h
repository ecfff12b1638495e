#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/backend.h"

namespace tokenyard {

struct VerifyRequest {
  std::string contract = "nccl-ep";
  std::optional<Index> ranks;           ///< Unset: those of the user's launcher, or else 4.
  std::optional<Index> ranks_per_node;  ///< Unset: every divisor of the ranks in turn.
  std::uint64_t seed = 1;
};

/// Rank 0 holds every rank's tensors.
constexpr Index max_verify_ranks = 128;

/// Throws InputError for an unknown name.
std::unique_ptr<Backend> make_backend(const std::string& name);

/// Runs the contract's cases on the backend, one process for each rank, and prints the report
/// once. Returns 0 if every output was right, and else 1. `arguments` are this program's own,
/// with which it is started again for each rank unless a launcher has done so.
int verify(Backend& backend, const VerifyRequest& request,
           const std::vector<std::string>& arguments);

}  // namespace tokenyard
