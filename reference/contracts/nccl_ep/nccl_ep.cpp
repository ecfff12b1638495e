// The operations by name, and the limits and buffers of NVIDIA/nccl@5067397c, contrib/nccl_ep/.
#include "reference/contracts/nccl_ep/nccl_ep.h"

#include <algorithm>

#include "reference/contracts/registry.h"

namespace tokenyard::reference::nccl_ep {
namespace {

Requirements common_requirements(std::string library, const ExchangeShape& shape) {
  return {std::move(library),
          {multiple("the expert count", shape.experts, shape.ranks),
           one_of("the type of combine", shape.combine_dtype, {DType::bf16})},
          {{"workspace", 32 << 20}}};
}

Index high_throughput_rdma_bytes(const ExchangeShape& shape, Index node_experts) {
  const auto pages = [](Index bytes) { return round_up(bytes, 4096); };
  const Index others = shape.domains() - 1;
  const Index tokens = shape.tokens_per_rank;
  const Index row = 2 * shape.hidden;
  if (others == 0) return 0;
  return 2 * pages(8192 * others * row) + 2 * pages(32768 * others * node_experts) +
         2 * pages(1024 * others) + pages(tokens * row) + pages(4 * tokens * shape.experts) +
         pages(4 * tokens) + 2 * pages(others * tokens * (row + 4 * node_experts + row / 256 * 4));
}

}  // namespace

Requirements high_throughput_requirements(const ExchangeShape& shape, bool expert_major) {
  const Index tokens = shape.tokens_per_rank;
  const Index node_experts = divide_up(shape.experts, shape.domains());
  const Index copies = expert_major ? std::min(shape.top_k, shape.local_experts()) : 1;
  const Index max_recv = shape.max_recv.value_or(shape.ranks * tokens * copies);
  Requirements requirements = common_requirements("NCCL EP's high-throughput mode", shape);
  requirements.add({one_of("the type of dispatch", shape.dispatch_dtype, {DType::bf16}),
                    multiple("the rank count", shape.ranks, shape.domain_size()),
                    at_most("the tokens per rank", tokens, 8192),
                    at_least("max_recv", max_recv, tokens),
                    multiple("the hidden size", shape.hidden, 8),
                    multiple("the experts per node", node_experts, shape.domains() > 1 ? 8 : 4),
                    at_most("the rank count (as released)", shape.ranks, 64),
                    at_most("the node count (as released)", shape.domains(), 8)});
  if (expert_major) {
    requirements.add({multiple("tokens times top-k", tokens * shape.top_k, 4),
                      at_most("the experts per rank", shape.local_experts(), 64)});
  } else {
    requirements.add({multiple("tokens times ranks per node", tokens * shape.domain_size(), 4)});
  }
  requirements.buffers.push_back({"nvlink", 2 * round_up(max_recv * 2 * shape.hidden, 256) +
                                                2 * round_up(4 * max_recv * node_experts, 256)});
  requirements.buffers.push_back({"rdma", high_throughput_rdma_bytes(shape, node_experts)});
  requirements.buffers.push_back({"routing", shape.ranks * tokens * divide_up(shape.experts, 8)});
  return requirements;
}

Requirements low_latency_requirements(const ExchangeShape& shape, bool expert_major) {
  Requirements requirements = common_requirements("NCCL EP's low-latency mode", shape);
  requirements.add(
      {one_of("the type of dispatch", shape.dispatch_dtype,
              expert_major ? DTypes{DType::bf16, DType::e4m3fn} : DTypes{DType::bf16}),
       at_most("top-k", shape.top_k, 9),
       one_of("the hidden size", shape.hidden, {2048, 2560, 4096, 5120, 6144, 7168, 8192}),
       multiple("tokens times experts per rank", shape.tokens_per_rank * shape.local_experts(), 4),
       at_least("the SM count", shape.sms.value_or(shape.gpu_sms), divide_up(shape.experts, 14))});
  const Index row = 2 * shape.hidden;
  const Index header = round_up(4 + (expert_major ? 2 : 8) * shape.top_k, 16);
  const Index lists = expert_major ? shape.experts : shape.ranks;
  const Index per_token =
      std::max((shape.ranks + 1) * (header + row), (lists + shape.top_k) * (row + row / 256 * 4));
  requirements.buffers.push_back(
      {"rdma", 2 * shape.tokens_per_rank * per_token + 2 * round_up(4 * shape.experts, 128)});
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
