#include "sim/calibration/training_run.h"

#include <fmt/format.h>

#include "core/parallel.h"
#include "sim/training/stage_memory.h"

namespace tokenyard::sim {
namespace {

TimedRun time_run(const TrainingRun& run) {
  Scenario scenario = run.scenario;
  Step& step = scenario.step.emplace(run.scenario.step.value_or(Step{}));
  const TrafficCache draws(traffic_spec(scenario));
  const double load = peak_stage_load(scenario, draws);
  Memory memory = training_memory(scenario, step, load);
  for (const std::set<Module>& more : recompute_levels(scenario.model)) {
    if (run.knows_recompute || !memory.overflows()) break;
    step.training.recompute = more;
    memory = training_memory(scenario, step, load);
  }
  const ClusterModel cluster_model = cluster_model_of(scenario, draws.fabric(scenario.cluster));
  Update update =
      median_update(scenario, cluster_model, simulate_layers(scenario, step, cluster_model, draws))
          .first;
  return {std::move(scenario), std::move(update), std::move(memory)};
}

}  // namespace

std::string TrainingRun::layout() const {
  const Parallelism& parallel = scenario.parallel;
  return fmt::format("{} on {} GPUs, TP {} CP {} PP {} EP {}", family, scenario.cluster.ranks(),
                     parallel.tensor, parallel.context, parallel.pipeline,
                     scenario.expert_group_size());
}

std::vector<std::optional<TimedRun>> time_runs(std::vector<TrainingRun>& runs) {
  std::vector<std::optional<TimedRun>> timed(runs.size());
  for_each_index(std::ssize(runs), [&](Index row) {
    try {
      if (!runs[row].fault) timed[row] = time_run(runs[row]);
    } catch (const InputError& error) {
      runs[row].fault = InputError(runs[row].place, error.what());
    }
  });
  return timed;
}

TrainingOutcome outcome_of(Index row, const TimedRun& run, const Calibration& calibration) {
  const Topology& topology = run.scenario.cluster.topology;
  const TrainingCosts costs(run.scenario, [&](ConstantId id) {
    return value_in(calibration, scopes_of(topology), topology.constants, id);
  });
  Bytes allocated = run.memory.total();
  for (const auto& [name, size] : run.memory.parts) {
    if (name == "reserve" || name == "library_buffers") allocated = allocated - size;
  }
  return {row, run.tokens_per_second_per_gpu(costs), allocated, !run.memory.overflows(),
          confidence_in(training_features(run.scenario), calibration)};
}

}  // namespace tokenyard::sim
