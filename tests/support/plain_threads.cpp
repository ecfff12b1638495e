// Stands in for core/parallel.cpp under ThreadSanitizer, which cannot see how oneTBB's own library
// orders its threads. These are also more than a small machine would start.
#include <atomic>
#include <future>
#include <vector>

#include "core/parallel.h"

namespace tokenyard {

void for_each_index(Index count, const std::function<void(Index)>& task) {
  static thread_local int depth = 0;
  std::atomic<Index> next = 0;
  const auto work = [&] {
    for (Index i = 0; (i = next.fetch_add(1, std::memory_order_relaxed)) < count;) task(i);
  };
  if (count == 1 || depth == 2) return work();
  std::vector<std::future<void>> threads(std::min<Index>(count, thread_count()));
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&, own = depth + 1] {
      depth = own;
      work();
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

Index thread_count() { return 3; }

}  // namespace tokenyard
