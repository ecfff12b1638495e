#include "reference/contracts/nccl_ep/nccl_ep.h"
#include "sim/ops/exchange/flows.h"
#include "sim/ops/exchange/hardware.h"
#include "sim/ops/exchange/kinds.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::nccl_ep_high_throughput {
namespace {

Index metadata(const Exchange& exchange, bool is_dispatch, Index /*row*/) {
  return is_dispatch ? 4 * divide_up(exchange.call.physical_experts, exchange.traffic.domains())
                     : 0;
}

/// Every rank gets every token's experts as a bit map, and works out all row numbers itself.
Schedule gather_routing(const Exchange& exchange) {
  const Bytes bit_map{real(divide_up(exchange.call.physical_experts, 8))};
  return in_sequence(by_nccl(exchange, Collective::Kind::all_gather, bit_map * exchange.tokens()),
                     host_waits(1));
}

}  // namespace

std::vector<Protocol> protocols() {
  const auto requirements = [](const reference::ExchangeShape& shape) {
    return reference::nccl_ep::high_throughput_requirements(shape, false);
  };
  return {high_throughput({metadata},
                          {.name = "nccl-ep-high-throughput",
                           .aliases = {"ncclep"},
                           .prepare = gather_routing,
                           .requirements = requirements,
                           .hardware = runs_on<Hardware{}>,
                           .sms = 16,
                           .leaves_out = "copies to and from memory that is not an NCCL window",
                           .keeps_counts_on_gpu = true})};
}

}  // namespace tokenyard::sim::nccl_ep_high_throughput
