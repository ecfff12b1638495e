#include "sim/planning/training_estimator.h"

#include "sim/planning/feasibility.h"
#include "sim/step/layout.h"
#include "sim/step/validate.h"
#include "sim/training/stage_memory.h"
#include "sim/training/training_result.h"

namespace tokenyard::sim {

const TrafficCache& TrainingEstimator::draws_for(const TrafficSpec& spec) {
  return draws_.try_emplace(spec, spec).first->second;
}

std::optional<Scenario> TrainingEstimator::if_it_starts(Scenario scenario) {
  constexpr double headroom = 1.15;
  try {
    complete(scenario);
    validate(scenario);
    if (!scenario.step || !violated_constraints(scenario).empty()) return std::nullopt;
    const auto fits = [&, &step = *scenario.step](double load) {
      const Memory memory = training_memory(scenario, step, load);
      return !memory.capacity || memory.total() * headroom <= *memory.capacity;
    };
    if (!scenario.workload.gate.start && !fits(1)) return std::nullopt;
    // The hottest rank's share hardly depends on the batch, so all batches share these draws.
    TrafficSpec spec = traffic_spec(scenario);
    spec.workload.tokens_per_rank = 1024;
    return fits(peak_stage_load(scenario, draws_for(spec))) ? std::optional(scenario)
                                                            : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

double TrainingEstimator::tokens_per_second_per_gpu(const Scenario& scenario) {
  constexpr Index layers = 6;
  Scenario few = scenario;
  few.model.moe_layers = std::min(layers, scenario.model.moe_layers);
  Step step = scenario.step.value_or(Step{});
  step.draws = 1;
  const TrafficCache& draws = draws_for(traffic_spec(few));
  const ClusterModel cluster_model = cluster_model_of(scenario, draws.fabric(scenario.cluster));
  StepLayers timed = simulate_layers(few, step, cluster_model, draws);
  std::vector<std::size_t>& places = timed.by_draw[0];
  while (std::ssize(places) < scenario.model.moe_layers)
    places.push_back(places[places.size() - layers]);
  const Update update = std::move(Update::of_each_draw(scenario, cluster_model, timed)[0]);
  return trained_tokens_per_gpu(scenario) / update.run(TrainingCosts(scenario)).end.value;
}

}  // namespace tokenyard::sim
