#include "sim/config/scenario.h"

#include "sim/config/groups.h"

namespace tokenyard::sim {

Index Scenario::tp_group_tokens() const {
  if (workload.batch_shares.empty()) return workload.tokens_per_rank * parallel.tensor;
  return std::ranges::max(sums_of_runs(batches(workload.tokens_per_rank), parallel.tensor));
}

Index Scenario::chunks() const {
  if (!step || step->kind != Step::Kind::prefill || !step->batch.empty()) return 1;
  return divide_up(step->context, std::max<Index>(tp_group_tokens(), 1));
}

double Scenario::chunk_fill() const {
  const Index count = chunks();
  return step && count > 1
             ? real(step->context) / real(count * std::max<Index>(tp_group_tokens(), 1))
             : 1;
}

Index Scenario::micro_batch_tokens() const {
  const double share =
      chunk_fill() * training().capacity_factor.value_or(1) / real(step ? step->micro_batches : 1);
  return std::llround(std::ceil(real(workload.tokens_per_rank) * share - 1e-9));
}

}  // namespace tokenyard::sim
