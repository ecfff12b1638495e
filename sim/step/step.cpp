#include "sim/step/step.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <numeric>

#include "core/parallel.h"
#include "sim/config/groups.h"
#include "sim/ops/collectives/nccl_choice.h"
#include "sim/ops/exchange/protocol.h"
#include "sim/ops/roofline.h"
#include "sim/step/memory.h"

namespace tokenyard::sim {
namespace {

using Parts = std::vector<StepPart>;

/// Adds so many calls to the part of that name.
void add(Parts& parts, std::string_view name, const Phase& call, double calls,
         std::string_view basis = {}) {
  if (calls == 0) return;
  auto part = std::ranges::find(parts, name, &StepPart::name);
  if (part == parts.end()) part = parts.insert(part, {name});
  part->sum.add(call.timeline.duration * calls, call.confidence);
  part->basis = basis.empty() ? name_of(part->sum.confidence.basis) : basis;
  if (call.timeline.duration <= part->longest_call) return;
  part->longest_call = call.timeline.duration;
  part->bottleneck = call.bottleneck;
}

Seconds sum_of(const Parts& parts) {
  Seconds time;
  for (const StepPart& part : parts) time += part.sum.time;
  return time;
}

/// The work of a step that no routing changes.
class FixedWork {
 public:
  FixedWork(const Scenario& scenario, const Step& step, const ClusterModel& cluster_model)
      : scenario_(scenario),
        step_(step),
        cluster_model_{cluster_model.fabric, cluster_model.solver, rates_of(topology())},
        // At every exchange, all wait for the slowest.
        one_gpu_{
            Fabric({topology(), 1, 1, {{Fault::Part::gpu, 0, cluster_model.fabric.slowest_gpu()}}},
                   0),
            Solver::bound, cluster_model_.rates},
        tokens_(real(scenario.workload.tokens_per_rank) / real(step.micro_batches)),
        group_tokens_(tp_group_tokens(scenario) / real(step.micro_batches)) {}

  /// Adds one pass of all batches. Returns what one micro-batch spends in it around each exchange.
  Seconds add_pass(Parts& parts, bool backward) const {
    const Model& model = scenario_.model;
    const double calls = real(step_.micro_batches * step_.accumulation);
    const auto product = [&](std::string_view name, const Gemms& matrices, double tokens,
                             const QuantFormat& format, Index layers, double launches = 1) {
      if (matrices.weights == 0) return;
      const double times = backward ? 2 : 1;
      add(parts, name,
          on_gpu(gemm_roofline(matrices, tokens, format, topology().gpu) * times, launches * times),
          real(layers) * calls, "roofline");
    };
    const Seconds start = sum_of(parts);
    if (step_.attention) {
      Phase given;
      given.timeline.duration =
          *step_.attention * (backward ? 2 : 1) / cluster_model_.fabric.slowest_gpu();
      add(parts, "attention", given, real(model.attention_layers() * step_.accumulation), "given");
    }
    for (const Attention& kind : step_.attention ? std::vector<Attention>{} : model.attention) {
      // Backward, the scores are worked out again: five products for the forward pass's two.
      const Roofline work =
          attention_roofline(kind, tensor(), group_tokens_, step_) * (backward ? 2.5 : 1);
      add(parts, "attention", on_gpu(work, 1), real(kind.layers) * calls, "roofline");
      product("projections", projections(kind, model.hidden_size, tensor()), group_tokens_,
              model.format, kind.layers);
    }
    // Each rank has its own tokens between layers, and all of its group's within one.
    const Bytes rows = bf16_format.row(model.hidden_size) * group_tokens_;
    const Groups group{tensor()};
    const double layers = real(model.attention_layers()) * calls;
    add_collective(parts, "tensor_parallel", Collective::Kind::all_gather, rows, group, layers);
    add_collective(parts, "tensor_parallel", Collective::Kind::reduce_scatter, rows, group, layers);
    const Seconds in_every_layer = sum_of(parts) - start;

    product("gate", router_gemms(model), tokens_, bf16_format, model.moe_layers, 0);
    product("shared_experts", shared_experts(model), tokens_, model.format, model.moe_layers);
    const Seconds in_moe_layers = sum_of(parts) - start - in_every_layer;

    product("dense_layers", dense_layer(scenario_), group_tokens_, model.format,
            model.dense_layers);
    add_collective(parts, "tensor_parallel", Collective::Kind::all_reduce, rows, group,
                   real(model.dense_layers) * calls);
    product("output_head", lm_head(scenario_), logit_rows(step_, group_tokens_), bf16_format, 1);
    return (in_every_layer / real(model.moe_layers + model.dense_layers) +
            in_moe_layers / real(model.moe_layers)) /
           calls;
  }

