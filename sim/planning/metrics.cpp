#include <cmath>

#include "sim/planning/simulation.h"

namespace tokenyard::sim {
namespace {

/// Returns the error, which all that follows from this time shares.
double add_time(Metrics& all, const std::string& name, Seconds time, const Confidence& confidence) {
  const double high = microseconds(confidence.high(time));
  const double error = time > Seconds{0} ? high / microseconds(time) - 1 : 0;
  all[name + ".time_us"] = {microseconds(time), error};
  all[name + ".low_us"] = {microseconds(confidence.low(time)), error};
  all[name + ".high_us"] = {high, error};
  return error;
}

void add_layer(Metrics& all, const LayerResult& layer) {
  all["layer.overlap_us"] = {microseconds(layer.overlap),
                             add_time(all, "layer", layer.time(), layer.confidence())};
  for (const auto& [name, part, member] : layer_phases) {
    const Phase& phase = layer.*member;
    add_time(all, name, phase.timeline.duration, phase.confidence);
    for (std::size_t kind = 0; kind < link_kinds && &phase != &layer.experts; ++kind)
      all[fmt::format("{}.bytes.{}", name, resource_names.at(kind).key)] = {
          std::round(phase.link_bytes[kind].value)};
  }
  all["dispatch.prepare_us"] = {microseconds(layer.prepare), all["dispatch.time_us"].error};
  for (const auto& [name, own] :
       Named<Imbalance>{{"ranks", layer.rank_imbalance}, {"experts", layer.expert_imbalance}}) {
    all["imbalance." + name + ".busiest"] = {real(own.busiest)};
    all["imbalance." + name + ".max_over_mean"] = {own.max_over_mean};
  }
}

void add_step(Metrics& all, const Step& step, const StepResult& result) {
  const double error = add_time(all, "step", result.time, result.confidence);
  for (const auto& [name, time] :
       Named<Seconds>{{"step", result.time}, {"step.worst", result.worst_time}}) {
    all[name + ".time_us"] = {microseconds(time), error};
    all[name + ".tokens_per_second_per_gpu"] = {result.tokens_per_second_per_gpu(time), error};
    if (const std::optional<double> price = step.price_per_gpu_hour)
      all[name + ".cost_per_million_tokens"] = {result.cost_per_million_tokens(time, *price),
                                                error};
  }
  for (const StepPart& part : result.parts)
    all[fmt::format("step.parts.{}.time_us", part.name)] = {microseconds(part.sum.time), error};
  all["step.overlap_us"] = {microseconds(result.overlap), error};
  all["step.chunks"] = {real(result.chunks)};
  all["step.draws"] = {real(step.draws)};
  all["step.imbalance.mean"] = {result.mean_imbalance};
  all["step.imbalance.worst"] = {result.worst_imbalance};
}

void add_training(Metrics& all, const Scenario& scenario, const StepResult& step,
                  const TrainingResult& training) {
  const double error = all["step.time_us"].error;
  all["step.tflops_per_gpu"] = {training.flops(step).value / 1e12, error};
  all["step.mfu"] = {training.mfu(step), error};
  all["step.bubble"] = {training.bubble};
  all["step.flops_per_token"] = {training.flops_per_token};
  all["step.global_batch"] = {global_batch_of(scenario)};
  all["step.accumulation"] = {real(scenario.micro_batches())};
  for (const auto& [name, time] : training.exposed)
    all[fmt::format("step.exposed_us.{}", name)] = {microseconds(time), error};
  if (training.days) all["step.days"] = {*training.days, error};
  if (training.total_cost) all["step.total_cost"] = {*training.total_cost, error};
}

/// A part errs alike wherever the same kernel runs on the same GPU.
ErrorSource source_of(const Scenario& scenario, std::string_view part, const TimeSum& sum,
                      Seconds whole) {
  const bool is_exchange = part == "dispatch" || part == "combine";
  return {fmt::format("{} {} {} {}", part, scenario.cluster.topology.gpu.name,
                      name_of(scenario.engine()),
                      is_exchange ? std::string_view(scenario.exchange.protocol)
                                  : scenario.model.expert_format.name),
          sum.time.value, sum.time / whole, sum.confidence.error};
}

void add_sources(Metrics& all, const Simulation& simulation) {
  const Scenario& scenario = simulation.scenario;
  ErrorSources parts;
  for (const auto& [name, part, member] : layer_phases) {
    const Phase& phase = simulation.layer.*member;
    parts.push_back(source_of(scenario, name, {phase.timeline.duration, phase.confidence},
                              simulation.layer.time()));
  }
  all["layer.time_us"].sources = std::make_shared<const ErrorSources>(std::exchange(parts, {}));
  if (!simulation.step) return;
  const StepResult& step = *simulation.step;
  for (const StepPart& part : step.parts)
    parts.push_back(source_of(scenario, part.name, part.sum, step.time));
  parts.push_back(source_of(scenario, "server", {step.time, step.confidence}, step.time));
  const auto sources = scenario.is_training()
                           ? sources_of_training(scenario, step.time.value, step.confidence.error)
                           : std::make_shared<const ErrorSources>(std::move(parts));
  for (auto& [name, metric] : all) {
    const bool is_a_part = name.starts_with("step.parts.") || name.starts_with("step.exposed") ||
                           name == "step.overlap_us";
    if (name.starts_with("step.") && !is_a_part && metric.error > 0) metric.sources = sources;
  }
}

}  // namespace

Metrics metrics_of(const Simulation& simulation) {
  const Scenario& scenario = simulation.scenario;
  const Model& model = scenario.model;
  Named<Index> counts = {{"model.hidden", model.hidden_size},
                         {"model.experts", model.experts},
                         {"model.top_k", model.top_k},
                         {"model.expert_intermediate", model.expert_intermediate},
                         {"nodes", scenario.cluster.nodes},
                         {"ranks", scenario.cluster.ranks()},
                         {"parallel.expert", scenario.expert_group_size()},
                         {"parallel.expert_tensor", scenario.expert_tensor_size()},
                         {"parallel.tensor", scenario.parallel.tensor},
                         {"parallel.data", scenario.data_ranks()},
                         {"parallel.pipeline", scenario.parallel.pipeline},
                         {"parallel.virtual_stages", scenario.parallel.virtual_stages},
                         {"parallel.context", scenario.parallel.context},
                         {"tokens_per_rank", scenario.workload.tokens_per_rank}};
  if (model.moe_latent_size != model.hidden_size) counts["model.latent"] = model.moe_latent_size;
  if (const auto& layer = scenario.workload.routing.recorded) counts["layer.id"] = layer->id;
  Metrics all;
  for (const auto& [name, count] : counts) all[name] = {real(count)};
  add_layer(all, simulation.layer);
  if (scenario.step && simulation.step) add_step(all, *scenario.step, *simulation.step);
  if (simulation.step && simulation.training)
    add_training(all, scenario, *simulation.step, *simulation.training);
  add_sources(all, simulation);
  if (const std::optional<Memory>& memory = simulation.feasibility.memory) {
    all["memory.total_bytes"] = {std::round(memory->total().value)};
    if (memory->capacity) all["memory.capacity_bytes"] = {memory->capacity->value};
    for (const Memory::Part& part : memory->parts)
      all[fmt::format("memory.bytes.{}", part.name)] = {std::round(part.size.value)};
  }
  return all;
}

}  // namespace tokenyard::sim
