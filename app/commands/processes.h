#pragma once

#include <functional>
#include <vector>

#include "app/reports/parts.h"

namespace tokenyard::app {

/// Runs `share` on each process that mpirun or srun started, or else on this one alone. The first
/// gets all that they return, in order, or the first InputError. The others get an empty list.
std::vector<Json> on_all_processes(
    const std::function<Json(Index process, Index processes)>& share);

}  // namespace tokenyard::app
