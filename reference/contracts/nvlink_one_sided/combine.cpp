#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/memory.h"
#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/nvlink_one_sided/nvlink_one_sided.h"
#include "reference/contracts/rows.h"

namespace tokenyard::reference::nvlink_one_sided {
namespace {

using Narrow = float (*)(float value);

float flushed(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

float through_fp8(float value) {
  return decode(DType::e4m3fn, encode(DType::e4m3fn, value, Overflow::saturate));
}

/// From the senders' tables, as dispatch left them.
Plan plan_of_tables(Call& call, const Step& step) {
  const Routing targets = read_routing(call, "topk_target_ranks", DType::i32, step.max_tokens);
  const Views indices =
      step.is_sentinel ? Views() : call.inputs("topk_target_indices", {DType::i32}, {"t", "K"});
  const Index room = call.ranks() * step.max_tokens;
  require_memory(real(call.ranks() * room) * sizeof(std::optional<Slot>), "the plan");
  Plan plan{targets.top_k, std::vector<RankPlan>(call.ranks())};
  for (RankPlan& own : plan.ranks) own.sources.resize(room);
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    const std::vector<Index>& peers = targets.ranks[rank].ids;
    plan.ranks[rank].places.resize(peers.size());
    for (Index cell = 0; cell < std::ssize(peers); ++cell) {
      if (peers[cell] == -1) continue;
      const Slot slot{rank, cell / plan.top_k, cell % plan.top_k};
      const Index index = step.is_sentinel ? slot.token : indices[rank].as<std::int32_t>()[cell];
      require(
          peers[cell] >= 0 && peers[cell] < call.ranks() && index >= 0 && index < step.max_tokens,
          "rank {}, token {}, slot {}: there is no row {} on rank {}", rank, slot.token, slot.k,
          index, peers[cell]);
      const Place place{peers[cell], rank * step.max_tokens + index};
      std::optional<Slot>& source = plan.ranks[place.rank].sources[place.row];
      require(!source, "rank {}: two slots have row {} on rank {}", rank, index, place.rank);
      source = slot;
      plan.ranks[rank].places[cell] = place;
    }
  }
  return plan;
}

/// Neighbours in pairs, then those sums in pairs, and so on; or else from left to right.
Sum::Term added(std::span<Sum::Term> terms, bool in_pairs, Narrow narrow) {
  if (terms.size() == 1) return std::move(terms[0]);
  const std::size_t left = in_pairs ? std::bit_floor(terms.size() - 1) : terms.size() - 1;
  Sum sum{.start = Sum::Start::first_term, .narrow = narrow};
  sum.terms.push_back(added(terms.first(left), in_pairs, narrow));
  sum.terms.push_back(added(terms.subspan(left), in_pairs, narrow));
  return {std::move(sum)};
}

/// The terms that `moe_ep`'s kernels make of a token's rows, with +0 for those that it lacks.
std::size_t packed_terms(std::size_t rows) {
  return rows <= 2 ? 2 : std::max<std::size_t>(8, std::bit_ceil(rows));
}

}  // namespace

void combine(Call& call) {
  const Step step = read_step(call);
  const bool is_fp8 = call.flag("low_precision_combine", false);
  require(!step.is_sentinel || !is_fp8, "the sentinel protocol has no low-precision combine");
  DTypes dtypes = step.is_trtllm_comm ? wide_floats : DTypes{DType::bf16, DType::f16};
  if (step.is_sentinel || (step.is_trtllm_comm && is_fp8)) dtypes = {DType::bf16};
  const Views rows = call.inputs("expert_output", dtypes, {call.ranks() * step.max_tokens, "H"});
  const Plan plan = plan_of_tables(call, step);
  warn_of_limits(call, kernel_limits(step, call.ranks(), plan.top_k));

  // Fast math makes an add flush its operands and its result. No F16 or FP8 is subnormal in FP32.
  const bool flushes = call.flag("flush_subnormals", true) && !is_fp8 &&
                       rows[0].dtype != DType::f16 && (!step.is_trtllm_comm || plan.top_k > 1);
  const Narrow of_sum = flushes ? flushed : nullptr;
  const Narrow of_row = is_fp8 ? through_fp8 : of_sum;
  constexpr std::array<Index, 3> left_to_right = {12, 14, 18};
  const bool in_pairs = !step.is_trtllm_comm || std::ranges::count(left_to_right, plan.top_k) == 0;
  const SumRule rule = [&](Index /*rank*/, Index /*token*/, const std::vector<Contribution>& own) {
    std::vector<Sum::Term> terms(
        step.is_trtllm_comm ? static_cast<std::size_t>(plan.top_k) : packed_terms(own.size()),
        {Sum{}});
    for (Index i = 0; i < std::ssize(own); ++i) {
      terms[step.is_trtllm_comm ? own[i].slot.k : i] = {
          Sum{.start = Sum::Start::first_term, .terms = {{own[i].row}}, .narrow = of_row}};
    }
    Sum sum{.rounds_to = rows[0].dtype, .start = Sum::Start::first_term};
    sum.terms.push_back(added(terms, in_pairs, of_sum));
    return sum;
  };
  sum_rows(call, plan, rule, "output", rows);
}

}  // namespace tokenyard::reference::nvlink_one_sided
