// MPI and the built-in backends are shared modules, each built and loaded only when it is needed.
#pragma once

#include <functional>

#include "backends/backend.h"
#include "backends/rank_status.h"

namespace tokenyard::backends {

// Each function throws Unavailable if this build lacks its module.

void require_mpi();

/// Runs `work` as one of the processes that a launcher started. `state` shows when a backend waits
/// for other ranks. If `work` throws, MPI is left as it is, and the process must end.
void run_in_world(std::atomic<RankStatusTable::State>& state,
                  const std::function<void(Group&)>& work);

// What a module exports. The caller owns what is made.
extern "C" {
[[gnu::visibility("default")]] decltype(run_in_world) tokenyard_run_in_world;
[[gnu::visibility("default")]] Backend* tokenyard_make_backend(Group& group);
[[gnu::visibility("default")]] DeviceMemory* tokenyard_make_memory(Group& group);
}

}  // namespace tokenyard::backends
