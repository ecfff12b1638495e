#pragma once

#include <optional>
#include <span>
#include <vector>

#include "reference/exchange/layout.h"
#include "reference/routing/routing.h"

namespace tokenyard::reference {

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
  /// Beside `places`: the slot's expert, counted among those of the rank that it lands on.
  std::vector<Index> local_experts;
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

  /// Where a slot is in its rank's [tokens, top_k] arrays.
  Index cell(const Slot& slot) const { return slot.token * top_k + slot.k; }
  Index local_expert(const Slot& slot) const { return ranks[slot.rank].local_experts[cell(slot)]; }

  /// Calls `visit(row, first slot)` for each row of a receiver that is not padding.
  template <class Visit>
  void for_each_row(Index rank, const Visit& visit) const {
    for (Index row = 0; row < received_rows(rank); ++row) {
      if (const auto& source = ranks[rank].sources[row]) visit(row, *source);
    }
  }

  /// Calls `visit(slot, place)` for each slot of a sender that lands somewhere.
  template <class Visit>
  void for_each_slot(Index rank, const Visit& visit) const {
    for (Index i = 0; i < std::ssize(ranks[rank].places); ++i) {
      if (const auto& place = ranks[rank].places[i])
        visit(Slot{rank, i / top_k, i % top_k}, *place);
    }
  }
};

/// Throws InputError for an id that the layout refuses, or a segment that outgrows its room.
Plan make_plan(const Routing& routing, const Layout& layout);

/// [received rows, top_k]: the local expert of each slot that lands in the row, and otherwise -1.
std::vector<Index> received_experts(const Plan& plan, Index rank);

/// How often each of 0 to `size` - 1 occurs. Other values are not counted.
std::vector<Index> histogram(std::span<const Index> values, Index size);

}  // namespace tokenyard::reference
