#include "reference/exchange/row_order.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/require.h"
#include "core/tensor.h"

namespace tokenyard::reference {
namespace {

using Rows = std::vector<Index>;

struct Move {
  Index from;
  Index to;
};

/// The moves must cover every row that is not padding.
void move_rows(Plan& plan, Index rank, std::span<const Move> moves, Index rows) {
  const auto before = std::exchange(plan.ranks[rank].sources, {});
  plan.ranks[rank].sources.resize(rows);
  // Found before any is changed, as a slot is known by the row that it lands in.
  std::vector<std::pair<std::optional<Place>*, Index>> changes;
  for (const Move& move : moves) {
    const std::optional<Slot>& source = plan.ranks[rank].sources[move.to] = before[move.from];
    for (Index k = 0; source && k < plan.top_k; ++k) {
      auto& place = plan.ranks[source->rank].places[source->token * plan.top_k + k];
      if (place == Place{rank, move.from}) changes.emplace_back(&place, move.to);
    }
  }
  for (const auto& [place, row] : changes) *place = Place{rank, row};
}

std::string_view row_text(const std::byte* rows, const RowEvidence& evidence, Index row) {
  const Index bytes = evidence.planned.row_bytes();
  return {reinterpret_cast<const char*>(rows) + row * bytes, static_cast<std::size_t>(bytes)};
}

/// Pairs up the rows that agree in all the clues, and takes them out of both lists.
void match_equal(std::span<const RowEvidence> evidence, Rows& planned, Rows& seen,
                 std::vector<Move>& moves) {
  std::multimap<std::vector<std::string_view>, Index> waiting;
  std::vector<std::string_view> key(evidence.size());
  for (const Index row : planned) {
    std::ranges::transform(evidence, key.begin(), [&](const RowEvidence& evidence) {
      return row_text(evidence.planned.data, evidence, row);
    });
    waiting.emplace(key, row);
  }
  std::erase_if(seen, [&](Index row) {
    std::ranges::transform(evidence, key.begin(), [&](const RowEvidence& evidence) {
      return row_text(evidence.seen.data, evidence, row);
    });
    const auto found = waiting.lower_bound(key);
    if (found == waiting.end() || found->first != key) return false;
    moves.push_back({found->second, row});
    waiting.erase(found);
    return true;
  });
  planned.clear();
  for (const auto& left : waiting) planned.push_back(left.second);
  std::ranges::sort(planned);
}

/// These rows are wrong whichever way they pair up. The nearest make the most useful report.
void match_nearest(std::span<const RowEvidence> evidence, Rows planned, const Rows& seen,
                   std::vector<Move>& moves) {
  constexpr Index max_tried = 16;
  auto first = planned.begin();
  for (const Index row : seen) {
    const auto equal_bytes = [&](Index candidate) {
      Index count = 0;
      for (const RowEvidence& evidence : evidence) {
        const std::string_view ours = row_text(evidence.planned.data, evidence, candidate);
        count = std::inner_product(ours.begin(), ours.end(),
                                   row_text(evidence.seen.data, evidence, row).begin(), count,
                                   std::plus{}, std::equal_to{});
      }
      return count;
    };
    const auto last = first + std::min(max_tried, planned.end() - first);
    std::iter_swap(first, std::ranges::max_element(first, last, {}, equal_bytes));
    moves.push_back({*first++, row});
  }
}

}  // namespace

void follow_order(Plan& plan, Index rank, std::span<const RowEvidence> all, const RowKind& kind) {
  std::vector<RowEvidence> evidence;
  std::ranges::copy_if(all, std::back_inserter(evidence),
                       [](const RowEvidence& evidence) { return evidence.seen.data != nullptr; });
  if (evidence.empty()) return;
  const std::vector<Segment>& segments = plan.ranks[rank].segments;
  std::map<std::pair<Index, Index>, Rows> free_sets;
  auto segment = segments.begin();
  plan.for_each_row(rank, [&](Index row, const Slot& slot) {
    while (row >= segment->start + segment->rows) ++segment;
    free_sets[{segment->start, kind ? kind(slot) : 0}].push_back(row);
  });

  std::vector<Move> moves;
  for (auto& [key, planned] : free_sets) {
    Rows seen = planned;
    for (std::size_t count = evidence.size(); count > 0; --count) {
      match_equal(std::span(evidence).first(count), planned, seen, moves);
    }
    match_nearest(evidence, planned, seen, moves);
  }

  move_rows(plan, rank, moves, plan.received_rows(rank));
  std::erase_if(moves, [](const Move& move) { return move.from == move.to; });
  for (const RowEvidence& evidence : all) {
    std::vector<Tensor> moved;
    moved.reserve(moves.size());
    for (const Move& move : moves) moved.emplace_back(evidence.planned.row(move.from));
    for (std::size_t i = 0; i < moves.size(); ++i) {
      std::ranges::copy(moved[i].view().bytes(), evidence.planned.row(moves[i].to).data);
    }
  }
}

void place_rows(Plan& plan, Index rank, std::span<const std::optional<RowLabel>> labels,
                const std::function<RowLabel(const Slot&)>& label_of, std::string_view name) {
  std::multimap<RowLabel, Index> unclaimed;
  for (Index row = 0; row < std::ssize(labels); ++row) {
    if (const auto& label = labels[row]) unclaimed.emplace(*label, row);
  }
  std::vector<Move> moves;
  plan.for_each_row(rank, [&](Index row, const Slot& slot) {
    const auto found = unclaimed.lower_bound(label_of(slot));
    require(found != unclaimed.end() && found->first == label_of(slot),
            "rank {}: \"{}\" gives no row to slot {} of token {} of rank {}, which was sent there",
            rank, name, slot.k, slot.token, slot.rank);
    moves.push_back({row, found->second});
    unclaimed.erase(found);
  });
  if (!unclaimed.empty()) {
    throw InputError(fmt::format("rank {}: \"{}\" gives row {} to a token that was not sent there",
                                 rank, name, unclaimed.begin()->second));
  }
  move_rows(plan, rank, moves, std::ssize(labels));
  plan.ranks[rank].segments.clear();
}

}  // namespace tokenyard::reference
