#include "sim/gated.h"

#include <numeric>

#include "core/memory.h"
#include "core/require.h"
#include "reference/routing/ranking.h"

namespace tokenyard {
namespace {

void add_to(std::vector<Index>& loads, const Matrix<Index>& ids) {
  for (const Index id : ids.values) {
    if (id >= 0) ++loads[id];
  }
}

double score_of(std::span<const Index> ids, std::span<const float> scores) {
  double sum = 0;
  for (const Index id : ids) sum += id < 0 ? 0 : scores[id];
  return sum;
}

void add_weights(const Matrix<float>& scores, const Matrix<Index>& ids, Index top_k, Tally& tally) {
  tally.tokens += ids.rows;
  for (Index token = 0; token < ids.rows; ++token) {
    const std::span<const float> own = scores.row(token);
    const double best = score_of(top(own, top_k), own);
    tally.weight_kept += best > 0 ? score_of(ids.row(token), own) / best : 1;
    const Index chosen = ids.columns - std::ranges::count(ids.row(token), -1);
    tally.missing_slots += std::max<Index>(top_k - chosen, 0);
  }
}

}  // namespace

GatedLayer::GatedLayer(const Scenario& call)
    : call_(call),
      draw_(drawer_of(call)),
      copies_(call, draw_),
      score_(token_scorer(call.routing, usual_loads(call, draw_))),
      loads_(call.model.experts) {
  if (call.gate.start) choose_ = call.gate.start(copies_.surroundings());
}

Ballot GatedLayer::ballot_of(Index rank, Index first, Index tokens, bool with_scores) {
  const Model& model = call_.model;
  require_memory(16 * real(tokens) * real(model.experts), "the scores of one rank's tokens");
  Ballot ballot{
      step_, rank, {with_scores ? tokens : 0, model.experts}, {tokens, model.top_k}, loads_};
  for (Index token = 0; token < tokens; ++token) {
    draw_(first + token, ballot.drawn.row(token));
    if (with_scores) score_(first + token, ballot.drawn.row(token), ballot.scores.row(token));
  }
  return ballot;
}

Matrix<Index> GatedLayer::choice_of(const Ballot& ballot) const {
  if (!choose_) return ballot.drawn;
  try {
    return choose_(ballot);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the gate {}, on rank {} in step {}: {}", quote(call_.gate.name),
                                 ballot.rank, step_, error.what()));
  }
}

void GatedLayer::add_nodes(std::span<const Index> copies, Tally& tally) const {
  std::vector<Index> nodes;
  for (const Index copy : copies) {
    if (copy < 0) continue;
    const Index node = copies_.placement().rank_of[copy] / call_.cluster.ranks_per_node;
    if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
  }
  tally.nodes += std::ssize(nodes);
}

Traffic GatedLayer::step(Tally* tally) {
  const Index most = std::min(call_.tokens_per_rank, call_.sample_tokens.value_or(max_slots));
  const std::vector<Index> batches = call_.batches(most);
  const Index all = std::accumulate(batches.begin(), batches.end(), Index{0});
  Traffic traffic(copies_.placement(), call_.cluster.domain_size());
  std::vector<Index> loads(loads_.size());
  drawn_loads_.assign(loads_.size(), 0);
  for (Index rank = 0, before = 0; rank < traffic.ranks(); before += batches[rank++]) {
    if (batches[rank] == 0) continue;
    const Index first = first_token(call_.routing, rank, before + step_ * all, step_ * most);
    const Ballot ballot = ballot_of(rank, first, batches[rank], choose_ || tally != nullptr);
    Matrix<Index> ids = choice_of(ballot);
    add_to(drawn_loads_, ballot.drawn);
    add_to(loads, ids);
    if (tally != nullptr) add_weights(ballot.scores, ids, call_.model.top_k, *tally);
    copies_.take_turns(ids.values);
    for (Index token = 0; token < ids.rows; ++token) {
      traffic.add(rank, ids.row(token));
      if (tally != nullptr) add_nodes(ids.row(token), *tally);
    }
  }
  require(std::ranges::max(loads) > 0, "the gate {} gives no token an expert in step {}",
          quote(call_.gate.name), step_);
  if (most < call_.tokens_per_rank) traffic.scale(real(call_.tokens_per_rank) / real(most));
  loads_ = std::move(loads);
  ++step_;
  return traffic;
}

Traffic gated_traffic(const Scenario& call) {
  GatedLayer layer(call);
  for (Index step = 1; step < call.gate.steps; ++step) layer.step();
  return layer.step();
}

}  // namespace tokenyard