  /// The ranks that hold the same weights sum their gradients, update a part each, and gather.
  void add_update(Parts& parts) const {
    const Index ranks = scenario_.cluster.ranks();
    const Weights weights = weights_of(scenario_);
    for (const auto& [count, stride] :
         {std::pair{weights.experts + weights.replicas, scenario_.expert_group_size()},
          std::pair{weights.others + weights.unquantised, tensor()}}) {
      const Groups peers{ranks / stride, stride};
      add_collective(parts, "data_parallel", Collective::Kind::reduce_scatter,
                     gradient_size * count, peers, 1);
      add_collective(parts, "data_parallel", Collective::Kind::all_gather,
                     size_of(count, bf16_format), peers, 1);
      const Bytes touched = (optimizer_size * 2 + gradient_size) * (count / real(peers.size));
      add(parts, "optimizer", on_gpu({0, touched}, 1), 1, "roofline");
    }
  }

 private:
  const Topology& topology() const { return scenario_.cluster.topology; }
  Index tensor() const { return scenario_.parallel.tensor; }

  Phase on_gpu(const Roofline& work, double launches) const {
    Phase phase = phase_of({work.stage(launches)}, one_gpu_, topology().constants);
    boost::erase_first(phase.bottleneck, " of rank 0");
    phase.confidence = {Confidence::Provenance::unmeasured,
                        topology().calibration->unmeasured_error,
                        {"a roofline is an estimate: no time of that work has been measured"}};
    return phase;
  }

  void add_collective(Parts& parts, std::string_view name, Collective::Kind kind, Bytes size,
                      Groups groups, double calls) const {
    if (groups.size == 1 || size == Bytes{0}) return;
    const Cluster group = cluster_of(groups, scenario_.cluster);
    const Collective collective{"nccl", kind, size};
    Phase phase =
        phase_of(in_every_group(fastest_schedule(collective, group, Fabric(group, 0)).schedule,
                                groups, cluster_model_.fabric.ranks()),
                 cluster_model_, topology().constants);
    phase.confidence = confidence_in(features_of(collective, group), *topology().calibration);
    add(parts, name, phase, calls);
  }

