// Synthetic routing. A token's experts depend on the seed and its own number alone.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "reference/routing/placement.h"
#include "reference/routing/routing.h"

namespace tokenyard {

enum class RoutingKind : std::uint8_t {
  /// Distinct experts, all equally likely.
  uniform,
  /// Round robin over the ranks: equal loads, and a token reaches min(top_k, ranks) ranks.
  balanced,
  /// The i-th most popular expert has weight i^-exponent; drawn by weight, without replacement.
  zipf,
  /// Uniform scores; the `top_groups` groups with the best score are kept, then the best top_k.
  group_limited,
};

struct NamedRoutingKind {
  std::string_view name;
  RoutingKind kind;
};

/// In the order of RoutingKind.
inline constexpr std::array routing_kinds = {
    NamedRoutingKind{"uniform", RoutingKind::uniform},
    NamedRoutingKind{"balanced", RoutingKind::balanced},
    NamedRoutingKind{"zipf", RoutingKind::zipf},
    NamedRoutingKind{"group-limited", RoutingKind::group_limited},
};

struct RoutingRule {
  RoutingKind kind = RoutingKind::uniform;
  double exponent = 1;
  Index groups = 1;
  Index top_groups = 1;
  std::uint64_t seed = 1;
};

/// Past this, the weights of a few thousand experts do not fit the integers they are drawn with.
constexpr double max_zipf_exponent = 4;

/// Throws InputError if the rule cannot give a token `top_k` distinct experts.
void validate(const RoutingRule& rule, Index experts, Index top_k);

/// Fills in the ids of a token. Tokens are numbered through all ranks, from 0.
using DrawToken = std::function<void(Index token, std::span<Index> ids)>;

DrawToken token_drawer(const RoutingRule& rule, const Placement& placement, Index top_k);

/// Ids by `token_drawer`, and positive random weights that add up to about 1 for each token.
Routing draw_routing(const RoutingRule& rule, const Placement& placement, Index top_k,
                     std::span<const Index> tokens_by_rank);

}  // namespace tokenyard
