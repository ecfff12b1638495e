// NVIDIA's HybridEP: the branch hybrid-ep of deepseek-ai/DeepEP, at 94a9f8f. No table of times has
// it. NCCL EP's high-throughput mode is built on its kernels, so it takes those constants.
#include "sim/ops/exchange/flows.h"
#include "sim/ops/exchange/hardware.h"
#include "sim/ops/exchange/kinds.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::hybridep {
namespace {

/// A row has an FP32 weight for each expert of the domain that it goes to.
Index metadata(const Exchange& exchange, bool is_dispatch, Index /*row*/) {
  return is_dispatch ? 4 * divide_up(exchange.call.physical_experts, exchange.traffic.domains())
                     : 0;
}

/// Every rank gets a byte for each token and expert.
Schedule gather_routing(const Exchange& exchange) {
  return by_nccl(exchange, Collective::Kind::all_gather,
                 Bytes{real(exchange.call.physical_experts)} * exchange.tokens());
}

/// From config.cuh and buffer/. Dispatch and combine share a buffer for the rows of all ranks.
reference::Requirements requirements(const reference::ExchangeShape& shape) {
  const Index experts = shape.local_experts() * shape.domain_size();
  const Index row = 2 * shape.hidden + 4 * experts;
  const Index others = shape.domains() - 1;
  return {"HybridEP",
          {reference::one_of("the type of dispatch", shape.dispatch_dtype,
                             {DType::bf16, DType::e4m3fn}),
           reference::one_of("the type of combine", shape.combine_dtype, {DType::bf16}),
           reference::multiple("the hidden size", shape.hidden,
                               shape.dispatch_dtype == DType::bf16 ? 16 : 512),
           reference::multiple("the number of experts", shape.experts, shape.ranks),
           reference::multiple("the experts of an NVLink domain", experts, 4)},
          {{"NVLink", shape.tokens_per_rank * shape.ranks * row},
           {"RDMA", others == 0 ? 0 : shape.tokens_per_rank * (1 + 3 * others) * row}}};
}

}  // namespace

std::vector<Protocol> protocols() {
  Protocol own = high_throughput(
      {metadata}, {.name = "hybridep",
                   .aliases = {"HybridEPTokenDispatcher"},
                   .prepare = gather_routing,
                   .requirements = requirements,
                   .hardware = runs_on<Hardware{.nics = Hardware::Nics::infiniband_or_roce}>,
                   .sms = 24,
                   .sms_across_domains = 8});
  own.like = "nccl-ep-high-throughput";
  own.keeps_counts_on_gpu = true;
  return {own};
}

}  // namespace tokenyard::sim::hybridep
