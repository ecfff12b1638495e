// NCCL's own all-to-all: one copy for each (token, expert), straight to its rank.
#include "sim/ops/collectives/collective.h"
#include "sim/ops/exchange/flows.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::alltoall {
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

}  // namespace

std::vector<Protocol> protocols() {
  return {{.name = "alltoall",
           .aliases = {"AllToAllTokenDispatcher", "TorchAOTokenDispatcher"},
           .measured_as = "nccl",
           .dispatch = send_out,
           .combine = send_back,
           .delivery = Protocol::Delivery::rows_by_expert,
           .has_backward = true,
           .leaves_out = "exchanging counts, sorting rows by expert and summing them",
           .is_built_on_nccl = true}};
}

}  // namespace tokenyard::sim::alltoall
