#include "core/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace tokenyard {

void for_each_index(Index count, const std::function<void(Index)>& task) {
  if (count == 1) {
    task(0);
  } else {
    tbb::parallel_for(Index{0}, count, task);
  }
}

Index thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace tokenyard
