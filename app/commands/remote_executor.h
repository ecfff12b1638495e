// Rank 0 makes the cases and checks the results. Every rank, itself too, only runs its backend on
// the tensors that it is handed.
#pragma once

#include "backends/backend.h"
#include "backends/rank_status.h"
#include "oracle/runner.h"

namespace tokenyard::app {

/// On rank 0. When it is destroyed in good order, the other ranks' `serve` returns.
std::unique_ptr<oracle::Executor> make_executor(backends::Backend& backend, backends::Group& group,
                                                const backends::RankStatusTable& rank_table);

/// On the other ranks.
void serve(backends::Backend& backend, backends::Group& group,
           const backends::RankStatusTable& rank_table);

}  // namespace tokenyard::app
