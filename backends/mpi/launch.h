#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backends/group.h"

namespace tokenyard {

/// How many processes mpirun or srun started, if this is one of them.
std::optional<Index> launched_ranks();

/// What rank 0 has to show for a run.
struct RunResult {
  int status = 0;
  std::string text = {};
};

/// Runs `work` on `ranks` processes. Rank 0's result comes back in one process, which should print
/// it; the others get an empty one.
///
/// A process that a launcher started joins the others. Any other starts this program again on this
/// machine, through mpirun and with `arguments`, which must lead back to this call. Throws
/// Unavailable if the ranks cannot be started.
RunResult run_on_ranks(Index ranks, const std::vector<std::string>& arguments,
                       const std::function<RunResult(Group&)>& work);

}  // namespace tokenyard
