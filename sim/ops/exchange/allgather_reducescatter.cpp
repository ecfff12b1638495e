// NCCL's collectives give every token to every rank, whatever the routing.
#include "sim/ops/exchange/flows.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::allgather_reducescatter {
namespace {

Schedule gather(const Exchange& exchange) {
  // Each slot's id and weight travel too, in the same group of calls.
  const Bytes routing{8 * real(exchange.call.model.top_k)};
  return by_nccl(exchange, Collective::Kind::all_gather,
                 (exchange.dispatch_row() + routing) * exchange.tokens());
}

Schedule scatter(const Exchange& exchange) {
  return by_nccl(exchange, Collective::Kind::reduce_scatter,
                 exchange.combine_row() * exchange.tokens());
}

}  // namespace

std::vector<Protocol> protocols() {
  return {{.name = "allgather-reducescatter",
           .aliases = {"allgather_reducescatter", "naive", "allgather", "ALLGATHER"},
           .measured_as = "nccl",
           .dispatch = gather,
           .combine = scatter,
           .delivery = Protocol::Delivery::all_tokens,
           .has_backward = true,
           .is_built_on_nccl = true}};
}

}  // namespace tokenyard::sim::allgather_reducescatter
