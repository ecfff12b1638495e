#include "sim/step/step.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/parallel.h"
#include "sim/step/layout.h"
#include "sim/step/memory.h"
#include "sim/step/op_timer.h"

namespace tokenyard::sim {
namespace {

using Parts = std::vector<StepPart>;

/// Adds so many calls to the part of that name.
void add(Parts& parts, std::string_view name, Seconds time, const Confidence& confidence,
         const std::string& bottleneck, double calls) {
  auto part = std::ranges::find(parts, name, &StepPart::name);
  if (part == parts.end()) part = parts.insert(part, {name});
  part->sum.add(time * calls, confidence);
  part->basis = name_of(part->sum.confidence.basis);
  if (time <= part->longest_call) return;
  part->longest_call = time;
  part->bottleneck = bottleneck;
}

Seconds sum_of(const Parts& parts) {
  Seconds time;
  for (const StepPart& part : parts) time += part.sum.time;
  return time;
}

/// A GEMM has one for its input's gradient and one for its weights'. Attention works its scores
/// out again: five products for the forward pass's two.
double backward_over_forward(const Op& op) {
  if (std::holds_alternative<AttentionOp>(op)) return 2.5;
  return std::holds_alternative<CollectiveOp>(op) ? 1 : 2;
}

/// One data-parallel rank's work that no routing changes.
struct FixedWork {
  Parts parts = {};
  std::array<std::vector<Span>, 2> chains = {};  ///< Forward and backward.
};

FixedWork fixed_work(const OpGraph& graph, const OpTimer& timer, const SystemCosts& system,
                     const RankBatch& batch, std::size_t passes, double calls) {
  FixedWork work;
  for (const OpChain& chain : graph.chains) {
    for (std::vector<Span>& spans : work.chains) spans.emplace_back();
    for (const OpNode& node : chain.ops) {
      const std::optional<Op> op = sized(node, batch);
      if (!op) continue;
      const OpTime own = timer.time(*op);
      const Span span = system.span_of(own.cost);
      for (std::size_t pass = 0; pass < passes; ++pass) {
        const double times = pass == 0 ? 1 : backward_over_forward(*op);
        work.chains.at(pass).back().add(span, times);
        add(work.parts, node.part, span.time, own.confidence, own.bottleneck,
            times * calls * real(chain.repeat));
      }
    }
  }
  return work;
}

/// The ranks that hold the same weights sum their gradients, update a part each, and gather.
Seconds add_update(Parts& parts, const Scenario& scenario, const Weights& weights,
                   const OpTimer& timer, const SystemCosts& system) {
  const Seconds before = sum_of(parts);
  const auto run = [&](std::string_view part, const Op& op) {
    const OpTime own = timer.time(op);
    add(parts, part, system.span_of(own.cost).time, own.confidence, own.bottleneck, 1);
  };
  for (const auto& [count, stride] :
       {std::pair{weights.experts + weights.replicas, scenario.moe_group_size()},
        std::pair{weights.others, scenario.parallel.tensor}}) {
    const Groups peers{scenario.cluster.ranks() / stride, stride};
    if (peers.size > 1) {
      run("data_parallel",
          CollectiveOp{Collective::Kind::reduce_scatter, peers, gradient_size, count});
      run("data_parallel",
          CollectiveOp{Collective::Kind::all_gather, peers, bf16_format.row(1), count});
    }
    run("optimizer",
        Elementwise{(optimizer_size * 2 + gradient_size) * (count / real(peers.size)), 1, 1});
  }
  return sum_of(parts) - before;
}

/// The longest part, once what the overlap saves is taken off dispatch and combine.
std::string bottleneck_of(const StepResult& result) {
  const auto is_exchange = [](const StepPart& part) {
    return part.name == "dispatch" || part.name == "combine";
  };
  Seconds exchange;
  for (const StepPart& part : result.parts)
    exchange += is_exchange(part) ? part.sum.time : Seconds{};
  const auto time_of = [&](const StepPart& part) {
    if (!is_exchange(part) || exchange == Seconds{}) return part.sum.time;
    return part.sum.time * std::clamp(1 - result.overlap / exchange, 0.0, 1.0);
  };
  const StepPart& longest = *std::ranges::max_element(result.parts, {}, time_of);
  return fmt::format("{}, {:.0f}% of the step{}{}", longest.name,
                     100 * (time_of(longest) / result.time), longest.bottleneck.empty() ? "" : ": ",
                     longest.bottleneck);
}

/// All that the draws of a step share.
struct Iterations {
  const OpGraph& graph;
  const OpTimer& timer;
  const SystemCosts& system;
  const FixedWork& fixed;
  StreamRules rules;
  double count;

