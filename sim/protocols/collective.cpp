// Exchanges made of NCCL's own calls. `alltoall` sends one copy for each (token, expert), straight
// to its rank. `allgather-reducescatter` gives every token to every rank, whatever the routing.
#include "sim/collectives/collective.h"

#include "registry/protocols.h"
#include "sim/protocols/flows.h"

namespace tokenyard {
namespace {

Schedule send_out(const Exchange& exchange) {
  return in_sequence(nccl_send_receive(exchange.cluster(), {.payload = exchange.dispatch_row(),
                                                            .flows = per_slot(exchange.traffic)}));
}

Schedule send_back(const Exchange& exchange) {
  return in_sequence(nccl_send_receive(
      exchange.cluster(),
      {.payload = exchange.combine_row(), .flows = reversed(per_slot(exchange.traffic))}));
}

Schedule gather(const Exchange& exchange) {
  // Each slot's id and weight travel too, in the same group of calls.
  const Bytes routing{8 * real(exchange.scenario.model.top_k)};
  return by_nccl(exchange, Collective::Kind::all_gather,
                 (exchange.dispatch_row() + routing) * exchange.tokens());
}

Schedule scatter(const Exchange& exchange) {
  return by_nccl(exchange, Collective::Kind::reduce_scatter,
                 exchange.combine_row() * exchange.tokens());
}

}  // namespace

std::vector<Protocol> collective_protocols() {
  return {{.name = "alltoall",
           .measured_as = "nccl",
           .dispatch = send_out,
           .combine = send_back,
           .delivery = Protocol::Delivery::rows_by_expert,
           .has_backward = true,
           .leaves_out = "exchanging counts, sorting rows by expert and summing them",
           .is_built_on_nccl = true},
          {.name = "allgather-reducescatter",
           .measured_as = "nccl",
           .dispatch = gather,
           .combine = scatter,
           .delivery = Protocol::Delivery::all_tokens,
           .has_backward = true,
           .is_built_on_nccl = true}};
}

}  // namespace tokenyard
