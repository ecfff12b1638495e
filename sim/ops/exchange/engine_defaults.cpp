#include "sim/ops/exchange/engine_defaults.h"

#include "sim/ops/exchange/frameworks.h"
#include "sim/ops/exchange/protocol.h"
#include "sim/ops/precision.h"

namespace tokenyard::sim {
namespace {

/// The best first. Each engine gathers all tokens if none of these runs.
NameList preferred_by_engine(const Scenario& scenario, bool is_decode) {
  const bool is_split = scenario.expert_tensor_size() > 1 || scenario.experts_share_tokens();
  if (is_split && !scenario.is_training()) return {};
  switch (scenario.engine()) {
    case Engine::none:
      return {"alltoall"};
    case Engine::vllm:
      return {resolve_protocol("auto", &scenario)};
    case Engine::trtllm:
      return {"mnnvl-one-sided"};
    case Engine::sglang:
    case Engine::atom:
      break;
  }
  // Its flag has no default but the gather. Its recipes for wider groups all set it, and on AMD's
  // GPUs any group is taken to.
  if (!scenario.cluster.topology.gpu.is_amd() &&
      scenario.expert_group_size() <= std::min<Index>(scenario.cluster.domain_size(), 8))
    return {};
  if (is_decode) return {"deepep-low-latency", "mori-low-latency", "mnnvl-one-sided"};
  return {"deepep-normal", "mori-normal", "mnnvl-one-sided"};
}

}  // namespace

void choose_exchange(Scenario& scenario) {
  ExchangeConfig& exchange = scenario.exchange;
  if (!exchange.stated_protocol.empty()) {
    exchange.protocol = exchange.stated_protocol;
    // With all experts on each rank there is nothing to route, unless the kernel is the library's.
    const bool has_own_experts = protocol_of(exchange).experts != nullptr;
    if (scenario.expert_group_size() == 1 && (!has_own_experts || scenario.moe_group_size() > 1))
      exchange.protocol = gather_protocol;
    return;
  }
  ExchangeCall call(scenario);
  call.tokens_per_rank = 128;
  // Tokens are cast before they travel, if the experts would cast them anyway.
  std::vector<QuantFormat> formats = {exchange.dispatch_format};
  if (!exchange.states_dispatch_format) {
    formats = {bf16_format};
    const QuantFormat operand = operand_format(call.cluster.topology.gpu, call.model.expert_format);
    if (call.engine != Engine::none && !call.shares_tokens &&
        std::ranges::count(quant_formats, operand) > 0)
      formats.insert(formats.begin(), operand);
  }
  NameList names =
      scenario.expert_group_size() > 1 ? preferred_by_engine(scenario, call.is_decode) : NameList{};
  names.push_back(gather_protocol);
  for (const std::string_view name : names) {
    for (const QuantFormat& format : formats) {
      call.config.protocol = exchange.protocol = name;
      call.config.dispatch_format = exchange.dispatch_format = format;
      if (requirements_of(call).broken().empty()) return;
    }
  }
}

Collective engine_collective(Engine engine, Collective::Kind kind, Bytes size) {
  const bool has_own = kind == Collective::Kind::all_reduce && engine != Engine::none;
  // ATOM's is timed as vLLM's.
  if (engine == Engine::atom) engine = Engine::vllm;
  return {has_own ? std::string(name_of(engine)) : "nccl", kind, size};
}

std::string exchange_name(const Scenario& scenario) {
  if (scenario.exchange.protocol != gather_protocol) return scenario.exchange.protocol;
  if (scenario.moe_group_size() == 1) return "none";
  return scenario.experts_share_tokens() ? "allreduce" : scenario.exchange.protocol;
}

}  // namespace tokenyard::sim
