// Expert choice: each expert takes its best tokens of each rank, so a token has any number.
#include "reference/routing/capacity.h"
#include "registry/gates.h"

namespace tokenyard {
namespace {

Choose start(const GateOptions& options, const Surroundings& site) {
  return [factor = options.factor, top_k = site.top_k](const Ballot& ballot) {
    const Index tokens = ballot.scores.rows;
    const Index experts = ballot.scores.columns;
    const Index count = std::min(expert_capacity(tokens, top_k, experts, factor), tokens);
    const std::vector<Index> taken = top_columns(transposed(ballot.scores), count);
    std::vector<std::vector<Index>> takers(tokens);
    for (Index i = 0; i < std::ssize(taken); ++i) takers[taken[i]].push_back(i / count);
    const Index most = std::ssize(std::ranges::max(takers, {}, std::ranges::size));
    Matrix<Index> ids{tokens, most, std::vector<Index>(tokens * most, -1)};
    for (Index token = 0; token < tokens; ++token)
      std::ranges::copy(takers[token], ids.row(token).begin());
    return ids;
  };
}

}  // namespace

std::vector<BuiltInGate> by_experts_gates() { return {{"expert-choice", start, {"factor"}}}; }

}  // namespace tokenyard
