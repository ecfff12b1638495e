#pragma once

#include <optional>
#include <span>
#include <vector>

#include "reference/exchange/layout.h"
#include "reference/routing/routing.h"

namespace tokenyard {

/// A row of a receiver.
struct Place {
  Index rank = 0;
  Index row = 0;

  bool operator==(const Place&) const = default;
};

struct Segment {
  Index start = 0;
  Index rows = 0;  ///< Without padding.

  bool operator==(const Segment&) const = default;
};

struct RankPlan {
  /// As a sender, [tokens, top_k]: where each slot lands. Slots that share a row are one copy.
  std::vector<std::optional<Place>> places;
  /// As a receiver: the first slot that lands in each row, or none for padding.
  std::vector<std::optional<Slot>> sources;
  std::vector<Segment> segments;
};

/// Which row of which rank goes to which row of which rank.
struct Plan {
  Index top_k = 1;
  std::vector<RankPlan> ranks;

  Index tokens(Index rank) const { return std::ssize(ranks[rank].places) / top_k; }
  Index received_rows(Index rank) const { return std::ssize(ranks[rank].sources); }
  std::span<const std::optional<Place>> places(Index rank, Index token) const {
    return std::span(ranks[rank].places).subspan(token * top_k, top_k);
  }
};

/// Throws InputError for an id that the layout refuses, or a segment that outgrows its room.
Plan make_plan(const Routing& routing, const Layout& layout);

}  // namespace tokenyard
