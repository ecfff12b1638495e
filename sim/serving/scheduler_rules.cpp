#include "sim/serving/scheduler_rules.h"

#include <algorithm>

#include "core/require.h"
#include "sim/step/layout.h"
#include "sim/step/memory.h"

namespace tokenyard::sim {
namespace {

// Engines leave about a tenth for fragments and for peaks that they have not profiled.
constexpr double usable_share = 0.9;

/// From SGLang 1.0's `server_args`, vLLM 0.36's `arg_utils`, and TensorRT-LLM 1.2's `llm_args`.
/// ATOM's are assumed, and were not read from its source.
SchedulerRules engine_rules(const Pool& pool) {
  const Gpu& gpu = pool.stage.cluster.topology.gpu;
  const double gibibytes = gpu.memory.value_or(Bytes{80e9}).value / 0x1p30;
  switch (pool.stage.engine()) {
    case Engine::sglang: {
      const Index chunk = gibibytes >= 160 ? 16384 : gibibytes >= 60 ? 8192 : 4096;
      return {.max_batch_tokens = std::max<Index>(chunk / pool.data_ranks(), 256),
              .max_running = 2048,
              .mixes = false,
              .is_round_robin = true};
    }
    case Engine::vllm:
      if (gibibytes < 70 || gpu.generation == Gpu::Generation::ampere)
        return {.max_batch_tokens = 2048, .max_running = 256, .preempts = true};
      return {.max_batch_tokens = gibibytes >= 160 ? 16384 : 8192,
              .max_running = 1024,
              .preempts = true};
    case Engine::atom:
      return {.max_batch_tokens = 16384, .max_running = 512, .mixes = false, .preempts = true};
    case Engine::trtllm:
    case Engine::none:
      break;
  }
  return {.max_batch_tokens = 8192, .max_running = 2048, .block_tokens = 32};
}

double share_with_draft(const Pool& pool, const Speculation& speculation) {
  return stage_share(pool) + (speculation.draft_tokens > 0 ? draft_share(pool.stage.model) : 0);
}

}  // namespace

double draft_share(const Model& model) { return 1 / real(model.moe_layers + model.dense_layers); }

double stage_share(const Pool& pool) {
  const Index layers = pool.stage.model.moe_layers + pool.stage.model.dense_layers;
  return real(divide_up(layers, pool.pipeline)) / real(layers);
}

Bytes kv_cache_room(const Pool& pool, const Speculation& speculation, Index batch_tokens) {
  if (pool.kv_cache) return *pool.kv_cache;
  const Sequences fullest =
      pool.role == Role::decode ? Sequences{real(batch_tokens)} : Sequences{1, real(batch_tokens)};
  const Scenario busy =
      with_batch(pool.stage, {std::vector(pool.data_ranks(), std::vector{fullest})});
  const Memory memory = memory_of(busy, busy.step.value_or(Step{}), 1);
  require(memory.capacity.has_value(),
          "the topology does not give gpu.hbm.capacity; give that, or serving.kv_cache");
  Bytes taken;
  for (const auto& [name, size] : memory.parts) {
    const bool is_of_layers = name.ends_with("weights") || name == "replicas";
    if (name != "kv_cache")
      taken += size * (is_of_layers ? share_with_draft(pool, speculation) : 1);
  }
  const Bytes capacity = memory.capacity.value_or(Bytes{});
  require(taken < capacity,
          "{} workers of {} have no room for a KV cache: a GPU needs {} without one, and has {}; "
          "split the model over more GPUs",
          name_of(pool.role), counted(pool.worker_gpus(), "GPU"), to_text(taken),
          to_text(capacity));
  return (capacity - taken) * usable_share;
}

SchedulerRules rules_for(const Pool& pool, const Speculation& speculation) {
  SchedulerRules rules = engine_rules(pool);
  rules.role = pool.role;
  rules.stages = pool.pipeline;
  rules.speculation = speculation;
  rules.preempts = pool.preemption.value_or(rules.preempts) && pool.role != Role::prefill;
  // SGLang's budget is for prompts alone.
  const bool has_budget = pool.max_batch_tokens && (rules.mixes || pool.role != Role::decode);
  if (has_budget) rules.max_batch_tokens = pool.max_batch_tokens.value_or(0);
  if (pool.max_running_requests)
    rules.max_running = std::max<Index>(*pool.max_running_requests / pool.data_ranks(), 1);
  const Index width = 1 + speculation.draft_tokens;
  if (rules.mixes && pool.role != Role::prefill) {
    rules.max_running =
        std::clamp<Index>(rules.max_batch_tokens / width * pool.pipeline, 1, rules.max_running);
  }

  // Low-latency exchanges are sized for a few hundred tokens, whatever the limit on requests.
  constexpr Index decode_tokens = 128;
  const Bytes room =
      kv_cache_room(pool, speculation,
                    pool.role == Role::decode ? std::min(rules.max_running * width, decode_tokens)
                                              : rules.max_batch_tokens);
  const KvCache cache = kv_cache_of(pool.stage, pool.stage.step.value_or(Step{}));
  const double layers = share_with_draft(pool, speculation);
  const Bytes per_token = (cache.size(2 * max_context) - cache.size(max_context)) / max_context;
  // A model of windows and states alone has blocks all the same.
  const Bytes block = std::max(per_token * real(rules.block_tokens), Bytes{1024}) * layers;
  rules.blocks = std::llround(std::floor(room / block));
  rules.state_blocks = [=](Index tokens) {
    return std::llround((cache.size(real(tokens)) - per_token * real(tokens)) * layers / block);
  };
  return rules;
}

}  // namespace tokenyard::sim
