#include "reference/contracts/low_latency.h"

#include <algorithm>

#include "core/require.h"

namespace tokenyard::reference {
namespace {

/// Nothing says which of two rows for one expert belongs to which slot.
bool is_ambiguous(const Plan& plan, const std::vector<Contribution>& rows) {
  for (auto a = rows.begin(); a != rows.end(); ++a) {
    for (auto b = rows.begin(); b != a; ++b) {
      if (a->place.rank == b->place.rank &&
          plan.local_expert(a->slot) == plan.local_expert(b->slot) &&
          !std::ranges::equal(a->row.bytes(), b->row.bytes())) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Quantizer fp8_quantizer(bool round_scale) {
  return {fp8_block, [=](float largest) -> BlockScale {
            largest = std::max(largest, 1e-4F);
            const float scale = largest * (1.0F / 448);
            if (!round_scale) return {scale, 448 / largest};
            const Index field = exponent_above(scale);
            return {with_exponent(field), with_exponent(254 - field)};
          }};
}

void send_fp8_rows(Call& call, const Plan& plan, const Views& tokens, bool round_scale, bool packed,
                   const std::string& codes, const std::string& scales) {
  const Index multiple = packed ? 4 * fp8_block : fp8_block;
  require(tokens[0].row_size() % multiple == 0,
          "this FP8 dispatch needs a hidden size that is a multiple of {}, not {}", multiple,
          tokens[0].row_size());
  std::vector<Tensor> all_codes;
  std::vector<Tensor> all_scales;
  for (const ConstView& rows : tokens) {
    Quantized own = quantize(rows, fp8_quantizer(round_scale));
    all_codes.push_back(std::move(own.codes));
    all_scales.push_back(packed ? pack_scales(own.scales.view()) : std::move(own.scales));
  }
  send_rows(call, plan, codes, views_of(all_codes));
  send_rows(call, plan, scales, views_of(all_scales));
  call.amend(codes, [](Expected& expected, Index) { expected.any_nan = true; });
}

void sum_weighted_rows(Call& call, const Plan& plan, const std::string& name,
                       const Views& received) {
  const Views weights = call.inputs("topk_weights", {DType::f32}, {"t", "K"});
  const SumRule rule = [&](Index rank, Index /*token*/, const std::vector<Contribution>& rows) {
    Sum sum{.rounds_to = received[0].dtype, .step = Sum::Step::fma};
    for (const Contribution& row : rows) {
      sum.terms.push_back({row.row, weights[rank].as<float>()[plan.cell(row.slot)]});
    }
    return sum;
  };
  sum_rows(call, plan, rule, name, received);
  call.amend(name, [&](Expected& sums, Index rank) {
    for (Index token = 0; token < plan.tokens(rank); ++token) {
      if (is_ambiguous(plan, contributions(plan, received, rank, token))) {
        sums.leave_rows_open(token, 1);
      }
    }
  });
}

}  // namespace tokenyard::reference
