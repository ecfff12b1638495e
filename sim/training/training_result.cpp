#include "sim/training/training_result.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "sim/ops/exchange/engine_defaults.h"
#include "sim/ops/precision.h"
#include "sim/step/layout.h"

namespace tokenyard::sim {
namespace {

constexpr std::array<Choice<TimeKind>, 5> communication = {{{"expert", TimeKind::expert},
                                                            {"tensor", TimeKind::tensor},
                                                            {"context", TimeKind::context},
                                                            {"pipeline", TimeKind::pipeline},
                                                            {"data", TimeKind::data}}};

void add_imbalance(StepResult& step, const StepLayers& layers, std::size_t draw) {
  const std::vector<LayerResult>& drawn = layers.by_pass[0];
  for (const std::size_t place : layers.by_draw[draw]) {
    step.mean_imbalance +=
        drawn[place].rank_imbalance.max_over_mean / real(std::ssize(layers.by_draw[draw]));
  }
  for (const LayerResult& layer : drawn)
    step.worst_imbalance = std::max(step.worst_imbalance, layer.rank_imbalance.max_over_mean);
}

}  // namespace

std::pair<StepResult, TrainingResult> train(const Scenario& scenario,
                                            const ClusterModel& cluster_model,
                                            const StepLayers& layers) {
  const auto [update, worst] = median_update(scenario, cluster_model, layers);
  const TrainingCosts costs(scenario);
  const Topology& topology = scenario.cluster.topology;
  TrainingResult result{
      .exposed = {},
      .flops_per_token = flops_per_token(scenario, layers.by_pass[0][0].filled_slots),
      .peak = required(topology.gpu.peak_flops,
                       compute_dtype(topology.gpu, scenario.model.expert_format)),
      .slots = update.slots(),
      .times = update.run(costs)};
  StepResult step{.parts = update.parts(costs), .time = result.times.end, .worst_time = worst};
  step.confidence = confidence_in(training_features(scenario), *topology.calibration);
  for (const auto& [name, cost] : communication) {
    TrainingCosts free = costs;
    free.factor(cost) = 0;
    result.exposed.emplace_back(name, step.time - update.run(free).end);
  }
  TrainingCosts without_host = costs;
  without_host.per_operator = {};
  const UpdateTimes on_gpus = update.run(without_host);
  result.exposed.emplace_back("host", step.time - on_gpus.end + costs.per_update);
  add(step.parts, "host", result.times.busy - on_gpus.busy + costs.per_update, step.confidence,
      graphs_in_training(scenario) == Graphs::full ? "its work between updates"
                                                   : "launches outside CUDA graphs",
      1);

  TrainingCosts alone = costs;
  alone.factor(TimeKind::pipeline) = alone.factor(TimeKind::data) = 0;
  const UpdateTimes waiting = update.run(alone);
  const Seconds bubble =
      scenario.parallel.pipeline > 1 ? waiting.pipeline - waiting.busy : Seconds{};
  result.bubble = bubble / step.time;
  add(step.parts, "bubble", bubble, step.confidence,
      "filling and draining the pipeline, and uneven stages", 1);

  conclude(step);
  add_imbalance(step, layers, update.draw());
  step.tokens_per_gpu = trained_tokens_per_gpu(scenario);
  if (const std::optional<double> tokens = scenario.training().total_tokens) {
    const double gpu_hours = *tokens / step.tokens_per_second_per_gpu(step.time) / 3600;
    result.days = gpu_hours / 24 / real(scenario.cluster.ranks());
    if (const auto price = scenario.step ? scenario.step->price_per_gpu_hour : std::nullopt)
      result.total_cost = gpu_hours * *price;
  }
  return {std::move(step), std::move(result)};
}

double global_batch_of(const Scenario& scenario) {
  return trained_tokens_per_gpu(scenario) * real(scenario.cluster.ranks()) /
         real(scenario.step ? scenario.step->context : 1);
}

double trained_tokens_per_gpu(const Scenario& scenario) {
  const std::vector<Index> tokens = scenario.batches(scenario.workload.tokens_per_rank);
  return real(std::reduce(tokens.begin(), tokens.end())) *
         real(scenario.step ? scenario.step->accumulation : 1) /
         real(scenario.cluster.ranks() * scenario.parallel.pipeline);
}

Features training_features(const Scenario& scenario) {
  const Topology& topology = scenario.cluster.topology;
  const Training& training = scenario.training();
  const Protocol protocol = protocol_of(scenario.exchange);
  const std::string exchange =
      scenario.moe_group_size() == 1 ? "alltoall" : scenario.exchange.protocol;
  // The high-throughput libraries are alike, and unlike all others.
  const bool is_relayed = protocol.has_backward && !protocol.is_built_on_nccl;
  Features features{
      {std::string(training_subject)},
      {{"ranks", real(scenario.cluster.ranks())},
       {"sequence length", real(scenario.step ? scenario.step->context : 0)},
       {"expert tensor", real(scenario.expert_tensor_size())}},
      {{"generation", std::string(name_of(topology.gpu.generation))},
       {"gpu", topology.gpu.name},
       {"framework", std::string(training.framework.name)},
       {"precision", std::string(compute_dtype(topology.gpu, scenario.model.expert_format))},
       {"algorithm", is_relayed ? "high-throughput" : exchange},
       {"exchange", exchange},
       {"faults", scenario.cluster.faults.empty() ? "none" : "some"}}};
  std::set<std::string_view> attention;
  for (const Attention& kind : scenario.model.attention)
    attention.insert(kind.index_top_k > 0 ? "sparse" : name_of(kind.kind));
  if (!attention.empty())
    features.categorical["attention"] = fmt::to_string(fmt::join(attention, "+"));
  if (topology.nic && scenario.cluster.needs_network())
    features.categorical["network"] = topology.nic->kind;
  return features;
}

}  // namespace tokenyard::sim
