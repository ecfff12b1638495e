#include "sim/step/streams.h"

#include <algorithm>

namespace tokenyard::sim {

Seconds run_streams(const OpGraph& graph, std::span<const Span> spans, const StreamRules& rules) {
  const std::size_t count = graph.tasks.size();
  double gpu = 0;
  double host = 0;
  std::array<double, 3> free = {};
  // For each micro-batch, 0 and then the end of each task.
  std::vector<double> ends((count + 1) * rules.micro_batches);
  std::array<std::size_t, 2> next = {0, rules.micro_batches > 1 ? 0 : count};

  const auto take_turn = [&](std::size_t micro_batch) {
    for (std::size_t& at = next.at(micro_batch); at < count;) {
      double* const end_of = &ends[(count + 1) * micro_batch + 1];
      const Task& task = graph.tasks[at];
      const Span& span = spans[at];
      const Stream stream = graph.chains[task.chain].stream;
      const double gaps = span.launches * rules.gap.value;
      host = std::max(host, end_of[task.host_waits_for]) + span.launches * rules.launch.value;
      const double ready = std::max(
          {end_of[task.after[0]], end_of[task.after[1]], rules.has_lone_operators ? host : 0});
      if (stream == Stream::compute) {
        gpu = std::max(std::max(ready, gpu) + span.time.value * rules.slowdown + gaps, host);
        end_of[at] = gpu;
      } else {
        double& own = free[static_cast<std::size_t>(stream)];
        const double start = std::max(ready, own);
        gpu = std::max(gpu, start) + span.busy.value;
        end_of[at] = own = std::max(start + span.time.value + gaps, host);
      }
      ++at;
      if (task.yields) return;
    }
  };
  for (Index turn = 0; turn < graph.lead; ++turn) take_turn(0);
  while (std::ranges::min(next) < count) {
    take_turn(0);
    take_turn(1);
  }
  return {std::max(gpu, std::ranges::max(free))};
}

}  // namespace tokenyard::sim
