#include "sim/step/step.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/parallel.h"
#include "sim/step/layout.h"
#include "sim/step/op_timer.h"

namespace tokenyard::sim {
namespace {

/// One data-parallel rank's work that no routing changes.
struct FixedWork {
  StepParts parts = {};
  std::vector<Span> chains = {};
};

FixedWork fixed_work(const OpGraph& graph, const OpTimer& timer, const SystemCosts& system,
                     const RankBatch& batch, double calls) {
  FixedWork work;
  for (const OpChain& chain : graph.chains) {
    Span& whole = work.chains.emplace_back();
    for (const OpNode& node : chain.ops) {
      const std::optional<Op> op = sized(node, batch);
      if (!op) continue;
      const OpTime own = timer.time(*op);
      const Span span = system.span_of(own.cost);
      whole.add(span);
      add(work.parts, node.part, span.time, own.confidence, own.bottleneck,
          calls * real(chain.repeat));
    }
  }
  return work;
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

/// Runs the graph with the layers at `places`.
void add_draw(StepResult& result, const Iterations& iterations,
              const std::vector<LayerResult>& drawn, const std::vector<std::size_t>& places) {
  const auto& [graph, timer, system, fixed, rules, count] = iterations;
  Seconds launching;
  std::vector<Span> spans;
  for (const Task& task : graph.tasks) {
    const LayerPart* part = graph.chains[task.chain].routed();
    spans.push_back(part != nullptr
                        ? system.span_of(timer.cost_of(drawn[places[task.moe_layer]], *part))
                        : fixed.chains[task.chain]);
    launching += rules.launch * (spans.back().launches * iterations.calls());
  }
  const Seconds time = run_streams(graph, spans, rules);
  result.time = time * count;
  const Seconds host = time - run_streams(graph, spans, {rules.micro_batches, rules.slowdown});
  for (const std::size_t place : places)
    add_layer(result, drawn[place], iterations, 1 / real(std::ssize(places)));
  add(result.parts, "host", host, {},
      rules.launch > Seconds{} ? "launches, without CUDA graphs" : "gaps in CUDA graphs", count);
  conclude(result);
  if (launching > result.time * 0.9) {
    result.bottleneck = fmt::format("the host, which launches kernels for {:.0f}% of the step",
                                    100 * (launching / result.time));
  }
}

Confidence confidence_of(const StepParts& parts, const Scenario& scenario) {
  const Topology& topology = scenario.cluster.topology;
  TimeSum all;
  // The reasons for doubt that matter most come first.
  std::multimap<double, const TimeSum*> by_doubt;
  for (const StepPart& part : parts)
    by_doubt.emplace(-part.sum.time.value * part.sum.confidence.error, &part.sum);
  for (const auto& entry : by_doubt) all.add(entry.second->time, entry.second->confidence);
  Confidence whole = all.confidence;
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
  const bool is_slow =
      cluster_model.solver != Solver::bound && !scenario.simulation.solver &&
      scenario.moe_group_size() * scenario.stage_ranks() > pairs_for_sharing_all_layers;
  const Index layers = scenario.model.moe_layers;
  const Index few = std::min(layers, layers_shared_beyond);
  const auto stand_in = [&](Index layer, Index draw) {
    if (!is_slow) return drawn_as(traffic.spec(), layer, draw);
    return drawn_as(traffic.spec(), layer % few * layers / few, 0);
  };
  StepLayers all;
  std::map<std::pair<Index, Index>, std::size_t> place_of;
  std::vector<std::pair<Index, Index>> drawn;
  for (Index draw = 0; draw < step.draws; ++draw) {
    std::vector<std::size_t>& places = all.by_draw.emplace_back();
    for (Index layer = 0; layer < scenario.model.moe_layers; ++layer) {
      const auto [entry, is_new] = place_of.try_emplace(stand_in(layer, draw), drawn.size());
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
  const double batches = real(chunks);
  const double calls = batches * real(step.micro_batches);

  // All ranks meet in every MoE layer, so the slowest sets the pace.
  const std::vector<RankBatch> ranks = reduced(batch_of(scenario, step));
  FixedWork fixed;
  for (const RankBatch& rank : busiest(ranks)) {
    FixedWork own = fixed_work(graph, timer, system, micro_batch(rank, step.micro_batches), calls);
    if (sum_of(own.parts) >= sum_of(fixed.parts)) fixed = std::move(own);
  }
  if (step.attention) std::ranges::find(fixed.parts, "attention", &StepPart::name)->basis = "given";
  const StreamRules rules =
      timer.rules(step, std::ranges::max(ranks, {}, &RankBatch::tokens).tokens(), system);

  const Iterations iterations{graph, timer, system, fixed, rules, batches};
  std::vector<StepResult> draws(step.draws, {fixed.parts});
  for (Index draw = 0; draw < step.draws; ++draw)
    add_draw(draws[draw], iterations, layers.by_pass[0], layers.by_draw[draw]);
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