  double calls() const { return count * real(rules.micro_batches); }
};

void add_layer(StepResult& result, const LayerResult& layer, const Iterations& iterations,
               double share_of_layers) {
  for (const auto& [name, part, member] : layer_phases) {
    const Phase& phase = layer.*member;
    add(result.parts, name, iterations.system.span_of(iterations.timer.cost_of(phase, part)).time,
        phase.confidence, phase.bottleneck, iterations.calls());
  }
  result.mean_imbalance += layer.rank_imbalance.max_over_mean * share_of_layers;
  result.worst_imbalance = std::max(result.worst_imbalance, layer.rank_imbalance.max_over_mean);
}

/// Runs each pass with the layers at `places`.
void add_draw(StepResult& result, const Iterations& iterations, const StepLayers& layers,
              const std::vector<std::size_t>& places) {
  const auto& [graph, timer, system, fixed, rules, count] = iterations;
  Seconds host;
  Seconds launching;
  for (std::size_t pass = 0; pass < layers.by_pass.size(); ++pass) {
    const std::vector<LayerResult>& drawn = layers.by_pass[pass];
    std::vector<Span> spans;
    for (const Task& task : graph.tasks) {
      const LayerPart* part = graph.chains[task.chain].routed();
      spans.push_back(part != nullptr
                          ? system.span_of(timer.cost_of(drawn[places[task.moe_layer]], *part))
                          : fixed.chains.at(pass)[task.chain]);
      launching += rules.launch * (spans.back().launches * iterations.calls());
    }
    const Seconds time = run_streams(graph, spans, rules);
    result.time += time * count;
    host += time - run_streams(graph, spans, {rules.micro_batches, rules.slowdown});
    for (const std::size_t place : places)
      add_layer(result, drawn[place], iterations,
                1 / real(std::ssize(places) * std::ssize(layers.by_pass)));
  }
  add(result.parts, "host", host, {},
      rules.launch > Seconds{} ? "launches, without CUDA graphs" : "gaps in CUDA graphs", count);
  // Rounding is no overlap.
  if (std::abs(sum_of(result.parts) / result.time - 1) > 1e-9)
    result.overlap = sum_of(result.parts) - result.time;
  result.bottleneck = launching > result.time * 0.9
                          ? fmt::format("the host, which launches kernels for {:.0f}% of the step",
                                        100 * (launching / result.time))
                          : bottleneck_of(result);
}

Confidence confidence_of(const Parts& parts, const Scenario& scenario) {
  const Topology& topology = scenario.cluster.topology;
  TimeSum all;
  for (const StepPart& part : parts) all.add(part.sum.time, part.sum.confidence);
  Confidence whole = all.confidence;
  if (scenario.is_training()) {
    whole.basis = Confidence::Provenance::unmeasured;
    whole.error = std::max(whole.error, topology.calibration->unmeasured_error);
    whole.reasons.insert(whole.reasons.begin(),
                         "the operators are fitted to measurements, but no training step is: see "
                         "docs/accuracy.md");
    return whole;
  }
  const Confidence served =
      confidence_in({{engine_subject(serving_subject, scenario.engine(), topology.gpu),
                      std::string(serving_subject)}},
                    *topology.calibration);
  whole.basis = std::max(whole.basis, served.basis);
  whole.error = std::max(whole.error, served.error);
  return whole;
}

}  // namespace

StepLayers simulate_layers(const Scenario& scenario, const Step& step,
                           const ClusterModel& cluster_model, const TrafficCache& traffic) {
  std::vector<ExchangeCall> calls = {ExchangeCall(scenario)};
  if (scenario.is_training()) calls.push_back(backward_pass(calls[0]));
  StepLayers all;
  std::map<std::pair<Index, Index>, std::size_t> place_of;
  std::vector<std::pair<Index, Index>> drawn;
  for (Index draw = 0; draw < step.draws; ++draw) {
    std::vector<std::size_t>& places = all.by_draw.emplace_back();
    for (Index layer = 0; layer < scenario.model.moe_layers; ++layer) {
      const auto [entry, is_new] =
          place_of.try_emplace(drawn_as(traffic.spec(), layer, draw), drawn.size());
      if (is_new) drawn.push_back(entry->first);
      places.push_back(entry->second);
    }
  }
  for (const ExchangeCall& call : calls) {
    const Layer layer(call, cluster_model);
    std::vector<LayerResult>& results = all.by_pass.emplace_back(drawn.size());
    for_each_index(std::ssize(drawn), [&](Index i) {
      results[i] = layer.simulate(*traffic.of(drawn[i].first, drawn[i].second));
    });
  }
  return all;
}

StepResult sum_step(const Scenario& scenario, const Step& step, const ClusterModel& cluster_model,
                    const StepLayers& layers) {
  const OpGraph graph = forward_graph(scenario, step);
  const OpTimer timer(scenario, cluster_model);
  const SystemCosts system(scenario.cluster.topology, scenario.engine());
  const Index chunks = scenario.chunks();
  const double batches = real(step.accumulation * chunks);
  const double calls = batches * real(step.micro_batches);

  // All ranks meet in every MoE layer, so the slowest sets the pace.
  const std::vector<RankBatch> ranks = reduced(batch_of(scenario, step));
  FixedWork fixed;
  for (const RankBatch& rank : busiest(ranks)) {
    FixedWork own = fixed_work(graph, timer, system, micro_batch(rank, step.micro_batches),
                               layers.by_pass.size(), calls);
    if (sum_of(own.parts) >= sum_of(fixed.parts)) fixed = std::move(own);
  }
  if (step.attention) std::ranges::find(fixed.parts, "attention", &StepPart::name)->basis = "given";
  const Seconds update =
      scenario.is_training()
          ? add_update(fixed.parts, scenario, weights_of(scenario, step), timer, system)
          : Seconds{};
  const StreamRules rules =
      timer.rules(step, std::ranges::max(ranks, {}, &RankBatch::tokens).tokens(), system);

  const Iterations iterations{graph, timer, system, fixed, rules, batches};
  std::vector<StepResult> draws(step.draws, {fixed.parts, {}, update});
  for (Index draw = 0; draw < step.draws; ++draw)
    add_draw(draws[draw], iterations, layers, layers.by_draw[draw]);
  std::ranges::sort(draws, std::less<>(), &StepResult::time);
  StepResult result = draws[step.draws / 2];
  result.chunks = chunks;
  result.worst_time = draws.back().time;
  result.worst_imbalance =
      std::ranges::max(draws, {}, &StepResult::worst_imbalance).worst_imbalance;
  result.confidence = confidence_of(result.parts, scenario);
  for (const RankBatch& rank : ranks)
    result.tokens_per_gpu += rank.tokens() * batches / real(scenario.cluster.ranks());
  return result;
}

}  // namespace tokenyard::sim
