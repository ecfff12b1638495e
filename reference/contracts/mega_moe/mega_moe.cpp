#include "reference/contracts/mega_moe/mega_moe.h"

#include <algorithm>

#include "core/number.h"
#include "reference/contracts/registry.h"
#include "reference/contracts/rows.h"

namespace tokenyard::reference::mega_moe {
namespace {

constexpr Index token_alignment = 384;  // A multiple of every block height.
constexpr Index tallest_block = 192;

}  // namespace

Contract contract() {
  constexpr auto no_rank = Operation::Scope::no_rank;
  return {{{"mega-moe.quantize_fp8", quantize_fp8, no_rank},
           {"mega-moe.quantize_fp4", quantize_fp4, no_rank},
           {"mega-moe.dequantize_fp4", dequantize_fp4, no_rank},
           {"mega-moe.requantize", requantize, no_rank},
           {"mega-moe.transform_weights", transform_weights, no_rank},
           {"mega-moe.buffer_layout", buffer_layout, Operation::Scope::group},
           {"mega-moe.forward", forward}},
          {{"mega-moe.fused", requirements}}};
}

BufferLayout layout_of(const ExchangeShape& shape) {
  const Index local = shape.local_experts();
  const Index tokens = round_up(shape.tokens_per_rank, token_alignment);
  const Index pool =
      round_up(shape.ranks * tokens * std::min(shape.top_k, local) + (tallest_block - 1) * local,
               token_alignment);
  const Index scale_rows = 16 * pool;  // Blocks of 8 rows, each padded to 128.
  const Index counters = 32 + 16 * shape.experts + 8 * local + 12 * (pool / 8);
  const Index sources = 4 * local * shape.ranks * shape.ranks * tokens + 12 * pool;
  return {tokens,
          pool,
          scale_rows,
          {{"workspace", round_up(counters + sources, 16)},
           {"x", tokens * shape.hidden},
           {"x_sf", tokens * (shape.hidden / scale_block)},
           {"topk_idx", 8 * tokens * shape.top_k},
           {"topk_weights", 4 * tokens * shape.top_k},
           {"l1_acts", pool * shape.hidden},
           {"l1_acts_sf", scale_rows * (shape.hidden / scale_block)},
           {"pool weights", 4 * pool},
           {"l2_acts", pool * shape.intermediate},
           {"l2_acts_sf", scale_rows * (shape.intermediate / scale_block)},
           {"combine slots", 2 * shape.top_k * tokens * shape.hidden}}};
}

ExchangeShape read_shape(Call& call) {
  return {.ranks = call.group_size(),
          .experts = read_local_experts(call) * call.group_size(),
          .top_k = call.integer("num_topk", 1, max_capture_top_k),
          .hidden = call.integer("hidden", 1, max_width),
          .intermediate = call.integer("intermediate_hidden", 1, max_width),
          .tokens_per_rank = call.integer("num_max_tokens_per_rank", 1, max_width),
          .dispatch_dtype = DType::e4m3fn};
}

Requirements requirements(const ExchangeShape& shape) {
  return {"Mega MoE",
          {multiple("the expert count", shape.experts, shape.ranks),
           // Each row of scales must be a multiple of 16 bytes.
           multiple("the hidden size", shape.hidden, 512),
           multiple("the intermediate size", shape.intermediate, 512),
           at_most("the intermediate size", shape.intermediate, 4096),
           at_most("top-k", shape.top_k, 32), at_most("the rank count", shape.ranks, 72),
           one_of("the count of NVLink domains", shape.domains(), {1}),
           multiple("the SM count", shape.sms.value_or(shape.gpu_sms), 2),
           one_of("the type of dispatch", shape.dispatch_dtype, {DType::e4m3fn}),
           one_of("the type of combine", shape.combine_dtype, {DType::bf16})},
          layout_of(shape).regions};
}

void buffer_layout(Call& call) {
  const ExchangeShape shape = read_shape(call);
  Requirements{"Mega MoE",
               {multiple("the hidden size", shape.hidden, 512),
                multiple("the intermediate size", shape.intermediate, 512)}}
      .enforce();
  warn_of_limits(call, requirements(shape));
  const BufferLayout layout = layout_of(shape);
  std::vector<Index> offsets;
  Index bytes = 0;
  for (const Buffer& region : layout.regions) {
    const bool has_view = region.name != "workspace" && region.name != "pool weights" &&
                          region.name != "combine slots";
    if (has_view) offsets.push_back(bytes);
    bytes += region.bytes;
  }
  const Named<std::vector<Index>> outputs = {
      {"num_bytes", {bytes}},
      {"offsets", offsets},
      {"rows", {layout.tokens, layout.pool_rows, layout.scale_rows}}};
  for (const auto& [name, values] : outputs) {
    call.output(0, name, {integer_tensor(DType::i64, {std::ssize(values)}, values)});
  }
}

}  // namespace tokenyard::reference::mega_moe
