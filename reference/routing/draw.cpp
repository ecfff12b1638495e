#include "reference/routing/draw.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/portable_math.h"
#include "core/random.h"
#include "core/require.h"

namespace tokenyard::reference {
namespace {

template <class Range>
bool contains(const Range& range, Index value) {
  return std::ranges::find(range, value) != range.end();
}

// Independent scores rank the experts in a uniformly random order, so no score is drawn: experts
// are drawn from the best down, and the groups kept are the first ones to turn up.
DrawToken within_best_groups(Index experts, Index groups, Index top_groups, std::uint64_t seed) {
  return [=, kept = std::vector<Index>()](Index token, std::span<Index> ids) mutable {
    Random random(seed, Purpose::expert_ids, token);
    kept.clear();
    for (std::size_t drawn = 0; drawn < ids.size();) {
      const Index expert = random.below(experts);
      if (contains(ids.first(drawn), expert)) continue;
      const Index group = groups == 1 ? 0 : expert / (experts / groups);
      if (!contains(kept, group)) {
        if (std::ssize(kept) == top_groups) continue;
        kept.push_back(group);
      }
      ids[drawn++] = expert;
    }
  };
}

DrawToken round_robin(const Placement& placement) {
  // Every rank's first expert, then every rank's second, and so on.
  std::vector<Index> held(placement.ranks);
  std::vector<std::pair<Index, Index>> turns(placement.experts());
  for (Index expert = 0; expert < placement.experts(); ++expert) {
    turns[expert] = {held[placement.rank_of[expert]]++, expert};
  }
  std::ranges::sort(turns);
  return [turns = std::move(turns)](Index token, std::span<Index> ids) {
    Index turn = token * std::ssize(ids);
    for (Index& id : ids) id = turns[turn++ % std::ssize(turns)].second;
  };
}

double power(double base, double exponent) { return portable_exp(exponent * portable_log(base)); }

/// Each is at most 1.
std::vector<double> popularity(const RoutingRule& rule, Index experts) {
  constexpr double span = 1024;
  const double slope = 1 - rule.exponent;
  Random random(rule.seed, Purpose::popularity, 1);
  std::vector<double> weights;
  for (Index i = 1; i <= experts; ++i) {
    if (rule.kind == RoutingKind::zipf) {
      weights.push_back(power(real(i), -rule.exponent));
      continue;
    }
    const double quantile = random.unit();
    weights.push_back(slope == 0
                          ? power(span, quantile - 1)
                          : power(1 + quantile * (power(span, slope) - 1), 1 / slope) / span);
  }
  return weights;
}

DrawToken by_weight(const std::vector<double>& weights, std::uint64_t seed) {
  // The expert at position i owns the integers from starts[i] up to starts[i + 1].
  const Index experts = std::ssize(weights);
  const double heaviest = 0x1p62 / real(experts);
  std::vector<Index> starts = {0};
  for (const double weight : weights) {
    starts.push_back(starts.back() + std::max<Index>(static_cast<Index>(heaviest * weight), 1));
  }
  // The owner of every 2^shift-th integer, from which that of any other is a step or two away.
  const int shift = std::bit_width(static_cast<std::uint64_t>(starts.back() / (8 * experts)));
  std::vector<Index> guide;
  for (Index position = 0; position < experts; ++position)
    guide.resize(((starts[position + 1] - 1) >> shift) + 1, position);
  return [seed, shift, guide = std::move(guide), starts = std::move(starts),
          taken = std::vector<Index>(),
          expert_at = Random(seed, Purpose::popularity).permutation(experts)](
             Index token, std::span<Index> ids) mutable {
    const auto weight = [&](Index position) { return starts[position + 1] - starts[position]; };
    Random random(seed, Purpose::expert_ids, token);
    taken.clear();
    Index left = starts.back();
    for (Index& id : ids) {
      // Stepping over the taken experts, rather than redrawing, costs the same at any skew.
      Index point = random.below(left);
      for (const Index position : taken)
        point += weight(position) * Index{point >= starts[position]};
      Index position = guide[point >> shift];
      while (point >= starts[position + 1]) ++position;
      Index carried = position;
      for (Index& other : taken)
        std::tie(other, carried) = std::pair(std::min(other, carried), std::max(other, carried));
      taken.push_back(carried);
      left -= weight(position);
      id = expert_at[position];
    }
  };
}

void validate_recorded(const RoutingRule& rule, Index experts, Index top_k) {
  require(rule.recorded != nullptr, "this routing needs a file");
  const RecordedLayer& layer = *rule.recorded;
  require(std::ssize(layer.counts) == experts, "the file has {} experts, and the model {}",
          layer.counts.size(), experts);
  if (rule.kind == RoutingKind::trace) {
    require(layer.top_k > 0, "the file has counts and no tokens, so its kind is loads");
    require(layer.top_k == top_k, "the trace's tokens pick {} experts, and the model's {}",
            layer.top_k, top_k);
  }
  const auto busiest = std::ranges::max_element(layer.counts);
  // Counts that were averaged may be off in their last digits.
  require(*busiest * real(top_k) <= layer.total() * (1 + 1e-9),
          "in layer {} expert {} has {:.1f}% of the picks, which is more than one in {}: these are "
          "not the loads of a top-{} model",
          layer.id, busiest - layer.counts.begin(), 100 * *busiest / layer.total(), top_k, top_k);
}

}  // namespace

void validate(const RoutingRule& rule, Index experts, Index top_k) {
  if (top_k < 1 || top_k > experts) {
    throw InputError(fmt::format("a token cannot pick {} of {} experts", top_k, experts));
  }
  const bool in_range = rule.exponent >= 0 && rule.exponent <= max_zipf_exponent;
  if (is_skewed(rule.kind) && !in_range) {
    throw InputError(fmt::format("the exponent must be from 0 to {}", max_zipf_exponent));
  }
  if (is_recorded(rule.kind)) validate_recorded(rule, experts, top_k);
  if (!has_groups(rule.kind)) return;
  if (rule.groups < 1 || experts % rule.groups != 0) {
    throw InputError(
        fmt::format("{} experts do not divide into {} equal groups", experts, rule.groups));
  }
  if (rule.top_groups < 1 || rule.top_groups > rule.groups) {
    throw InputError(fmt::format("cannot keep {} of {} groups", rule.top_groups, rule.groups));
  }
  if (const Index in_reach = experts / rule.groups * rule.top_groups; in_reach < top_k) {
    throw InputError(fmt::format("{} of {} groups hold {} experts, but a token picks {}",
                                 rule.top_groups, rule.groups, in_reach, top_k));
  }
}

std::vector<double> natural_loads(const RoutingRule& rule, Index experts, Index top_k) {
  // Of the logarithm of a load. Where a token keeps to some groups, those are popular as wholes.
  const double deviation = 0.8 * std::min(real(experts) / 48, 1.0) * rule.exponent;
  const double of_groups = rule.top_groups < rule.groups ? 0.44 : 0;
  Random random(rule.seed, Purpose::popularity, 2);
  const auto normal = [&](double share_of_variance) {
    double sum = -3;
    for (int i = 0; i < 6; ++i) sum += random.unit();
    return sum * std::sqrt(2 * share_of_variance) * deviation;
  };
  std::vector<double> chances(experts);
  double group = 0;
  for (Index expert = 0; expert < experts; ++expert) {
    if (expert % (experts / rule.groups) == 0) group = normal(of_groups);
    chances[expert] = portable_exp(group + normal(1 - of_groups));
  }
  // No token picks an expert twice, so what is more than certain goes to the others.
  std::vector<double> sorted = chances;
  std::ranges::sort(sorted);
  double scale = 0;
  for (Index certain = 0; certain < top_k; ++certain) {
    scale = real(top_k - certain) / std::accumulate(sorted.begin(), sorted.end() - certain, 0.0);
    if (scale * sorted[experts - 1 - certain] <= 1) break;
  }
  for (double& chance : chances) chance = std::min(chance * scale, 1.0);
  return chances;
}

DrawToken token_drawer(const RoutingRule& rule, const Placement& placement, Index top_k) {
  const Index experts = placement.experts();
  validate(rule, experts, top_k);
  switch (rule.kind) {
    case RoutingKind::balanced:
      return round_robin(placement);
    case RoutingKind::zipf:
    case RoutingKind::power_law:
      return by_weight(popularity(rule, experts), rule.seed);
    case RoutingKind::group_limited:
      return within_best_groups(experts, rule.groups, rule.top_groups, rule.seed);
    case RoutingKind::loads:
      return by_chance(rule.recorded->counts, top_k, rule.groups, rule.top_groups, rule.seed);
    case RoutingKind::natural:
      return by_chance(natural_loads(rule, experts, top_k), top_k, rule.groups, rule.top_groups,
                       rule.seed);
    case RoutingKind::trace:
      return replay(*rule.recorded, rule.seed);
    case RoutingKind::uniform:
      break;
  }
  return within_best_groups(experts, 1, 1, rule.seed);
}

Routing draw_routing(const RoutingRule& rule, const Placement& placement, Index top_k,
                     std::span<const Index> tokens_by_rank) {
  const DrawToken draw = token_drawer(rule, placement, top_k);
  Routing routing{top_k, {}};
  Index before = 0;
  for (const Index tokens : tokens_by_rank) {
    Index token = first_token(rule, std::ssize(routing.ranks), before);
    before += tokens;
    RankRouting rank{std::vector<Index>(tokens * top_k), std::vector<float>(tokens * top_k)};
    for (Index first = 0; first < tokens * top_k; first += top_k, ++token) {
      draw(token, std::span(rank.ids).subspan(first, top_k));
      Random random(rule.seed, Purpose::weights, token);
      const auto weights = std::span(rank.weights).subspan(first, top_k);
      for (float& weight : weights) weight = random.unit();
      const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
      for (float& weight : weights) weight /= total;
    }
    routing.ranks.push_back(std::move(rank));
  }
  return routing;
}

}  // namespace tokenyard::reference
