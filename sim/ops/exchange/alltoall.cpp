// NCCL's own all-to-all: one copy for each (token, expert), straight to its rank.
#include "sim/ops/collectives/collective.h"
#include "sim/ops/exchange/flows.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::alltoall {
namespace {

/// Where several GPUs split each expert, each exchanges with its like in the other parts. Then they
/// gather the rows that they got, as Megatron does; and going back, scatter them first.
Schedule send(bool is_out, const Exchange& exchange) {
  const Index slices = exchange.call.expert_tensor;
  std::vector<std::vector<Flow>> rounds = {per_slot(exchange.traffic)};
  if (slices > 1) {
    const std::vector<Flow> between_parts = std::exchange(rounds[0], {});
    rounds.emplace_back();
    const std::vector<Index> rows = exchange.traffic.rank_loads();
    for (Index slice = 0; slice < slices; ++slice) {
      for (const auto& [source, target, messages] : between_parts) {
        add_flow(rounds[0], source * slices + slice, target * slices + slice,
                 (messages + slice) / slices);
      }
      for (Index gpu = 0; gpu < exchange.cluster().ranks(); ++gpu) {
        if (gpu % slices != slice)
          add_flow(rounds[1], gpu, gpu - gpu % slices + slice, rows[gpu / slices] / slices);
      }
    }
  }
  if (!is_out) std::ranges::reverse(rounds);
  Schedule schedule;
  for (std::vector<Flow>& flows : rounds) {
    append(schedule,
           nccl_send_receive(exchange.cluster(),
                             {.payload = is_out ? exchange.dispatch_row() : exchange.combine_row(),
                              .flows = is_out ? std::move(flows) : reversed(std::move(flows))}));
  }
  return schedule;
}

}  // namespace

std::vector<Protocol> protocols() {
  return {{.name = "alltoall",
           .aliases = {"AllToAllTokenDispatcher", "TorchAOTokenDispatcher"},
           .measured_as = "nccl",
           .dispatch = std::bind_front(send, true),
           .combine = std::bind_front(send, false),
           .delivery = Protocol::Delivery::rows_by_expert,
           .has_backward = true,
           .leaves_out = "exchanging counts, sorting rows by expert and summing them",
           .is_built_on_nccl = true}};
}

}  // namespace tokenyard::sim::alltoall
