#include "reference/contracts/nvlink_one_sided/nvlink_one_sided.h"

#include <algorithm>

#include "core/require.h"
#include "reference/contracts/registry.h"

namespace tokenyard::reference::nvlink_one_sided {
namespace {

constexpr Index cache_line = 128;
constexpr Index region_alignment = 256;
constexpr Index max_payloads = 4;
constexpr Index max_sentinel_ranks = 64;

Index aligned(Index bytes) { return round_up(bytes, region_alignment); }

/// Of a token: an FP32 scale for 128 values of FP8, or one byte for 16 of FP4.
Index scale_bytes(const ExchangeShape& shape) {
  const Index bits = bits_of(shape.dispatch_dtype);
  if (bits > 8) return 0;
  return bits == 8 ? 4 * divide_up(shape.hidden, 128) : divide_up(shape.hidden, 16);
}

/// With its scales, ids and weights.
Index token_bytes(const ExchangeShape& shape) {
  return shape.dispatch_row_bytes() + scale_bytes(shape) + 8 * shape.top_k;
}

/// Counters and flags, the two tables of targets, and the rows of dispatch and of combine.
Index fence_bytes(const ExchangeShape& shape) {
  const Index rows = shape.ranks * shape.tokens_per_rank;
  const Index flags = 4 * shape.ranks;
  const Index table = round_up(4 * shape.tokens_per_rank * shape.top_k, cache_line);
  return aligned(round_up(8 + 3 * flags, cache_line) + round_up(flags, cache_line) + 2 * table) +
         aligned(rows * token_bytes(shape) + max_payloads * region_alignment) + aligned(flags) +
         aligned(rows * 2 * shape.hidden);
}

/// A round's state, the landing rows of both ways, and the received rows.
Index sentinel_bytes(const ExchangeShape& shape) {
  const Index bits = bits_of(shape.dispatch_dtype);
  const Index quantised_unit = bits == 8 ? 512 : 256;
  if (shape.ranks > max_sentinel_ranks || shape.combine_dtype != DType::bf16 ||
      shape.hidden % (bits > 8 ? 8 : quantised_unit) != 0)
    return 0;
  const Index tokens = std::min<Index>(shape.tokens_per_rank, 256);
  const Index rows = shape.ranks * tokens;
  return aligned(cache_line + 8 * tokens) + aligned(rows * shape.dispatch_row_bytes()) +
         aligned(rows * scale_bytes(shape)) + 3 * aligned(rows * 4 * round_up(shape.top_k, 4)) +
         aligned(rows * 2 * shape.hidden) + rows * token_bytes(shape) + max_payloads * cache_line;
}

}  // namespace

Contract contract() {
  return {{{"nvlink-one-sided.dispatch", dispatch}, {"nvlink-one-sided.combine", combine}},
          {{"nvlink-one-sided.alltoall", requirements}}};
}

Step read_step(Call& call) {
  const Step step{call.integer("max_tokens", 1, max_width),
                  call.choice("kernels", {"moe_ep", "trtllm_moe_alltoall"}, "moe_ep") != "moe_ep",
                  call.choice("sync_protocol", {"fence", "sentinel"}, "fence") == "sentinel"};
  require(!step.is_sentinel || !step.is_trtllm_comm,
          "only the kernels of moe_ep have the sentinel protocol");
  return step;
}

Requirements kernel_limits(const Step& step, Index ranks, Index top_k) {
  std::vector<Index> built = {1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 18, 22};
  if (step.is_trtllm_comm) std::erase(built, 3);
  const bool has_few_ranks = step.is_sentinel || step.is_trtllm_comm;
  return {"The one-sided NVLink exchange",
          {one_of("top-k", top_k, built),
           at_most("the rank count", ranks, has_few_ranks ? max_sentinel_ranks : 256)}};
}

Requirements requirements(const ExchangeShape& shape) {
  Requirements all = kernel_limits({shape.tokens_per_rank, false, false}, shape.ranks, shape.top_k);
  all.constraints.insert(all.constraints.begin(),
                         {one_of("the count of NVLink domains", shape.domains(), {1}),
                          multiple("the expert count", shape.experts, shape.ranks)});
  all.add({one_of("the type of combine", shape.combine_dtype,
                  {DType::bf16, DType::f16, DType::e4m3fn})});
  all.buffers = {{"workspace", fence_bytes(shape)}, {"sentinel", sentinel_bytes(shape)}};
  return all;
}

}  // namespace tokenyard::reference::nvlink_one_sided
