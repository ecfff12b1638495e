#include "sim/routing/router.h"

#include <numeric>

#include "core/memory.h"
#include "core/require.h"
#include "reference/routing/ranking.h"

namespace tokenyard::sim {
namespace {

void add_to(std::vector<Index>& loads, const reference::Matrix<Index>& ids) {
  for (const Index id : ids.values) {
    if (id >= 0) ++loads[id];
  }
}

double score_of(std::span<const Index> ids, std::span<const float> scores) {
  double sum = 0;
  for (const Index id : ids) sum += id < 0 ? 0 : scores[id];
  return sum;
}

void add_weights(const reference::Matrix<float>& scores, const reference::Matrix<Index>& ids,
                 Index top_k, RouterCounts& counters) {
  counters.tokens += ids.rows;
  for (Index token = 0; token < ids.rows; ++token) {
    const std::span<const float> own = scores.row(token);
    const double best = score_of(reference::top(own, top_k), own);
    counters.weight_kept += best > 0 ? score_of(ids.row(token), own) / best : 1;
    const Index chosen = ids.columns - std::ranges::count(ids.row(token), -1);
    counters.missing_slots += std::max<Index>(top_k - chosen, 0);
  }
}

}  // namespace

RouterSim::RouterSim(const TrafficSpec& spec)
    : spec_(spec),
      draw_(drawer_of(spec)),
      replicas_(spec, draw_),
      score_(token_scorer(spec.workload.routing, expected_loads(spec, draw_))),
      loads_(spec.experts) {
  if (spec.workload.gate.start)
    gate_ = spec.workload.gate.start.run(spec.workload.gate.options, replicas_.gate_context());
}

GateInput RouterSim::input_of(Index rank, Index first, Index tokens, bool with_scores) {
  require_memory(16 * real(tokens) * real(spec_.experts), "the scores of one rank's tokens");
  GateInput input{
      step_, rank, {with_scores ? tokens : 0, spec_.experts}, {tokens, spec_.top_k}, loads_};
  for (Index token = 0; token < tokens; ++token) {
    draw_(first + token, input.drawn.row(token));
    if (with_scores) score_(first + token, input.drawn.row(token), input.scores.row(token));
  }
  return input;
}

reference::Matrix<Index> RouterSim::choice_of(const GateInput& input) const {
  if (!gate_) return input.drawn;
  try {
    return gate_(input);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the gate {}, on rank {} in step {}: {}",
                                 quote(spec_.workload.gate.start.name), input.rank, step_,
                                 error.what()));
  }
}

void RouterSim::add_nodes(std::span<const Index> replicas, RouterCounts& counters) const {
  std::vector<Index> nodes;
  for (const Index replica : replicas) {
    if (replica < 0) continue;
    const Index node = replicas_.placement().rank_of[replica] / spec_.ranks_per_node;
    if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
  }
  counters.nodes += std::ssize(nodes);
}

reference::Traffic RouterSim::step(RouterCounts* counters) {
  const Index most = spec_.drawn_tokens();
  const std::vector<Index> batches = spec_.drawn_batches();
  const Index all = std::accumulate(batches.begin(), batches.end(), Index{0});
  reference::Traffic traffic(replicas_.placement(), spec_.domain_size);
  std::vector<Index> loads(loads_.size());
  drawn_loads_.assign(loads_.size(), 0);
  for (Index rank = 0, before = 0; rank < traffic.ranks(); before += batches[rank++]) {
    if (batches[rank] == 0) continue;
    const Index first =
        first_token(spec_.workload.routing, rank, before + step_ * all, step_ * most);
    const GateInput input = input_of(rank, first, batches[rank], gate_ || counters != nullptr);
    reference::Matrix<Index> ids = choice_of(input);
    add_to(drawn_loads_, input.drawn);
    add_to(loads, ids);
    if (counters != nullptr) add_weights(input.scores, ids, spec_.top_k, *counters);
    replicas_.assign_replicas(ids.values);
    for (Index token = 0; token < ids.rows; ++token) {
      traffic.add(rank, ids.row(token));
      if (counters != nullptr) add_nodes(ids.row(token), *counters);
    }
  }
  require(std::ranges::max(loads) > 0, "the gate {} gives no token an expert in step {}",
          quote(spec_.workload.gate.start.name), step_);
  if (most < spec_.workload.tokens_per_rank)
    traffic.scale(real(spec_.workload.tokens_per_rank) / real(most));
  loads_ = std::move(loads);
  ++step_;
  return traffic;
}

reference::Traffic routed_traffic(const TrafficSpec& spec) {
  RouterSim layer(spec);
  for (Index step = 1; step < spec.workload.gate.steps; ++step) layer.step();
  return layer.step();
}

}  // namespace tokenyard::sim
