// The only part that touches MPI. In a build without it, world_absent.cpp stands in.
#pragma once

#include <functional>

#include "backends/group.h"

namespace tokenyard {

/// Throws Unavailable in a build without MPI.
void require_mpi();

/// A rank that throws has failed its check.
constexpr int aborted_status = 1;

/// Runs `work` as one of the processes that a launcher started. If it
/// throws, the other ranks would wait for ever, so the cause is printed and all are ended.
void run_in_world(const std::function<void(Group&)>& work);

}  // namespace tokenyard
