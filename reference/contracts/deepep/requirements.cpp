// From the kernels' assertions, csrc/legacy/config.hpp and csrc/elastic/buffer.hpp.
#include <algorithm>
#include <array>
#include <utility>

#include "reference/contracts/deepep/deepep.h"

namespace tokenyard::reference::deepep {
namespace {

Requirements common_requirements(std::string library, const ExchangeShape& shape) {
  return {std::move(library),
          {multiple("the expert count", shape.experts, shape.ranks),
           one_of("the type of dispatch", shape.dispatch_dtype, {DType::bf16, DType::e4m3fn}),
           one_of("the type of combine", shape.combine_dtype, {DType::bf16})}};
}

/// The default rings up to a rank count, in tokens.
struct Rings {
  Index max_ranks;
  Index nvlink;
  Index rdma_dispatch_chunk;
  Index rdma_combine_chunk;
};

constexpr std::array<Rings, 6> default_rings = {{{8, 256, 6, 6},
                                                 {16, 288, 20, 12},
                                                 {64, 288, 8, 8},
                                                 {96, 480, 12, 8},
                                                 {128, 560, 12, 8},
                                                 {INT64_MAX, 720, 12, 8}}};

/// One pair of buffers serves dispatch and combine, so it is sized for BF16 and the longer ring.
std::vector<Buffer> normal_buffers(const ExchangeShape& shape, Index sms) {
  const Rings& rings = *std::ranges::lower_bound(default_rings, shape.ranks, {}, &Rings::max_ranks);
  const Index rdma_ring =
      std::max(round_up(128, rings.rdma_dispatch_chunk), round_up(128, rings.rdma_combine_chunk));
  const Index channels = sms / 2;
  const Index nodes = divide_up(shape.ranks, 8);
  const Index row = 2 * shape.hidden;
  const Index to_peer = 4 * (2 * nodes + 3) + rings.nvlink * (row + 2056);
  const Index to_node = 144 + 2 * rdma_ring * (row + 2072);
  return {{"nvlink", round_up(channels * std::min<Index>(shape.ranks, 8) * to_peer, 128)},
          {"rdma", nodes == 1 ? 0 : round_up(channels * nodes * to_node, 128)}};
}

Index v2_buffer_bytes(const ExchangeShape& shape, bool hybrid, bool multiple_reduction) {
  const Index scales = shape.dispatch_dtype == DType::bf16 ? 0 : divide_up(shape.hidden, 32);
  const Index out = round_up(shape.dispatch_row_bytes(), 32) + round_up(4 * scales, 32) +
                    round_up(12 * shape.top_k + 4, 32);
  const Index back = 2 * shape.hidden + round_up(8 * shape.top_k, 32);
  const auto terms = [&](Index peers) {
    return multiple_reduction ? std::min(peers, shape.top_k) : shape.top_k;
  };
  const Index tokens = shape.tokens_per_rank;
  const Index nodes = shape.domains();
  if (hybrid) {
    const Index forwarded = nodes * (tokens + 1280);
    return std::max(out * ((shape.ranks + 1) * tokens + forwarded),
                    back * ((terms(shape.domain_size()) * nodes + terms(nodes)) * tokens +
                            terms(1) * forwarded));
  }
  const Index staged = nodes > 1 ? 1 : 0;
  return tokens * std::max(out * (shape.ranks + staged),
                           back * (terms(shape.ranks) + staged * shape.ranks * terms(1)));
}

}  // namespace

Requirements normal_requirements(const ExchangeShape& shape) {
  const Index sms = shape.sms.value_or(default_normal_sms);
  const Index row_bytes = shape.dispatch_row_bytes();
  Requirements requirements = common_requirements("DeepEP's normal mode", shape);
  requirements.add(
      {one_of("the rank count", shape.ranks, {2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 144, 160}),
       one_of("the ranks in an NVLink domain", shape.domain_size(),
              {std::min<Index>(shape.ranks, 8)}),
       at_most("top-k", shape.top_k, 32), multiple("the SM count", sms, 2)});
  if (shape.ranks <= 8) {
    requirements.add({at_most("the experts per rank", shape.local_experts(), 128),
                      multiple("the bytes of a row", row_bytes, 32),
                      at_most("the bytes of a row", row_bytes, 16352)});
  } else {
    requirements.add(
        {at_most("the experts per rank", shape.local_experts(), 64),
         at_most("the nodes that a token can reach", std::min(shape.top_k, shape.ranks / 8), 8),
         at_least("the SM count across nodes", sms, 4),
         at_most("the bytes of a message", row_bytes + 8 + 8 * shape.top_k, 16368),
         multiple("the hidden size across nodes", shape.hidden, shape.combines ? 256 : 1)});
  }
  requirements.buffers = normal_buffers(shape, sms);
  return requirements;
}

Requirements low_latency_requirements(const ExchangeShape& shape) {
  constexpr Index default_queue_depth = 1024;
  Requirements requirements = common_requirements("DeepEP's low-latency mode", shape);
  // sgl-deep-ep 0.1.2 is compiled for one more hidden size, and for more slots.
  const auto quantity = [](const std::string& name, bool suits_sglang) {
    return suits_sglang ? name + " (outside SGLang's build)" : name;
  };
  requirements.add({multiple("a rank count past 8", shape.ranks, shape.ranks < 8 ? 1 : 8),
                    one_of(quantity("the hidden size", shape.hidden == 3584), shape.hidden,
                           {2048, 2560, 3072, 4096, 5120, 6144, 7168, 8192}),
                    at_most(quantity("top-k", shape.top_k <= 16), shape.top_k, 11),
                    multiple("ranks times tokens", shape.ranks * shape.tokens_per_rank, 4),
                    at_most("the tokens per rank (with the default NVSHMEM_QP_DEPTH)",
                            shape.tokens_per_rank, default_queue_depth / 2 - 1),
                    at_least("the expert count", shape.experts, 2),
                    at_most("the expert count", shape.experts, 14 * shape.gpu_sms)});
  const Index back = 2 * shape.hidden + shape.hidden / 32;
  const Index per_token = 2 * shape.experts * (back + std::max(back, 2 * shape.hidden + 16));
  // A scenario may have more tokens than this product can hold.
  const Index tokens = std::min(shape.tokens_per_rank, INT64_MAX / 2 / per_token);
  const Index bytes = tokens * per_token + 2 * round_up(4 * shape.experts, 128);
  requirements.buffers = {{"rdma", round_up(bytes + 1, 128)}};
  return requirements;
}

Requirements v2_requirements(const ExchangeShape& shape, bool allow_hybrid_mode,
                             bool allow_multiple_reduction) {
  const bool hybrid = allow_hybrid_mode && shape.domains() > 1;
  Requirements requirements = common_requirements("DeepEP V2", shape);
  requirements.add({at_most("the rank count", shape.ranks, 1024),
                    at_most("the expert count", shape.experts, 2048),
                    at_most("the experts per rank", shape.local_experts(), 256),
                    at_most("top-k", shape.top_k, 32),
                    multiple("the bytes of a row", shape.dispatch_row_bytes(), 32),
                    multiple("the hidden size", shape.hidden, shape.combines ? 256 : 1)});
  if (hybrid) {
    requirements.add({at_most("the node count", shape.domains(), 32),
                      at_most("the ranks per node", shape.domain_size(), 64),
                      at_most("the ranks per node plus the experts per rank",
                              shape.domain_size() + shape.local_experts(), 128)});
  }
  requirements.buffers = {
      {"buffer", round_up(v2_buffer_bytes(shape, hybrid, allow_multiple_reduction), 1 << 21)}};
  return requirements;
}

}  // namespace tokenyard::reference::deepep
