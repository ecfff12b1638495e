// MindSpeed-MM: counts by all-gather, which the host reads, and then all-to-all-v between
// permutations. MC2 cuts each exchange into a round for each local expert, and overlaps the rounds
// with that expert's product. Ascend's collective library is timed as NCCL.
#include "reference/contracts/mindspeed/mindspeed.h"

#include "sim/ops/collectives/collective.h"
#include "sim/ops/exchange/flows.h"
#include "sim/ops/exchange/hardware.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::mindspeed {
namespace {

Stage local(std::string_view name, Leg leg) {
  return with_leg({name, {"exchange", "nccl"}, {{"startup"}}}, std::move(leg));
}

Stage permute(const Exchange& exchange) {
  return local("permute", tokens_and_slots(exchange, exchange.dispatch_row()));
}
Stage sum(const Exchange& exchange) {
  return local("sum", tokens_and_slots(exchange, exchange.combine_row()));
}
Stage sort(const Exchange& exchange, Bytes row) {
  return local("sort", touching(exchange.traffic.rank_loads(), row * 2));
}

Stage send(const Exchange& exchange, Bytes row, std::vector<Flow> flows, Index rounds) {
  Leg leg{.payload = row, .flows = std::move(flows)};
  leg.chains = {{"starting rounds", {{"startup", real(rounds - 1)}}}};
  return nccl_send_receive(exchange.cluster(), std::move(leg));
}
Stage send_out(const Exchange& exchange, Index rounds) {
  return send(exchange, exchange.dispatch_row(), per_slot(exchange.traffic), rounds);
}
Stage send_back(const Exchange& exchange, Index rounds) {
  return send(exchange, exchange.combine_row(), reversed(per_slot(exchange.traffic)), rounds);
}

template <Index Waits>
Schedule gather_counts(const Exchange& exchange) {
  const Bytes counts{8 * real(exchange.call.physical_experts)};
  return in_sequence(by_nccl(exchange, Collective::Kind::all_gather, counts), host_waits(Waits));
}

Schedule dispatch(const Exchange& exchange) {
  return in_sequence(permute(exchange), send_out(exchange, 1),
                     sort(exchange, exchange.dispatch_row()));
}
Schedule combine(const Exchange& exchange) {
  return in_sequence(sort(exchange, exchange.combine_row()), send_back(exchange, 1), sum(exchange));
}

Schedule mc2_dispatch(const Exchange& exchange) {
  return in_sequence(permute(exchange), send_out(exchange, exchange.call.max_local_experts()));
}
Schedule mc2_combine(const Exchange& exchange) {
  return in_sequence(send_back(exchange, exchange.call.max_local_experts()), sum(exchange));
}

Schedule mc2_layer(const Exchange& exchange) {
  const Experts experts = exchange.experts();
  const Index rounds = exchange.call.max_local_experts();
  // Backward, half of the products are the weights' gradients, which overlap nothing.
  const double overlapped = exchange.call.backward ? 0.5 : 1;
  const auto gemms = [&](Experts::Matrices matrices, double share) {
    Leg leg = experts.gemms(matrices);
    for (Work& work : leg.work) work.amount *= share;
    for (Chain& chain : leg.chains) {
      for (Term& term : chain.terms) term.amount *= share;
    }
    return leg;
  };
  const auto beside = [&](Stage stage, Experts::Matrices matrices) {
    const Kernel costs = experts.costs();
    stage.kernel.insert(stage.kernel.begin(), costs.begin(), costs.end());
    stage.chunks = real(rounds);
    return with_leg(std::move(stage), gemms(matrices, overlapped));
  };
  return in_sequence(permute(exchange),
                     beside(send_out(exchange, rounds), Experts::Matrices::first), experts.passes(),
                     with_leg({"weight gradients", experts.costs()},
                              gemms(Experts::Matrices::both, 1 - overlapped)),
                     beside(send_back(exchange, rounds), Experts::Matrices::second), sum(exchange));
}

}  // namespace

std::vector<Protocol> protocols() {
  return {{.name = "mindspeed",
           .prepare = gather_counts<3>,
           .dispatch = dispatch,
           .combine = combine,
           .requirements = reference::mindspeed::alltoall_requirements,
           .delivery = Protocol::Delivery::rows_by_expert,
           .has_backward = true,
           .is_built_on_nccl = true,
           .permutes = true},
          {.name = "mindspeed-mc2",
           .prepare = gather_counts<4>,
           .dispatch = mc2_dispatch,
           .combine = mc2_combine,
           .fused = mc2_layer,
           .requirements = reference::mindspeed::mc2_requirements,
           .delivery = Protocol::Delivery::rows_by_expert,
           .has_backward = true,
           .hardware = runs_on<Hardware{.gpus = Hardware::Gpus::ascend}>,
           .is_built_on_nccl = true,
           .permutes = true}};
}

}  // namespace tokenyard::sim::mindspeed
