#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backends/group.h"
#include "backends/mpi/board.h"

namespace tokenyard {

/// How many processes mpirun or srun started, if this is one of them.
std::optional<Index> launched_ranks();

/// Throws Unavailable unless the world has so many.
void require_all_joined(const Group& world, Index launched);

struct RunResult {
  /// One process of the run should report it. The others should end with `status`.
  bool reports = false;
  int status = 0;
  std::string journal = {};
  std::optional<Stop> stop = {};
};

/// Runs `work` on `ranks` processes. Each has a parent of its own that watches it, and ends it,
/// with all that it started, once it has been in the backend for `time_limit` seconds.
///
/// A process that a launcher started joins the others. Any other starts this program again on this
/// machine, through mpirun and with `arguments`, which must lead back to this call. Throws
/// Unavailable if the ranks cannot be started.
RunResult run_on_ranks(Index ranks, double time_limit, const std::vector<std::string>& arguments,
                       const std::function<void(Group&, const Board&)>& work);

}  // namespace tokenyard
