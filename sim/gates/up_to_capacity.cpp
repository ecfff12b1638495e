// GShard's: top-k, and an expert takes only so many of each rank's tokens, the surest first.
#include "reference/routing/capacity.h"
#include "registry/gates.h"

namespace tokenyard {
namespace {

Choose start(const GateOptions& options, const Surroundings& site) {
  return [factor = options.factor, top_k = site.top_k](const Ballot& ballot) {
    const Matrix<float>& scores = ballot.scores;
    const Index capacity = expert_capacity(scores.rows, top_k, scores.columns, factor);
    return Matrix<Index>{scores.rows, top_k, queue_tokens(scores, top_k, capacity, true).kept_ids};
  };
}

}  // namespace

std::vector<BuiltInGate> up_to_capacity_gates() {
  return {{"capacity", start, {"factor"}, {.factor = 1.25}}};
}

}  // namespace tokenyard
