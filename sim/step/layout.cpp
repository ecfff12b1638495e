#include "sim/step/layout.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/config/groups.h"
#include "sim/ops/exchange/engine_defaults.h"
#include "sim/ops/exchange/protocol.h"
#include "sim/step/degrees.h"

namespace tokenyard::sim {
namespace {

/// A tensor group deals its tokens out to its GPUs. All expert groups get the same draw, which is
/// that of the fullest.
void take_tokens_from_batch(Scenario& scenario, Step& step) {
  const Index tensor = scenario.parallel.tensor;
  std::vector<Index> tokens;
  bool has_prefill = false;
  for (const std::vector<Sequences>& own : batch_of(scenario, step).by_data_rank) {
    const RankBatch rank = reduced(own);
    has_prefill |= rank.prefill.count > 0;
    for (Index i = 0; i < tensor; ++i)
      tokens.push_back((std::llround(rank.tokens()) + tensor - 1 - i) / tensor);
  }
  step.kind = has_prefill ? Step::Kind::prefill : Step::Kind::decode;
  const Index group = scenario.moe_group_size();
  const std::vector<Index> sums = sums_of_runs(tokens, group);
  const Index first = (std::ranges::max_element(sums) - sums.begin()) * group;
  scenario.workload.set_batches(
      std::span(tokens).subspan(first, std::min(group, std::ssize(tokens) - first)));
}

void take_tokens_from_sequences(Scenario& scenario, Step& step) {
  const Parallelism& parallel = scenario.parallel;
  const std::optional<Index> sequences = step.training.micro_batch_size;
  if (!sequences) return;
  scenario.workload.batch_shares.clear();
  scenario.workload.tokens_per_rank =
      divide_up(*sequences * step.context, parallel.tensor * parallel.context);
  if (const std::optional<Index> batch = step.training.global_batch)
    step.accumulation = divide_up(*batch, std::max<Index>(scenario.data_ranks(), 1) * *sequences);
}

}  // namespace

void complete(Scenario& scenario) {
  choose_segment(scenario);
  if (scenario.step) take_tokens_from_sequences(scenario, *scenario.step);
  if (scenario.step && !scenario.step->batch.empty())
    take_tokens_from_batch(scenario, *scenario.step);
  choose_exchange(scenario);
}

Scenario with_batch(Scenario scenario, const Batch& batch) {
  Step step = scenario.step.value_or(Step{});
  step.batch.clear();
  for (Index rank = 0; rank < std::ssize(batch.by_data_rank); ++rank) {
    for (const Sequences& own : batch.by_data_rank[rank]) step.batch.push_back({own, rank});
  }
  scenario.step = std::move(step);
  complete(scenario);
  return scenario;
}

Batch batch_of(const Scenario& scenario, const Step& step) {
  Batch batch;
  if (!step.batch.empty()) {
    batch.by_data_rank.resize(scenario.cluster.ranks() / scenario.parallel.tensor);
    for (const BatchEntry& entry : step.batch) {
      for (Index rank = 0; rank < std::ssize(batch.by_data_rank); ++rank) {
        if (entry.data_rank.value_or(rank) == rank &&
            !scenario.cluster.has_lost(Fault::Part::gpu, rank))
          batch.by_data_rank[rank].push_back(entry.sequences);
      }
    }
    return batch;
  }
  const double context = real(step.context);
  const double fill = scenario.chunk_fill();
  for (const Index most : sums_of_runs(scenario.batches(scenario.workload.tokens_per_rank),
                                       scenario.parallel.tensor)) {
    std::vector<Sequences>& own = batch.by_data_rank.emplace_back();
    if (most == 0) continue;
    const double tokens = std::max(real(most) * fill, 1.0);
    const double piece = context / real(scenario.parallel.context);
    const double length = step.kind == Step::Kind::decode ? 1 : std::min(tokens, piece);
    own.push_back({tokens / length, length,
                   step.kind == Step::Kind::decode ? context - 1 : (context - length) / 2});
  }
  return batch;
}

Index longest_sequence(const Scenario& scenario) {
  return scenario.tp_group_tokens() * scenario.parallel.context /
         (scenario.step ? scenario.step->micro_batches : 1);
}

Graphs graphs_in_training(const Scenario& scenario) {
  const bool wants_all = scenario.step && scenario.step->cuda_graphs.value_or(false);
  const bool needs_no_counts = scenario.training().capacity_factor ||
                               scenario.moe_group_size() == 1 ||
                               protocol_of(scenario.exchange).keeps_counts_on_gpu;
  if (wants_all && needs_no_counts) return Graphs::full;
  return wants_all || scenario.training().has_partial_graphs ? Graphs::partial : Graphs::none;
}

bool has_a_gemm_for_each_expert(const Scenario& scenario) {
  return scenario.is_training() && scenario.exchange.expert_kernel.empty() &&
         protocol_of(scenario.exchange).fused == nullptr;
}

bool fuses_experts(const Scenario& scenario) {
  const Training& training = scenario.training();
  return training.fused_experts.value_or(graphs_in_training(scenario) == Graphs::full &&
                                         !training.capacity_factor);
}

}  // namespace tokenyard::sim
