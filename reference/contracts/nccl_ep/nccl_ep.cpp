// The operations by name, and the limits and buffers of NCCL EP 0.2 with its default settings:
// NVIDIA/nccl-extensions@44d2de0, nccl_ep/.
#include "reference/contracts/nccl_ep/nccl_ep.h"

#include <algorithm>

#include "reference/contracts/registry.h"

namespace tokenyard::reference::nccl_ep {
namespace {

/// Quantised rows come back unquantised, so a group has room for two bytes of each value at least.
Index value_bytes(const ExchangeShape& shape) {
  return std::max<Index>({16, bits_of(shape.dispatch_dtype), bits_of(shape.combine_dtype)}) / 8;
}

Requirements common_requirements(std::string library, const ExchangeShape& shape,
                                 const DTypes& combine_dtypes) {
  using enum DType;
  return {
      std::move(library),
      {multiple("the expert count", shape.experts, shape.ranks),
       one_of("the type of dispatch", shape.dispatch_dtype, {bf16, f16, f32, e4m3fn, e5m2, e2m1}),
       one_of("the type of combine", shape.combine_dtype, combine_dtypes)},
      {{"workspace", 32 << 20}}};
}

/// `init_ht_internode`. A chunk has 64 tokens.
Index high_throughput_rdma_bytes(const ExchangeShape& shape, Index row, Index node_experts) {
  const auto pages = [](Index bytes) { return round_up(bytes, 4096); };
  const Index others = shape.domains() - 1;
  const Index tokens = shape.tokens_per_rank;
  const Index chunks = others * divide_up(tokens, 64);
  if (others == 0) return 0;
  return 2 * (pages(64 * chunks * row) + pages(64 * chunks * 4 * node_experts) + pages(8 * chunks) +
              pages(8 * shape.domains()) + pages(others * tokens * (row + 4 * node_experts))) +
         pages(tokens * row) + pages(4 * tokens * shape.experts);
}

}  // namespace

Routing read_ids(Call& call, Index max_tokens) {
  const DType dtype = call.inputs("topk_idx", {DType::i64, DType::i32}, {"t", "K"})[0].dtype;
  return read_routing(call, "topk_idx", dtype, max_tokens);
}

bool is_version_0_1(Call& call) { return call.choice("version", {"0.1", "0.2"}, "0.1") == "0.1"; }

Requirements high_throughput_requirements(const ExchangeShape& shape, bool expert_major) {
  const Index tokens = shape.tokens_per_rank;
  const Index node_experts = divide_up(shape.experts, shape.domains());
  const Index copies = expert_major ? std::min(shape.top_k, shape.local_experts()) : 1;
  const Index max_recv = shape.max_recv.value_or(shape.ranks * tokens * copies);
  const Index narrowest = std::min(bits_of(shape.dispatch_dtype), bits_of(shape.combine_dtype));
  Requirements requirements =
      common_requirements("NCCL EP's high-throughput mode", shape, wide_floats);
  requirements.add(
      {multiple("the rank count", shape.ranks, shape.domain_size()),
       at_least("max_recv", max_recv, tokens),
       multiple("the hidden size", shape.hidden, 128 / narrowest),
       multiple("the experts per node", node_experts, 4),
       multiple("tokens times ranks per node", tokens * shape.domain_size(), 4),
       at_most("the experts per rank", shape.local_experts(), expert_major ? 256 : 1024),
       at_most("the rank count (as released)", shape.ranks, 64),
       at_most("the node count (as released)", shape.domains(), 8)});
  if (expert_major) requirements.add({at_most("top-k", shape.top_k, 32)});
  // `init_ht_intranode`: rows each way, room for scales, and dense weights each way.
  const Index row = value_bytes(shape) * shape.hidden;
  requirements.buffers.push_back({"nvlink", 2 * round_up(shape.ranks * tokens * row, 256) +
                                                round_up(max_recv * row, 256) +
                                                2 * round_up(4 * max_recv * node_experts, 256)});
  requirements.buffers.push_back({"rdma", high_throughput_rdma_bytes(shape, row, node_experts)});
  requirements.buffers.push_back(
      {"routing", shape.ranks * tokens * shape.domains() * divide_up(node_experts, 8)});
  return requirements;
}

Requirements low_latency_requirements(const ExchangeShape& shape, bool expert_major) {
  using enum DType;
  const Index sms = shape.sms.value_or(shape.gpu_sms);
  // A block has as many of 32 warps as its experts can share evenly. One of them is for control,
  // and each other takes a slot in dispatch, and 1,024 bytes of a row in combine.
  const Index groups = std::min<Index>(divide_up(shape.experts, sms), 14);
  const Index workers = 32 / groups * groups - 1;
  const Index warp_values = 1024 / value_bytes(shape);
  Requirements requirements =
      common_requirements("NCCL EP's low-latency mode", shape, {bf16, f16, f32, e2m1});
  requirements.add({at_least("the SM count", sms, divide_up(shape.experts, 14)),
                    at_most("top-k", shape.top_k, std::min(workers, shape.experts)),
                    multiple("the hidden size", shape.hidden, warp_values),
                    at_most("the hidden size", shape.hidden, workers * warp_values)});
  const Index row = value_bytes(shape) * shape.hidden;
  const Index header = round_up(4 + (expert_major ? 2 : 8) * shape.top_k, 16);
  const Index lists = expert_major ? shape.experts : shape.ranks;
  const Index per_token =
      std::max((shape.ranks + 1) * (header + row), (lists + shape.top_k) * (row + row / 256 * 4));
  requirements.buffers.push_back({"rdma", round_up(2 * shape.tokens_per_rank * per_token, 128) +
                                              2 * round_up(4 * shape.experts, 128)});
  return requirements;
}

Contract contract() {
  using Shape = const ExchangeShape&;
  return {{{"nccl-ep.dispatch", dispatch},
           {"nccl-ep.combine", combine},
           {"nccl-ep.dispatch_backward", dispatch_backward},
           {"nccl-ep.combine_backward", combine_backward},
           {"nccl-ep.ll_dispatch", ll_dispatch},
           {"nccl-ep.ll_combine", ll_combine}},
          {{"nccl-ep.flat", [](Shape shape) { return high_throughput_requirements(shape, false); }},
           {"nccl-ep.expert_major",
            [](Shape shape) { return high_throughput_requirements(shape, true); }},
           {"nccl-ep.ll_expert_major",
            [](Shape shape) { return low_latency_requirements(shape, true); }},
           {"nccl-ep.ll_rank_major",
            [](Shape shape) { return low_latency_requirements(shape, false); }}}};
}

}  // namespace tokenyard::reference::nccl_ep
