#pragma once

#include <functional>

#include "core/index.h"

namespace tokenyard {

/// Runs `task` for 0 to count - 1, in any order and on any thread. Tasks must write to separate
/// places, which is what keeps results the same on any number of threads.
void for_each_index(Index count, const std::function<void(Index)>& task);

/// How many of them may run at once.
Index thread_count();

}  // namespace tokenyard
