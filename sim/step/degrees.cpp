#include "sim/step/degrees.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/require.h"
#include "sim/config/groups.h"

namespace tokenyard::sim {
namespace {

/// The consecutive ranks of the group that ends with that degree.
Index run_of(std::string_view key, const Scenario& scenario) {
  const Parallelism& parallel = scenario.parallel;
  if (key == "pipeline") return scenario.stage_ranks();
  if (key == "tensor") return parallel.tensor;
  if (key == "context") return parallel.tensor * parallel.context;
  return key == "expert" ? scenario.moe_group_size() : parallel.expert_tensor.value_or(1);
}

void set_degree(std::string_view key, Index value, Parallelism& parallel) {
  if (key == "pipeline") parallel.pipeline = value;
  if (key == "tensor") parallel.tensor = value;
  if (key == "context") parallel.context = value;
  if (key == "expert_tensor") parallel.expert_tensor = value;
  if (key == "expert") parallel.expert = value;
}

Index degree_of(std::string_view key, const Scenario& scenario) {
  if (key == "pipeline") return scenario.parallel.pipeline;
  if (key == "context") return scenario.parallel.context;
  return key == "expert" ? scenario.expert_group_size() : run_of(key, scenario);
}

/// Empty if there is none.
std::string fault_of(std::string_view key, const Scenario& scenario) {
  const Index ranks = scenario.cluster.ranks();
  const Index stages = scenario.parallel.pipeline;
  const Index run = run_of(key, scenario);
  if (key == "pipeline" && ranks % stages != 0)
    return fmt::format("{} ranks do not divide into {} stages", ranks, stages);
  if (key == "pipeline" && stages > layer_count(scenario.model) + 2)
    return fmt::format("the model has only {}", counted(layer_count(scenario.model), "layer"));
  if (stages > 1 && scenario.stage_ranks() % run != 0)
    return fmt::format("a stage's {} ranks do not divide into groups of {}", scenario.stage_ranks(),
                       run);
  return fault_of_runs(run, scenario.cluster);
}

bool divides_the_model(std::string_view key, Index value, const Scenario& scenario) {
  const Model& model = scenario.model;
  if (key == "expert") return scenario.physical_experts() % value == 0;
  if (key == "expert_tensor") return model.expert_intermediate % value == 0;
  return key != "tensor" || std::ranges::all_of(model.attention, [&](const Attention& kind) {
           return kind.heads % value == 0;
         });
}

/// From `values`, which rise, the last below `value` and the first above it.
std::string nearest_text(const std::vector<Index>& values, Index value) {
  std::vector<Index> nearest;
  const auto above = std::ranges::upper_bound(values, value);
  if (const auto at = std::ranges::lower_bound(values, value); at != values.begin())
    nearest.push_back(*std::prev(at));
  if (above != values.end()) nearest.push_back(*above);
  if (nearest.empty()) return "";
  return fmt::format("; the nearest that {} {}", nearest.size() == 1 ? "does is" : "do are",
                     fmt::join(nearest, " and "));
}

/// The multiples of `unit` on either side, from `least` on.
std::string nearest_multiples(Index value, Index unit, Index least) {
  std::vector<Index> values = {std::max(round_up(value, unit), least)};
  if (value / unit * unit >= least) values.insert(values.begin(), value / unit * unit);
  return nearest_text(values, value);
}

}  // namespace

bool degrees_divide(const Scenario& scenario) {
  return std::ranges::all_of(degree_keys,
                             [&](std::string_view key) { return fault_of(key, scenario).empty(); });
}

void validate_degree(std::string_view key, const Scenario& scenario, bool with_the_model) {
  const Index degree = degree_of(key, scenario);
  const std::string fault = fault_of(key, scenario);
  if (fault.empty() && (!with_the_model || divides_the_model(key, degree, scenario))) return;
  // Those that also divide the model come first, and of them those that mend the whole layout.
  std::array<std::vector<Index>, 3> by_merit;
  Scenario trial = scenario;
  for (Index value = 1; value <= scenario.cluster.ranks(); ++value) {
    if (scenario.cluster.ranks() % value != 0) continue;
    set_degree(key, value, trial.parallel);
    choose_segment(trial);
    if (!fault_of(key, trial).empty()) continue;
    const bool suits = divides_the_model(key, value, scenario);
    by_merit.at(!suits ? 2 : degrees_divide(trial) ? 0 : 1).push_back(value);
  }
  const auto* best = std::ranges::find_if(by_merit, [](const auto& own) { return !own.empty(); });
  const std::string whole = !fault.empty()    ? "the cluster: " + fault
                            : key == "tensor" ? "attention's heads"
                            : key == "expert" ? counted(scenario.physical_experts(), "expert")
                                              : "an expert's intermediate size";
  throw InputError(fmt::format("parallel.{} of {} does not divide {}{}", key, degree, whole,
                               best == by_merit.end() ? "" : nearest_text(*best, degree)));
}

void validate_data(const Scenario& scenario, bool states_tensor) {
  const Parallelism& parallel = scenario.parallel;
  const Index others = parallel.pipeline * parallel.context;
  const Index ranks = scenario.cluster.ranks();
  if (!parallel.data || *parallel.data * parallel.tensor * others == ranks) return;
  std::vector<Index> values;
  for (Index value = 1; value <= ranks; ++value) {
    const Index rest = value * others;
    if (states_tensor ? rest * parallel.tensor == ranks : ranks % rest == 0)
      values.push_back(value);
  }
  throw InputError(
      fmt::format("parallel.data times the other degrees must be the cluster's {} ranks, which {} "
                  "does not give{}",
                  ranks, *parallel.data, nearest_text(values, *parallel.data)));
}

void choose_segment(Scenario& scenario) {
  Cluster& cluster = scenario.cluster;
  cluster.segment.reset();
  if (!scenario.is_training() || degrees_divide(scenario)) return;
  for (Index nodes = cluster.nvlink_domain_size() / cluster.ranks_per_node - 1; nodes > 0;
       --nodes) {
    cluster.segment = nodes;
    if (degrees_divide(scenario)) return;
  }
  // Whatever is wrong is not the domains' fault.
  if (cluster.segment) cluster.segment = 1;
}

Index layer_count(const Model& model) {
  return model.layer_order.empty()
             ? std::max(model.moe_layers + model.dense_layers, model.attention_layers())
             : std::ssize(model.layer_order);
}

MicroBatchRule micro_batch_rule(const Scenario& scenario) {
  const Index stages = scenario.parallel.pipeline;
  if (scenario.training().schedule == Training::Schedule::dualpipe) return {2, 2 * stages};
  return scenario.parallel.virtual_stages > 1 ? MicroBatchRule{stages, stages} : MicroBatchRule{};
}

void validate_chunks(const Scenario& scenario) {
  const Parallelism& parallel = scenario.parallel;
  if (scenario.training().schedule == Training::Schedule::dualpipe) {
    require(parallel.pipeline % 2 == 0, "DualPipe needs an even parallel.pipeline, not {}",
            parallel.pipeline);
    require(parallel.virtual_stages == 1,
            "DualPipe puts two chunks on each stage itself; leave parallel.virtual_stages out");
  }
  require(parallel.pipeline > 1 || parallel.virtual_stages == 1,
          "parallel.virtual_stages needs a parallel.pipeline of 2 or more");
  // The embedding and the loss may each have a chunk of their own.
  const Index most = (layer_count(scenario.model) + 2) / parallel.pipeline;
  require(!parallel.layout.empty() || parallel.virtual_stages <= most,
          "{} stages of {} chunks do not divide {}; the nearest parallel.virtual_stages that does "
          "is {}",
          parallel.pipeline, parallel.virtual_stages, counted(layer_count(scenario.model), "layer"),
          most);
}

void validate_sequence(const Scenario& scenario) {
  const Parallelism& parallel = scenario.parallel;
  if (!scenario.step || !scenario.training().micro_batch_size) return;
  // For even work under a causal mask, each rank of a context group takes two pieces.
  const Index pieces = parallel.tensor * parallel.context * (parallel.context > 1 ? 2 : 1);
  const Index length = scenario.step->context;
  require(
      length % pieces == 0,
      "step.context of {} does not divide into the {} pieces of its tensor and context groups{}",
      length, pieces, nearest_multiples(length, pieces, pieces));
}

void validate_batch(const Scenario& scenario) {
  if (!scenario.step || !scenario.is_training()) return;
  const Training& training = scenario.training();
  const auto [multiple, least] = micro_batch_rule(scenario);
  const std::string rule =
      least == 1 ? ""
                 : fmt::format(", of which this schedule takes a multiple of {}{}", multiple,
                               least > multiple ? fmt::format(" from {} on", least) : "");
  if (const std::optional<Index> batch = training.global_batch) {
    const Index round = scenario.data_ranks() * training.micro_batch_size.value_or(1);
    require(*batch % (round * multiple) == 0 && *batch >= round * least,
            "step.global_batch of {} does not divide among {} into micro-batches of {}{}{}", *batch,
            counted(scenario.data_ranks(), "data-parallel rank"),
            training.micro_batch_size.value_or(1), rule,
            nearest_multiples(*batch, round * multiple, round * least));
  }
  const Index count = scenario.step->accumulation;
  require(count % multiple == 0 && count >= least,
          "step.accumulation of {} does not give the pipeline its micro-batches{}{}", count, rule,
          nearest_multiples(count, multiple, least));
  require(scenario.micro_batches() * scenario.parallel.chunks() <= max_chunk_passes,
          "an update would have {} micro-batches through {}; the limit is {} in all",
          scenario.micro_batches(), counted(scenario.parallel.chunks(), "chunk"), max_chunk_passes);
}

}  // namespace tokenyard::sim
