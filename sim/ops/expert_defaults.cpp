// Which kernel multiplies the experts, unless the scenario names one.
#include "sim/ops/exchange/protocol.h"

namespace tokenyard::sim {
namespace {

/// What an engine goes by.
struct ExpertCase {
  Gpu::Generation generation;
  std::string_view weights;
  bool is_widened;

  bool is(Gpu::Generation other) const { return generation == other; }
  bool has_deepgemm() const {
    return (is(Gpu::Generation::hopper) || is(Gpu::Generation::blackwell)) && !is_widened &&
           weights != "nvfp4" && weights != "fp8-tensor";
  }
  bool is_mxfp4() const { return weights.starts_with("mxfp4"); }
  /// Without the kernels of SM100. Triton's that widen are for MXFP4 on Hopper.
  std::string_view widening_kernel() const {
    return is(Gpu::Generation::hopper) && is_mxfp4() ? "triton" : "marlin";
  }
};

/// SGLang 1.0: arg_groups/model_overrides, and the runners that each dispatcher has.
std::string_view sglang_expert_kernel(const ExpertCase& on, bool is_deepep, bool is_expanded) {
  if (is_deepep && on.has_deepgemm())
    return is_expanded ? "deepgemm-masked" : "deepgemm-contiguous";
  if (on.is(Gpu::Generation::blackwell)) return "trtllm-gen";
  if (on.is_widened) return "marlin";
  return on.weights == "nvfp4" || on.is_mxfp4() ? "trtllm-cutlass" : "triton";
}

/// vLLM 0.36: fused_moe/oracle. Its CuTe kernel for BF16 on Hopper is timed as Triton's.
std::string_view vllm_expert_kernel(const ExpertCase& on, bool is_deepep_v1, bool splits_experts) {
  if (on.is(Gpu::Generation::blackwell))
    return is_deepep_v1 && on.weights == "fp8" ? "deepgemm-contiguous" : "trtllm-gen";
  if (on.is_widened) return on.widening_kernel();
  if (on.is(Gpu::Generation::rtx_blackwell))
    return on.weights == "fp8" ? "triton" : "trtllm-cutlass";
  return on.weights == "fp8-tensor" || (on.weights == "fp8" && splits_experts) ? "trtllm-cutlass"
                                                                               : "triton";
}

/// TensorRT-LLM@00458fc: `resolve_moe_backend`. For NVFP4 in a tensor group, its published runs
/// have the times of the backend for low latency.
std::string_view trtllm_expert_kernel(const ExpertCase& on, bool shares_tokens) {
  if (on.is(Gpu::Generation::blackwell) && (on.weights == "fp8" || on.is_mxfp4() || on.is_widened ||
                                            (on.weights == "nvfp4" && shares_tokens)))
    return "trtllm-gen";
  return on.is_widened ? on.widening_kernel() : "trtllm-cutlass";
}

std::string_view default_expert_kernel(const Protocol& protocol, const ExchangeCall& call) {
  const Gpu& gpu = call.cluster.topology.gpu;
  const QuantFormat& weights = call.model.expert_format;
  const ExpertCase on{gpu.generation, weights.name, is_widened(gpu, weights)};
  if (gpu.is_amd()) return on.is_widened ? "triton" : "aiter";
  if (!gpu.is_nvidia()) return "generic";
  // Padded rows need a kernel that reads each expert's count on the GPU.
  if (protocol.pads_rows) return on.is_widened ? "marlin" : "deepgemm-masked";
  const bool is_deepep = protocol.like == "deepep-normal";
  const bool is_v2 = protocol.name == "deepep-v2";
  switch (call.engine) {
    case Engine::sglang:
      return sglang_expert_kernel(on, is_deepep, is_v2 && call.is_decode);
    case Engine::vllm:
    case Engine::atom:
      return vllm_expert_kernel(on, is_deepep && !is_v2,
                                call.max_local_experts() < call.physical_experts);
    case Engine::trtllm:
      return trtllm_expert_kernel(on, call.shares_tokens);
    case Engine::none:
      break;
  }
  // These two have products for the gradients.
  return on.weights == "fp8" && on.has_deepgemm() ? "deepgemm-contiguous" : "trtllm-cutlass";
}

}  // namespace

ExpertKernel expert_kernel_for(const Protocol& protocol, const ExchangeCall& call) {
  const std::string_view given = call.config.expert_kernel;
  return find_named(expert_kernels, given.empty() ? default_expert_kernel(protocol, call) : given,
                    "expert kernel");
}

Experts Exchange::experts() const {
  return experts_of(traffic, call, expert_kernel_for(protocol, call), protocol.delivery);
}

}  // namespace tokenyard::sim
