// From the source of SGLang 1.0, vLLM 0.36 and TensorRT-LLM.
#include "sim/serving/engine_limits.h"

#include <fmt/format.h>

#include "sim/ops/exchange/engine_defaults.h"
#include "sim/step/layout.h"

namespace tokenyard::sim {
namespace {

/// Whether the engine can, and what it then cannot do.
using Limits = std::vector<std::pair<bool, std::string>>;

struct Launch {
  const Pool& pool;
  const SchedulerRules& rules;
  double decode_tokens;

  const Scenario& stage = pool.stage;
  std::string protocol = stage.exchange.protocol;
  std::string prefill_protocol = prefill_protocol_of(pool);
  bool gathers = protocol == gather_protocol;
  bool has_data_ranks = pool.data_ranks() > 1;
  bool overlaps = stage.step && stage.step->micro_batches > 1;

  std::string by_phase() const {
    return fmt::format("run {} for decode and {} for prefill; name one as exchange.protocol",
                       protocol, prefill_protocol);
  }
  std::string overlap() const { return "overlap two micro-batches with " + exchange_name(stage); }
  std::string without_data_ranks() const {
    return fmt::format("run {} without data-parallel attention", protocol);
  }
};

Limits sglang_limits(const Launch& worker) {
  const std::string& protocol = worker.protocol;
  const auto library = [](const std::string& name) { return name.substr(0, name.find('-')); };
  const bool has_prompts = worker.pool.role != Role::decode && worker.prefill_protocol == protocol;
  // A tensor group shares a prompt's chunk out.
  const double tokens = std::max(
      worker.decode_tokens,
      has_prompts ? real(worker.rules.max_batch_tokens) / real(worker.stage.parallel.tensor) : 0);
  return {
      {library(protocol) == library(worker.prefill_protocol), worker.by_phase()},
      {worker.has_data_ranks || (protocol != "mnnvl-one-sided" && protocol != "pplx"),
       worker.without_data_ranks()},
      {!worker.overlaps || (protocol != "deepep-v2" && (!worker.gathers || worker.has_data_ranks)),
       worker.overlap()},
      {protocol != "deepep-low-latency" || tokens <= sglang_low_latency_tokens,
       fmt::format("send {:.0f} tokens from a rank by deepep-low-latency, but {}; lower "
                   "max_running_requests or max_batch_tokens",
                   tokens, sglang_low_latency_tokens)},
      {worker.pool.pipeline == 1 || worker.rules.speculation.draft_tokens == 0 ||
           worker.pool.role == Role::prefill,
       "speculate in a pipeline"}};
}

Limits vllm_limits(const Launch& worker) {
  const Index parts = worker.stage.expert_group_size();
  return {{worker.protocol == worker.prefill_protocol, worker.by_phase()},
          {parts == 1 || parts == worker.stage.moe_group_size(),
           "both deal out the experts and split each; give parallel.expert: 1, or all GPUs"},
          {worker.has_data_ranks || worker.gathers || worker.protocol == "mega-moe",
           worker.without_data_ranks()},
          {!worker.overlaps || worker.protocol == "deepep-normal" ||
               worker.protocol == "deepep-low-latency",
           worker.overlap()}};
}

Limits trtllm_limits(const Launch& worker) {
  return {{worker.protocol == worker.prefill_protocol, worker.by_phase()},
          {!worker.overlaps, "overlap two micro-batches"},
          {!worker.has_data_ranks || worker.stage.parallel.tensor == 1,
           "split attention both by data and by tensor"},
          {worker.has_data_ranks || (worker.gathers && !worker.stage.placement.is_by_load),
           "run an all-to-all or EPLB without data-parallel attention"}};
}

}  // namespace

Scenario stage_with(const Pool& pool, bool prefills, double tokens) {
  Scenario stage = pool.stage;
  if (prefills) stage.exchange = pool.prefill_exchange;
  const Sequences fullest = prefills ? Sequences{1, std::max(tokens, 17.0)} : Sequences{tokens};
  return with_batch(stage, {std::vector(pool.data_ranks(), std::vector{fullest})});
}

std::string prefill_protocol_of(const Pool& pool) {
  return (pool.role == Role::aggregated ? stage_with(pool, true, 1024) : pool.stage)
      .exchange.protocol;
}

std::vector<std::string> broken_engine_limits(const Pool& pool, const SchedulerRules& rules,
                                              double decode_tokens) {
  const Launch worker{pool, rules, decode_tokens};
  const Engine engine = pool.stage.engine();
  Limits limits = engine == Engine::sglang   ? sglang_limits(worker)
                  : engine == Engine::vllm   ? vllm_limits(worker)
                  : engine == Engine::trtllm ? trtllm_limits(worker)
                                             : Limits{};
  limits.emplace_back(!pool.stage.placement.is_by_load || pool.stage.expert_group_size() > 1,
                      "place experts by load without expert parallelism");
  std::vector<std::string> broken;
  for (const auto& [can, what] : limits) {
    if (!can) broken.push_back(fmt::format("{} cannot {}", name_of(engine), what));
  }
  return broken;
}

}  // namespace tokenyard::sim
