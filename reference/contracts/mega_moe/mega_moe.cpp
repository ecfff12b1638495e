#include "reference/contracts/mega_moe/mega_moe.h"

#include "reference/contracts/registry.h"
#include "reference/contracts/rows.h"

namespace tokenyard::reference::mega_moe {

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

Build read_build(Call& call) {
  const std::string name = call.choice("build", {"891d57b", "sglang", "vllm"}, "891d57b");
  return name == "sglang" ? Build::sglang : name == "vllm" ? Build::vllm : Build::deepseek;
}

Config read_config(Call& call) {
  const Build build = read_build(call);
  return {{.ranks = call.group_size(),
           .experts = read_local_experts(call) * call.group_size(),
           .top_k = call.integer("num_topk", 1, max_capture_top_k),
           .hidden = call.integer("hidden", 1, max_width),
           .intermediate = call.integer("intermediate_hidden", 1, max_width),
           .tokens_per_rank = call.integer("num_max_tokens_per_rank", 1, max_width),
           .dispatch_dtype = DType::e4m3fn},
          build,
          call.integer("num_shared_experts", 0, build == Build::deepseek ? 0 : 1 << 10, 0)};
}

std::vector<Constraint> width_limits(const Config& config) {
  // A pair of SMs takes 256 columns. At 891d57b a row of scales must be a multiple of 16 bytes.
  const bool aligns_scales = config.build == Build::deepseek;
  return {multiple("the hidden size", config.shape.hidden, aligns_scales ? 512 : 256),
          multiple("the intermediate size", config.shape.intermediate, aligns_scales ? 512 : 128)};
}

Requirements requirements_of(const Config& config) {
  const ExchangeShape& shape = config.shape;
  const BufferLayout layout = layout_of(config);
  Requirements all{
      "Mega MoE", {multiple("the expert count", shape.experts, shape.ranks)}, layout.regions};
  all.add(width_limits(config));
  all.add({at_most("top-k", shape.top_k, config.shared_experts > 0 ? 31 : 32),
           at_most("the rank count", shape.ranks, 72),
           one_of("the count of NVLink domains", shape.domains(), {1}),
           multiple("the SM count", shape.sms.value_or(shape.gpu_sms), 2),
           one_of("the type of dispatch", shape.dispatch_dtype, {DType::e4m3fn}),
           one_of("the type of combine", shape.combine_dtype, {DType::bf16})});
  // A mask of 64 bits says which of a block's tiles are done. SGLang's build counts past that.
  if (config.build != Build::sglang)
    all.add({at_most("the intermediate size", shape.intermediate, 4096)});
  if (config.build == Build::deepseek) return all;
  const Index shortest_block = 128 * layout.rows / layout.scale_rows;
  all.add({at_most("the expert count", shape.experts, 2048),
           at_most("the experts of a rank", shape.local_experts(), 512),
           at_most("the aligned token capacity", layout.tokens, shortest_block << 15),
           at_most("the rows of the ring", layout.rows, shortest_block << 20)});
  if (config.build == Build::vllm) {
    all.add({at_most("the hidden size", shape.hidden, 16384),
             at_most("top-k", shape.top_k, shape.experts),
             at_most("the experts times the aligned token capacity", shape.experts * layout.tokens,
                     vllm_source_slots)});
  }
  return all;
}

Requirements requirements(const ExchangeShape& shape) { return requirements_of({shape}); }

}  // namespace tokenyard::reference::mega_moe
