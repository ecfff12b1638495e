#include "sim/step/op_timer.h"

#include <boost/algorithm/string/erase.hpp>

#include "sim/ops/collectives/nccl_choice.h"
#include "sim/ops/collectives/patterns.h"
#include "sim/ops/exchange/engine_defaults.h"

namespace tokenyard::sim {
namespace {

// The most tokens of a prefill that each engine runs in CUDA graphs by default, in the order of
// Engine: SGLang 1.0's and vLLM 0.36's largest captured batches.
constexpr std::array<double, 5> max_graph_tokens = {2048, 512, 0, 0, 0};

double exchange_share_of(const Protocol& protocol, const ExchangeCall& call) {
  const Gpu& gpu = call.cluster.topology.gpu;
  const double taken = protocol.is_built_on_nccl ? nccl::assumptions_for(gpu.generation).channels
                                                 : real(sms_of(protocol, call));
  return protocol.fused == nullptr && taken < real(gpu.sms) && call.cluster.ranks() > 1
             ? taken / real(gpu.sms)
             : 0;
}

OpCost cost_of_call(OpKind kind, const Phase& phase, double launches) {
  OpCost cost(kind, phase.timeline);
  cost.busy = phase.timeline.duration - phase.timeline.latency;
  cost.launches = launches;
  return cost;
}

}  // namespace

OpTimer::OpTimer(const Scenario& scenario, const ClusterModel& cluster_model)
    : scenario_(scenario),
      topology_(scenario.cluster.topology),
      cluster_{cluster_model.fabric, cluster_model.solver, rates_of(topology_)},
      // At every exchange, all wait for the slowest.
      one_gpu_{Fabric({topology_, 1, 1, {{Fault::Part::gpu, 0, cluster_.fabric.slowest_gpu()}}}, 0),
               Solver::bound, cluster_.rates},
      protocol_(protocol_of(scenario.exchange)),
      exchange_share_(exchange_share_of(protocol_, ExchangeCall(scenario))) {}

template <class Kernel>
OpTime OpTimer::time_of(const Kernel& kernel) const {
  const Device device{topology_, scenario_.engine()};
  const Phase phase = phase_of(schedule_of(kernel, device), one_gpu_, topology_.constants);
  const OpKind kind = std::is_same_v<Kernel, AttentionOp> ? OpKind::attention : OpKind::dense;
  return {cost_of_call(kind, phase, launches_of(kernel, device)),
          confidence_in(features_of(kernel, device), *topology_.calibration),
          boost::erase_first_copy(phase.bottleneck, " of rank 0")};
}

OpTime OpTimer::time_of(const CollectiveOp& op) const {
  const Cluster group = cluster_of(op.groups, scenario_.cluster);
  const Fabric own(group, 0);
  const Collective call = engine_collective(scenario_.engine(), op.kind, op.per_row * op.rows);
  const Phase phase = phase_of(in_every_group(fastest_schedule(call, group, own).schedule,
                                              op.groups, cluster_.fabric.ranks()),
                               cluster_, topology_.constants);
  return {cost_of_call(OpKind::collective, phase, 1),
          confidence_in(features_of(call, group), *topology_.calibration), phase.bottleneck};
}

OpTime OpTimer::time_to_next_stage(Bytes size) const {
  const Groups groups{scenario_.parallel.pipeline, scenario_.stage_ranks()};
  Leg leg{.payload = size};
  for (Index stage = 0; stage < groups.size; ++stage)
    add_flow(leg.flows, stage, (stage + 1) % groups.size, 1);
  const Phase phase = phase_of(
      in_every_group(
          in_sequence(nccl_send_receive(cluster_of(groups, scenario_.cluster), std::move(leg))),
          groups, cluster_.fabric.ranks()),
      cluster_, topology_.constants);
  return {cost_of_call(OpKind::collective, phase, 1), {}, phase.bottleneck};
}

OpTime OpTimer::time_of(const GivenTime& given) const {
  OpCost cost;
  cost.given = cost.busy = given.time / cluster_.fabric.slowest_gpu();
  return {cost};
}

OpTime OpTimer::time(const Op& op) const {
  return std::visit([this](const auto& own) { return this->time_of(own); }, op);
}

OpCost OpTimer::cost_of(const Phase& phase, LayerPart part) const {
  return {part == LayerPart::experts   ? OpKind::experts
          : protocol_.is_built_on_nccl ? OpKind::collective
                                       : OpKind::exchange,
          phase.timeline};
}

OpCost OpTimer::cost_of(const LayerResult& layer, LayerPart part) const {
  // Top-k, a cast, the permutation, two GEMMs with the activation between them, and the sum.
  constexpr double expert_launches = 7;
  if (protocol_.fused != nullptr) {
    OpCost cost;
    if (part != LayerPart::experts) return cost;
    for (const auto& [name, own, member] : layer_phases)
      cost.add(cost_of(layer.*member, own), layer.time() / (layer.time() + layer.overlap));
    cost.busy = layer.time();
    cost.launches = 2;
    return cost;
  }
  const Phase& phase = layer.*std::ranges::find(layer_phases, part, &LayerPhase::part)->member;
  const Seconds time = phase.timeline.duration;
  OpCost cost = cost_of(phase, part);
  const bool computes = part == LayerPart::experts;
  // Without SMs of its own, an exchange frees the GPU only while it waits for the network.
  cost.busy = computes ? time : exchange_share_ > 0 ? Seconds{} : phase.without_network;
  cost.launches = computes ? expert_launches : time > Seconds{} ? 1 : 0;
  return cost;
}

StreamRules OpTimer::rules(const Step& step, double tokens, const SystemCosts& system) const {
  // A graph cannot hold a wait for the host, as for the counts of a high-throughput exchange.
  const bool waits_for_host = protocol_.has_backward && protocol_.prepare != nullptr;
  const bool is_captured =
      !waits_for_host &&
      (scenario_.is_decode() ||
       tokens <= max_graph_tokens.at(static_cast<std::size_t>(scenario_.engine())));
  StreamRules rules = system.rules(step.cuda_graphs.value_or(is_captured));
  rules.micro_batches = step.micro_batches;
  // Servers set those SMs aside for the whole pass.
  if (step.micro_batches > 1) rules.slowdown = 1 / (1 - exchange_share_);
  return rules;
}

}  // namespace tokenyard::sim