  const Scenario& scenario_;
  const Step& step_;
  ClusterModel cluster_model_;
  ClusterModel one_gpu_;
  double tokens_;  ///< Of one micro-batch.
  double group_tokens_;
};

/// One MoE layer with two micro-batches, of which one computes while the other is on the wire.
/// `before` is what one micro-batch computes from one layer's combine to the next one's dispatch.
Seconds two_batch_overlap_time(const ExchangeCall& call, const LayerResult& layer, Seconds before) {
  const Protocol protocol = protocol_of(call.config);
  if (protocol.fused != nullptr) return (before + layer.time()) * 2;

  const Gpu& gpu = call.cluster.topology.gpu;
  const double taken = protocol.is_built_on_nccl ? nccl::assumptions_for(gpu.generation).channels
                                                 : real(sms_of(protocol, call));
  Seconds experts = layer.experts.timeline.duration;
  Seconds out = layer.dispatch.timeline.duration;
  Seconds back = layer.combine.timeline.duration;
  if (taken < real(gpu.sms)) {
    // The exchange runs on SMs of its own, which computing does without.
    const double slowdown = real(gpu.sms) / (real(gpu.sms) - taken);
    before = before * slowdown;
    experts = experts * slowdown;
  } else {
    // It takes all SMs to send and to receive, and frees them only while it waits for the network.
    const Seconds sending = layer.dispatch.without_network;
    const Seconds summing = layer.combine.without_network;
    before += (sending + summing) / 2;
    experts += (sending + summing) / 2;
    out = out - sending;
    back = back - summing;
  }
  // DeepSeek's two schedules. In prefill the micro-batches take turns, stage by stage. In decode
  // one's attention is cut in two, to cover both of the other's exchanges.
  const Seconds in_turns = std::max(before, back) + std::max(before, out) + std::max(experts, out) +
                           std::max(experts, back);
  return std::min(in_turns, (experts + std::max(before, out + back)) * 2);
}

void add_layers(StepResult& result, const ExchangeCall& call, const Step& step,
                const std::vector<LayerResult>& layers, Seconds before) {
  const double calls = real(step.micro_batches * step.accumulation);
  result.mean_imbalance = 0;
  for (const LayerResult& layer : layers) {
    add(result.parts, "dispatch", layer.dispatch, calls);
    add(result.parts, "experts", layer.experts, calls);
    add(result.parts, "combine", layer.combine, calls);
    result.overlap += layer.overlap * calls;
    if (step.micro_batches == 2) {
      result.overlap +=
          ((before + layer.time()) * 2 - two_batch_overlap_time(call, layer, before)) *
          real(step.accumulation);
    }
    result.mean_imbalance += layer.rank_imbalance.max_over_mean / real(call.model.moe_layers);
    result.worst_imbalance = std::max(result.worst_imbalance, layer.rank_imbalance.max_over_mean);
  }
}

/// The longest part, once what the overlap saves is taken off dispatch and combine.
std::string bottleneck_of(const StepResult& result) {
  const auto is_exchange = [](const StepPart& part) {
    return part.name == "dispatch" || part.name == "combine";
  };
  Seconds exchange;
  for (const StepPart& part : result.parts)
    exchange += is_exchange(part) ? part.sum.time : Seconds{};
  const double exposed = std::clamp(1 - result.overlap / exchange, 0.0, 1.0);
  const auto time_of = [&](const StepPart& part) {
    return part.sum.time * (is_exchange(part) ? exposed : 1);
  };
  const StepPart& longest = *std::ranges::max_element(result.parts, {}, time_of);
  return fmt::format("{}, {:.0f}% of the step{}{}", longest.name,
                     100 * (time_of(longest) / result.time), longest.bottleneck.empty() ? "" : ": ",
                     longest.bottleneck);
}

}  // namespace

StepLayers simulate_layers(const Scenario& scenario, const Step& step,
                           const ClusterModel& cluster_model, const TrafficCache& traffic) {
  std::vector<ExchangeCall> calls = {ExchangeCall(scenario)};
  if (scenario.is_training()) calls.push_back(backward_pass(calls[0]));
  StepLayers all;
  for (const ExchangeCall& call : calls) {
    const Layer layer(call, cluster_model);
    auto& draws = all.emplace_back(step.draws, std::vector<LayerResult>(call.model.moe_layers));
    for (Index draw = 0; draw < step.draws; ++draw) {
      for_each_index(call.model.moe_layers,
                     [&](Index i) { draws[draw][i] = layer.simulate(*traffic.of(i, draw)); });
    }
  }
  return all;
}

StepResult sum_step(const Scenario& scenario, const Step& step, const ClusterModel& cluster_model,
                    const StepLayers& layers) {
  const FixedWork fixed(scenario, step, cluster_model);
  StepResult common;
  std::vector<Seconds> before = {fixed.add_pass(common.parts, false)};
  if (scenario.is_training()) {
    before.push_back(fixed.add_pass(common.parts, true));
    fixed.add_update(common.parts);
  }
  const ExchangeCall call(scenario);
  std::vector<StepResult> draws(step.draws, common);
  for (Index draw = 0; draw < step.draws; ++draw) {
    for (std::size_t pass = 0; pass < layers.size(); ++pass)
      add_layers(draws[draw], call, step, layers[pass][draw], before[pass]);
    draws[draw].time = sum_of(draws[draw].parts) - draws[draw].overlap;
  }
  std::ranges::sort(draws, std::less<>(), &StepResult::time);
  StepResult result = draws[step.draws / 2];
  result.worst_time = draws.back().time;
  result.worst_imbalance =
      std::ranges::max(draws, {}, &StepResult::worst_imbalance).worst_imbalance;
  TimeSum all;
  for (const StepPart& part : result.parts) all.add(part.sum.time, part.sum.confidence);
  result.confidence = all.confidence;
  result.confidence.basis = Confidence::Provenance::unmeasured;
  result.confidence.error =
      std::max(all.confidence.error, scenario.cluster.topology.calibration->unmeasured_error);
  result.confidence.reasons.insert(
      result.confidence.reasons.begin(),
      "no whole step is among the measurements, and most published servers "
      "fall short of this estimate: see docs/accuracy.md");
  result.bottleneck = bottleneck_of(result);
  const std::vector<Index> batches = scenario.batches(scenario.workload.tokens_per_rank);
  result.tokens_per_gpu = real(std::reduce(batches.begin(), batches.end()) * step.accumulation) /
                          real(std::ssize(batches));
  return result;
}

}  // namespace tokenyard::sim
