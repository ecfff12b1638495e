#include "sim/scenario.h"

#include <algorithm>
#include <cmath>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/random.h"
#include "core/require.h"
#include "sim/groups.h"

namespace tokenyard {
namespace {

// Past this many slots, a layer of a step is scaled up from a part of its tokens.
constexpr Index most_drawn_slots = Index{1} << 19;
constexpr Index least_drawn_tokens = 128;

/// The counts of the traffic, and the flows of the protocol that keeps most of them.
double peak_bytes(const Scenario& scenario) {
  constexpr double bytes_per_flow = 40;
  const Scenario call = one_call(scenario);
  const Index ranks = call.cluster.ranks();
  const auto of_layer = [&](Index tokens) {
    return real(ranks) * (4 * real(ranks + call.expert_copies()) +
                          bytes_per_flow * real(std::min(ranks, tokens * call.model.top_k)));
  };
  const Index at_once =
      scenario.step ? std::min(thread_count(), scenario.step->draws * call.model.moe_layers) : 0;
  return of_layer(call.tokens_per_rank) +
         real(at_once) * of_layer(std::min(call.tokens_per_rank, sample_size(call)));
}

void validate_size(const Scenario& scenario) {
  const Index ranks = scenario.cluster.ranks();
  const Index slots = ranks * scenario.tokens_per_rank * scenario.model.top_k;
  require(slots <= max_slots, "ranks x tokens x top-k is {}; the limit is {}", slots, max_slots);
  if (const Solver solver = scenario.solver.value_or(Solver::bound); solver != Solver::bound) {
    const Index most = solver == Solver::max_min ? max_ranks_for_max_min : max_ranks_for_stepped;
    require(ranks <= most, "{} is limited to {} ranks, and the cluster has {}", named(solver).name,
            most, ranks);
  }
  require(scores_in(scenario) <= max_scores,
          "the gate would be shown {:.3g} scores, and the limit is {:.3g}; set fewer "
          "workload.gate.steps{}",
          scores_in(scenario), max_scores, scenario.step ? " or step.draws" : " or tokens");
  require_memory(peak_bytes(scenario), "this simulation");
  if (!scenario.step) return;
  require(scenario.tokens_per_rank != 1 || scenario.step->micro_batches == 1,
          "one token does not split into two micro-batches");
  const Index group = scenario.expert_group_size();
  const Index pairs = ranks * group * (scenario.solver == Solver::max_min ? group : 1);
  const Index draws = max_step_work / scenario.model.moe_layers / std::max(pairs, most_drawn_slots);
  require(draws > 0, "a step of this size would take too long; make parallel.expert smaller");
  require(scenario.step->draws <= draws,
          "a step of this size would take too long; set step.draws to {} or fewer", draws);
}

}  // namespace

void validate_losses(const Scenario& scenario) {
  if (scenario.expert_holders() == scenario.expert_group_size()) return;
  require(scenario.expert_group_size() == scenario.cluster.ranks() &&
              scenario.tensor_parallel == 1 && !scenario.is_training(),
          "a lost GPU is modelled only in serving, with one expert group and no tensor "
          "parallelism; otherwise give the smaller job that would be started");
  const std::vector<Index> batches = scenario.batches(std::max<Index>(scenario.tokens_per_rank, 1));
  require(std::ranges::max(batches) > 0, "every GPU that has a token is lost");
}

std::shared_ptr<const RecordedLayer> Recording::find(Index id) const {
  const auto found = std::ranges::find(layers, id, &RecordedLayer::id);
  return found == layers.end() ? nullptr : *found;
}

Index Scenario::expert_holders() const {
  return expert_group_size() - std::ranges::count_if(cluster.faults, [](const Fault& fault) {
           return fault.is_loss_of(Fault::Part::gpu);
         });
}

std::vector<Index> Scenario::batches(Index most) const {
  std::vector<Index> tokens(cluster.ranks(), most);
  for (std::size_t rank = 0; rank < tokens.size() && !batch_shares.empty(); ++rank) {
    tokens[rank] = std::llround(batch_shares[rank % batch_shares.size()] * real(most));
  }
  for (const Fault& fault : cluster.faults) {
    if (fault.is_loss_of(Fault::Part::gpu)) tokens[fault.rank] = 0;
  }
  return tokens;
}

void validate(const Scenario& scenario) {
  const Index group = scenario.expert_group_size();
  validate(scenario.cluster);
  validate_runs(group, scenario.cluster);
  validate_runs(scenario.tensor_parallel, scenario.cluster);
  validate(scenario.routing, scenario.model.experts, scenario.model.top_k);
  require(scenario.batch_shares.empty() || group % std::ssize(scenario.batch_shares) == 0,
          "a list of {} batches does not repeat evenly over an expert group of {}",
          scenario.batch_shares.size(), counted(group, "rank"));
  validate_losses(scenario);
  require(!scenario.is_placed_by_load || scenario.redundant_experts == scenario.even_redundancy(),
          "{} gives every rank as many experts, but {} and {} redundant ones do not divide among "
          "{} ranks; set placement.redundant to {}",
          scenario.placer.place ? "a placement function" : "EPLB", scenario.model.experts,
          scenario.redundant_experts, scenario.expert_holders(), scenario.even_redundancy());
  validate_size(scenario);
}

Scenario one_call(Scenario scenario) {
  scenario.cluster = cluster_of({scenario.expert_group_size()}, scenario.cluster);
  if (const std::optional<Step> step = std::exchange(scenario.step, std::nullopt)) {
    scenario.tokens_per_rank = divide_up(scenario.tokens_per_rank, step->micro_batches);
  }
  return scenario;
}

Index sample_size(const Scenario& call) {
  return std::max(most_drawn_slots / (call.cluster.ranks() * call.model.top_k), least_drawn_tokens);
}

Scenario in_layer(Scenario call, Index layer, Index draw) {
  call.routing.seed = Random(call.routing.seed, Purpose::layers, draw, layer).bits();
  const auto& recorded = call.recording.layers;
  if (!recorded.empty()) {
    call.routing.recorded = recorded[layer * std::ssize(recorded) / call.model.moe_layers];
  }
  call.sample_tokens = sample_size(call);
  return call;
}

double scores_in(const Scenario& scenario) {
  if (!scenario.gate.start) return 0;
  Scenario call = one_call(scenario);
  const double shown = call.scores_per_step();
  call.tokens_per_rank = std::min(call.tokens_per_rank, sample_size(call));
  const Index layers = scenario.step ? scenario.step->draws * scenario.model.moe_layers : 0;
  return real(scenario.gate.steps) * (shown + real(layers) * call.scores_per_step());
}

Scenario backward_pass(Scenario scenario) {
  scenario.backward = true;
  // A gradient has the type of the output that it belongs to.
  scenario.dispatch_format = scenario.combine_format;
  return scenario;
}

}  // namespace tokenyard
