#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backends/group.h"

namespace tokenyard {

/// How many processes mpirun or srun started, if this is one of them.
std::optional<Index> launched_ranks();

/// Runs `work` on `ranks` processes, and returns the exit status that it gives.
///
/// A process that a launcher started joins the others. Any other starts this program again on this
/// machine, through mpirun and with `arguments`, which must lead back to this call. Throws
/// Unavailable if the ranks cannot be started.
int run_on_ranks(Index ranks, const std::vector<std::string>& arguments,
                 const std::function<int(Group&)>& work);

}  // namespace tokenyard
