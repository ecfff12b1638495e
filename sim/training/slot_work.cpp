#include "sim/training/slot_work.h"

#include <ranges>

namespace tokenyard::sim {

struct SlotWork::Pass {
  std::vector<const TimedOp*> ops;
  std::size_t next = 0;
  Index last = -1;    ///< The task whose result the next one takes.
  Index counts = -1;  ///< The task that the host must wait for first.
  /// The tasks that run beside the pass, and how many more operators each covers.
  std::vector<std::pair<Index, Index>> beside = {};

  bool is_done() const { return next == ops.size(); }
  /// The last of those that cover no more, or -1. They are forgotten.
  Index take_covered() {
    Index covered = -1;
    for (const auto& [task, left] : beside) {
      if (left == 0) covered = task;
    }
    std::erase_if(beside, [](const auto& own) { return own.second == 0; });
    return covered;
  }
};

SlotWork::SlotWork(const std::vector<const UnitPasses*>& forward,
                   const std::vector<const UnitPasses*>& backward, Gradients gradients, double sms)
    : graph_{{{{}, Stream::compute}, {{}, Stream::side}, {{}, Stream::communication}}, {}},
      sms_(sms) {
  Pass going;
  Pass returning;
  for (const UnitPasses* unit : forward) {
    for (const TimedOp& op : unit->forward) going.ops.push_back(&op);
  }
  for (const UnitPasses* unit : std::views::reverse(backward)) {
    for (const TimedOp& op : unit->backward) {
      const bool is_for_weights = op.role == TimedOp::Role::weight_gradient;
      if (gradients == Gradients::both || is_for_weights == (gradients == Gradients::weights))
        returning.ops.push_back(&op);
    }
  }
  const bool is_paired = !going.is_done() && !returning.is_done();
  while (!going.is_done() || !returning.is_done()) {
    take_turn(returning, is_paired);
    take_turn(going, is_paired);
  }
}

/// As in Megatron, a pass goes on until it has launched an exchange. The experts' weight gradients
/// come last in their turn, so that the exchange need not wait for them.
void SlotWork::take_turn(Pass& pass, bool is_paired) {
  using enum TimedOp::Role;
  std::vector<const TimedOp*> put_off;
  const auto launch = [&](const TimedOp& op, Stream stream, Index also_after = -1) {
    graph_.tasks.push_back({.chain = static_cast<std::size_t>(stream),
                            .after = {pass.last, also_after},
                            .host_waits_for = std::exchange(pass.counts, -1)});
    ops_.push_back(&op);
    return std::ssize(ops_) - 1;
  };
  const auto launch_weight_gradients = [&] {
    for (const TimedOp* op : std::exchange(put_off, {})) launch(*op, Stream::compute);
  };
  while (!pass.is_done()) {
    const TimedOp& op = *pass.ops[pass.next++];
    const Index covered = pass.take_covered();
    if (op.role == beside) {
      pass.beside.emplace_back(launch(op, Stream::side, covered), op.covers);
      continue;
    }
    for (auto& own : pass.beside) --own.second;
    if (op.role == weight_gradient) {
      if (is_paired && covered < 0)
        put_off.push_back(&op);
      else
        launch(op, Stream::compute, covered);
      continue;
    }
    const bool yields = is_paired && op.role == exchange;
    if (yields) launch_weight_gradients();
    const Index before = pass.last;
    pass.last = launch(op, yields ? Stream::communication : Stream::compute, covered);
    if (op.syncs) pass.counts = before;
    if (yields) return;
  }
  launch_weight_gradients();
}

Seconds SlotWork::time(const TrainingCosts& costs) const {
  std::vector<Span> spans;
  spans.reserve(ops_.size());
  for (const TimedOp* op : ops_) {
    const Seconds time = op->time_under(costs);
    const double taken = op->cost == TimeKind::expert ? sms_ : 0;
    spans.push_back({time, time * (taken + (1 - taken) * costs.contention), op->calls});
  }
  return run_streams(graph_, spans, {.launch = costs.per_operator, .has_lone_operators = true});
}

}  // namespace tokenyard::sim
