// A value that always means one protocol is among that protocol's `aliases`. The others are here.
#include "sim/ops/exchange/frameworks.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/ops/exchange/protocol.h"

namespace tokenyard::sim {
namespace {

struct FlagValue {
  std::string_view name;
  /// Why it has no protocol, and the way out.
  std::string refusal = {};
  /// The protocol, if the scenario settles it; else empty.
  std::string_view (*choose)(const Scenario& scenario) = nullptr;
  std::string_view protocol = {};  ///< If it is always the same.
};

bool has_gradients(const Scenario& scenario) {
  return scenario.is_training() || scenario.workload.backward;
}

/// SGLang's default `--deepep-mode auto` goes by the phase. Megatron has only the normal mode.
std::string_view deepep_by_phase(const Scenario& scenario) {
  if (scenario.is_decode()) return "deepep-low-latency";
  return scenario.step || scenario.workload.backward ? "deepep-normal" : "";
}

/// SGLang and vLLM go by the most tokens that a rank may have.
std::string_view mori_by_size(const Scenario& scenario) {
  const bool is_decode = scenario.step ? scenario.is_decode() : !scenario.workload.backward;
  return is_decode && scenario.micro_batch_tokens() <= 256 ? "mori-low-latency" : "mori-normal";
}

/// From vLLM 0.36: `_prefers_one_sided_all2all` and `_one_sided_model_unsupported_reason`.
std::string_view vllm_default(const Scenario& scenario) {
  if (has_gradients(scenario)) return "";
  constexpr std::array<Index, 12> top_ks = {1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 18, 22};
  constexpr std::array<std::string_view, 4> formats = {"bf16", "fp16", "fp8", "nvfp4"};
  const Topology& topology = scenario.cluster.topology;
  const bool suits_the_cluster =
      topology.gpu.generation == Gpu::Generation::blackwell && topology.nvlink &&
      (scenario.cluster.nodes == 1 || topology.nvlink->domain > topology.gpus_per_node);
  const bool suits_the_model = std::ranges::count(top_ks, scenario.model.top_k) > 0 &&
                               std::ranges::count(formats, scenario.model.expert_format.name) > 0;
  return suits_the_cluster && suits_the_model ? "mnnvl-one-sided" : "allgather-reducescatter";
}

std::string_view megatron_inference(const Scenario& scenario) {
  return scenario.step && !scenario.is_training() ? "allgather-reducescatter" : "";
}

std::vector<FlagValue> open_values() {
  return {
      {"deepep",
       "is deepep-low-latency in a decode step, and deepep-normal in prefill and training; name "
       "one of them, or give the scenario a step",
       deepep_by_phase},
      {"mori", "goes by the size of the batch; name mori-low-latency or mori-normal", mori_by_size},
      {"auto",
       "is vLLM's choice for inference, by the cluster and the model; name mnnvl-one-sided or "
       "allgather-reducescatter",
       vllm_default},
      {"nccl",
       "is allgather-reducescatter in Megatron's decode or prefill step; otherwise name that, "
       "alltoall, nccl-ep-high-throughput or nccl-ep-low-latency",
       megatron_inference},
      {"flex",
       "leaves the choice to --moe-flex-dispatcher-backend; name that: deepep (its default), "
       "deepepv2, hybridep or ncclep"},
      {"normal", "is a mode of both DeepEP and MoRI; for DeepEP's, name deepep-normal"},
      {"low_latency", "is a mode of both DeepEP and MoRI; for DeepEP's, name deepep-low-latency"},
      {"LocalTokenDispatcher", "exchanges nothing; for that, give parallel.expert: 1"},
  };
}

std::vector<FlagValue> unmodelled_values() {
  const std::vector<Choice<NameList>> exchanges = {
      {"NIXL EP", {"nixl", "nixl_ep"}},
      {"Mooncake EP", {"mooncake", "mooncake_ep"}},
      {"MoonEP", {"moonep"}},
      {"SGLang's exchange on Ascend", {"ascend_fuseep", "ascend_ops"}},
      {"an all-gather of uneven batches by NVLS", {"nvls"}},
      {"an all-to-all that is padded to the largest batch", {"alltoall_batched"}},
      {"the rank-major layout of NCCL EP's low-latency mode", {"NCCL_EP", "NcclEP"}},
      {"a fused kernel other than mega-moe",
       {"passthrough", "flashinfer_megamoe", "mok", "DistMoeTransform"}}};
  std::vector<FlagValue> all;
  for (const auto& [exchange, names] : exchanges) {
    for (const std::string_view name : names) {
      all.push_back({name, fmt::format("is {}, of which tokenyard has no timing model; `tokenyard "
                                       "list protocols` shows those that it has",
                                       exchange)});
    }
  }
  return all;
}

const std::vector<FlagValue>& flag_values() {
  static const std::vector<FlagValue> table = [] {
    std::vector<FlagValue> all;
    for (const Protocol& own : protocols()) all.push_back({.name = own.name, .protocol = own.name});
    for (const Protocol& own : protocols()) {
      for (const std::string_view alias : own.aliases)
        all.push_back({.name = alias, .protocol = own.name});
    }
    std::ranges::copy(open_values(), std::back_inserter(all));
    std::ranges::copy(unmodelled_values(), std::back_inserter(all));
    return all;
  }();
  return table;
}

}  // namespace

NameList protocol_names() {
  NameList names;
  for (const FlagValue& value : flag_values()) {
    if (!value.protocol.empty() || value.choose != nullptr) names.push_back(value.name);
  }
  return names;
}

std::string_view resolve_protocol(std::string_view name, const Scenario* scenario) {
  const auto protocol_for = [&](const FlagValue& value) {
    return value.choose != nullptr && scenario != nullptr ? value.choose(*scenario)
                                                          : value.protocol;
  };
  // Any case will do, but where only the case tells two frameworks' values apart.
  const bool is_exact = std::ranges::count(flag_values(), name, &FlagValue::name) > 0;
  const FlagValue* found = nullptr;
  for (const FlagValue& value : flag_values()) {
    if (is_exact ? value.name != name : !same_name(value.name, name)) continue;
    if (found != nullptr && protocol_for(value) != protocol_for(*found)) {
      throw InputError(fmt::format(
          "the protocol {} may be {} or {}, which differ; spell it as your framework does",
          quote(name), quote(found->name), quote(value.name)));
    }
    found = &value;
  }
  if (found == nullptr) throw InputError(unknown_name("protocol", name, protocol_names()));
  const std::string_view protocol = protocol_for(*found);
  if (protocol.empty())
    throw InputError(fmt::format("the protocol {} {}", quote(name), found->refusal));
  return protocol;
}

}  // namespace tokenyard::sim
