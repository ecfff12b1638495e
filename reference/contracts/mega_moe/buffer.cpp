// The symmetric buffer, as of `get_symm_buffer_size_for_mega_moe` and layout/mega_moe*.cuh.
#include <algorithm>

#include "core/number.h"
#include "reference/contracts/mega_moe/mega_moe.h"
#include "reference/contracts/rows.h"

namespace tokenyard::reference::mega_moe {
namespace {

/// The heights that a block of one expert's rows may have, in ascending order.
std::vector<Index> block_heights(Build build) {
  if (build == Build::sglang) return {8, 16, 32, 64, 96, 128, 192, 240};
  if (build == Build::vllm) return {16, 32, 64, 128, 192, 240};
  return {8, 16, 32, 64, 96, 128, 192};
}

/// The most blocks, of so many, that are between their pull and their second matmul at one time.
/// A pair of SMs takes a task of 256 columns, and a wave is one task for each pair.
Index live_blocks(Index blocks, const ExchangeShape& shape) {
  const Index pairs = std::max<Index>(shape.sms.value_or(shape.gpu_sms) / 2, 1);
  const Index first_tasks = divide_up(2 * shape.intermediate, 256);
  const Index second_tasks = divide_up(shape.hidden, 256);
  // The first matmul runs ahead by enough waves that no task of the second waits for a later one.
  const Index backlog = (blocks - 1) * std::max<Index>(first_tasks - second_tasks, 0);
  const Index waves = std::max(divide_up(divide_up(pairs, second_tasks) * first_tasks, pairs),
                               divide_up(first_tasks + backlog, pairs) + 1);
  // Then the two take turns, and the first gains on the second if its blocks have fewer tasks.
  const Index gain =
      divide_up(blocks * std::max<Index>(second_tasks - first_tasks, 0), second_tasks);
  const Index margin = divide_up(pairs, std::min(first_tasks, second_tasks));
  return std::min(blocks, divide_up(waves * pairs, first_tasks) + gain + margin);
}

Index workspace_bytes(const Config& config, Index tokens, Index pool) {
  const ExchangeShape& shape = config.shape;
  const Index local = shape.local_experts();
  const Index sources = 12 * pool;  // The rank, token and slot of each row.
  // MegaMoESignals has room for 2048 experts, 512 local ones, 2^20 blocks and 2^15 shared ones.
  constexpr Index counters = 8 * (2 * 2048 + 512) + 20 * (1 << 20) + 4 * (1 << 15);
  if (config.build == Build::sglang)
    return 1408 + counters + 4 * tokens * (shape.experts + shape.top_k) + sources;
  if (config.build == Build::vllm) return 768 + counters + 4 * vllm_source_slots + sources;
  return 32 + 16 * shape.experts + 8 * local + 12 * (pool / 8) +
         4 * local * shape.ranks * shape.ranks * tokens + sources;
}

}  // namespace

BufferLayout layout_of(const Config& config) {
  const auto& [shape, build, shared_experts] = config;
  const std::vector<Index> heights = block_heights(build);
  const Index alignment = build == Build::deepseek ? 384 : 1920;  // A multiple of every height.
  const Index local = shape.local_experts();
  const Index tokens = round_up(shape.tokens_per_rank, alignment);
  const Index routed = shape.ranks * tokens * std::min(shape.top_k, local);
  const Index pool = round_up(routed + (heights.back() - 1) * local, alignment);

  Index rows = 0;
  for (const Index height : heights)
    rows = std::max(rows, height * live_blocks(divide_up(routed, height) + local, shape));
  rows = round_up(rows, alignment);
  if (build == Build::deepseek || (build == Build::sglang && tokens >= 6144)) rows = pool;
  // Narrow tokens are pulled in batches, and a batch must not wait for its own rows.
  if (build == Build::vllm && shape.hidden <= 2304) rows = std::max(rows, pool);

  const Index padding = 128 / heights.front();  // Each block's scales take at least 128 rows.
  const Index hidden = shape.hidden;
  const Index inner = shape.intermediate;
  BufferLayout layout{tokens, rows, padding * rows, {}};
  std::vector<Buffer>& regions = layout.regions;
  regions = {{"workspace", round_up(workspace_bytes(config, tokens, pool), 16)},
             {"x", tokens * hidden},
             {"x_sf", tokens * (hidden / scale_block)},
             {"topk_idx", 8 * tokens * shape.top_k},
             {"topk_weights", 4 * tokens * shape.top_k}};
  if (shared_experts > 0) {
    regions.insert(regions.end(), {{"shared_l1_acts_sf", padding * tokens * (hidden / scale_block)},
                                   {"shared_l2_acts", tokens * shared_experts * inner},
                                   {"shared_l2_acts_sf",
                                    padding * tokens * (shared_experts * inner / scale_block)}});
  }
  regions.insert(regions.end(), {{"l1_acts", rows * hidden},
                                 {"l1_acts_sf", layout.scale_rows * (hidden / scale_block)},
                                 {"pool weights", 4 * rows},
                                 {"l2_acts", rows * inner},
                                 {"l2_acts_sf", layout.scale_rows * (inner / scale_block)},
                                 {"combine slots", 2 * config.slots() * tokens * hidden}});
  if (build == Build::sglang) regions.push_back({"token scales", 4 * (tokens + rows)});
  return layout;
}

void buffer_layout(Call& call) {
  Config config = read_config(call);
  if (config.build != Build::deepseek) config.shape.gpu_sms = call.integer("num_sms", 2, 1 << 12);
  Requirements{"Mega MoE", width_limits(config)}.enforce();
  warn_of_limits(call, requirements_of(config));
  const BufferLayout layout = layout_of(config);
  std::vector<Index> offsets;
  Index bytes = 0;
  for (const Buffer& region : layout.regions) {
    const bool has_view = region.name != "workspace" && region.name != "pool weights" &&
                          region.name != "combine slots" && region.name != "token scales";
    if (has_view) offsets.push_back(bytes);
    bytes += region.bytes;
  }
  const Named<std::vector<Index>> outputs = {
      {"num_bytes", {bytes}},
      {"offsets", offsets},
      {"rows", {layout.tokens, layout.rows, layout.scale_rows}}};
  for (const auto& [name, values] : outputs) {
    call.output(0, name, {integer_tensor(DType::i64, {std::ssize(values)}, values)});
  }
}

}  // namespace tokenyard::reference::mega_moe
