#pragma once

#include <sys/types.h>

#include <functional>

#include "backends/rank_status.h"

namespace tokenyard::backends {

/// Runs `rank_main`, which must not return, in a child. Ends that, with all that it started, once
/// it has been in the backend for `time_limit` seconds, or when this process is told to end.
/// Returns whether it finished.
///
/// The time starts again while a compiler runs under this process's parent: a library may compile
/// at first use, with its other ranks waiting. Just before the limit the child gets SIGURG, which
/// it ignores unless it wants to show where it is.
bool run_watched(const RankStatusTable& rank_table, Index rank, double time_limit,
                 const std::function<void()>& rank_main);

/// Throws Unavailable.
pid_t fork_or_throw();

}  // namespace tokenyard::backends
