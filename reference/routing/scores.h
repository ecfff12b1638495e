// A router's scores for tokens whose experts have been drawn, so that another gate can choose
// again.
#pragma once

#include "reference/routing/draw.h"

namespace tokenyard::reference {

/// Fills in one score for each expert, for the token with that number and those drawn ids.
using ScoreToken =
    std::function<void(Index token, std::span<const Index> ids, std::span<float> scores)>;

/// The recorded scores, if the rule replays any. Otherwise the softmax of log(load) plus Gumbel
/// noise, given that `ids` come out on top in their order. `rule` must outlive the result.
ScoreToken token_scorer(const RoutingRule& rule, std::span<const float> loads);

inline bool has_recorded_scores(const RoutingRule& rule) {
  return rule.kind == RoutingKind::trace && !rule.recorded->scores.empty();
}

}  // namespace tokenyard::reference
