// Top-k, within the best groups, and with the bias by which DeepSeek-V3 evens out its loads.
#include "reference/routing/gate.h"
#include "registry/gates.h"

namespace tokenyard {
namespace {

Choose start(const GateOptions& options, const Surroundings& site) {
  const Gate gate{.top_k = site.top_k,
                  .groups = options.groups,
                  .top_groups = options.top_groups,
                  .group_keys = std::min<Index>(2, site.experts / options.groups)};
  validate(gate, site.experts);
  return [gate, rate = static_cast<float>(options.rate), bias = std::vector<float>(site.experts),
          step = Index{0}](const Ballot& ballot) mutable {
    if (std::exchange(step, ballot.step) != ballot.step) update_bias(bias, ballot.loads, rate);
    Matrix<Index> ids{ballot.scores.rows, gate.top_k};
    std::vector<float> keys(bias.size());
    for (Index token = 0; token < ids.rows; ++token) {
      std::ranges::transform(ballot.scores.row(token), bias, keys.begin(), std::plus{});
      std::ranges::copy(best_experts<float>(gate, keys, gate.top_k), ids.row(token).begin());
    }
    return ids;
  };
}

}  // namespace

std::vector<BuiltInGate> by_score_gates() {
  return {{"top-k", start},
          {"group-limited", start, {"groups", "top_groups"}, {.groups = 0}},
          {"loss-free", start, {"rate", "groups", "top_groups"}, {.rate = 0.16}, 200}};
}

}  // namespace tokenyard
