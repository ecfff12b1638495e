#include "sim/serving/iteration_cost.h"

#include <algorithm>
#include <cmath>

namespace tokenyard::sim {

StepCost& StepCosts::of(const Pool& pool) {
  const auto known = std::ranges::find_if(
      known_, [&](const StepCost& cost) { return cost.is_for(pool.stage, pool.prefill_exchange); });
  return known != known_.end() ? *known
                               : known_.emplace_back(pool.stage, pool.prefill_exchange, drawing_);
}

IterationCost::IterationCost(const Pool& pool, const Speculation& speculation, StepCosts& steps)
    : pool_(pool), draft_tokens_(speculation.draft_tokens), step_(steps.of(pool)) {}

/// The draft model takes in all new tokens, prompts too, which gives the first draft. Each further
/// one is a pass over one token of each request.
Seconds IterationCost::drafting(std::span<const RankBatch> ranks, const SystemCosts& system) {
  const double layers = draft_share(pool_.stage.model);
  const Seconds first = step_.time(ranks, system, layers);
  if (draft_tokens_ == 1) return first;
  drafts_.clear();
  for (const RankBatch& rank : ranks)
    drafts_.push_back({{rank.decode.count, 1, rank.decode.cached_tokens}, {}, rank.decode.count});
  return first + step_.time(drafts_, system, layers) * real(draft_tokens_ - 1);
}

IterationTime IterationCost::under(const Topology& topology, double slowdown) {
  const Engine engine = pool_.stage.engine();
  const auto value = [&](std::string_view name) {
    return Seconds{system_constant(topology, engine, name)};
  };
  const double layers = stage_share_ / draft_share(pool_.stage.model);
  const Host host{value("per_iteration"), value("per_prefill_layer") * layers,
                  value("per_sequence"), value("per_draft") * real(draft_tokens_)};
  return [=, this, system = SystemCosts(topology, engine)](std::span<const RankBatch> ranks) {
    return time(ranks, system, host) * slowdown;
  };
}

Seconds IterationCost::time(std::span<const RankBatch> ranks, const SystemCosts& system,
                            const Host& host) {
  Seconds between;
  double tokens = 0;
  bool prefills = false;
  for (const RankBatch& rank : ranks) {
    between = std::max(between, host.per_sequence * (rank.decode.count + rank.prefill.count));
    tokens = std::max(tokens, rank.tokens());
    prefills |= rank.prefill.count > 0;
  }
  const Seconds gpu = step_.time(ranks, system, stage_share_) +
                      (draft_tokens_ > 0 ? drafting(ranks, system) : Seconds{});
  const Seconds ahead = host.per_iteration + (prefills ? host.per_prefill : Seconds{});
  const Bytes row =
      bf16_format.row(pool_.stage.model.hidden_size) / real(pool_.stage.parallel.tensor);
  // The longer of the two hides the other, but near a tie each has to wait at times.
  return Seconds{std::hypot(gpu.value, ahead.value)} + between + host.for_drafts +
         to_next_stage_.latency + to_next_stage_.occupancy(row * tokens);
}

std::array<double, op_kinds.size()> IterationCost::shares_of(const PoolRun::Phase& phase,
                                                             const Topology& topology,
                                                             double slowdown) {
  const IterationTime time_of = under(topology, slowdown);
  const SystemCosts system(topology, pool_.stage.engine());
  OpCost work;
  Seconds whole;
  for (const std::vector<RankBatch>& batch : phase.samples) {
    work.add(step_.work(batch), stage_share_ * slowdown);
    whole += time_of(batch);
  }
  std::array<double, op_kinds.size()> shares = {};
  for (std::size_t kind = 0; kind < shares.size() && whole > Seconds{}; ++kind)
    shares.at(kind) = system.time_of(work, kind) / whole;
  return shares;
}

}  // namespace tokenyard::sim
