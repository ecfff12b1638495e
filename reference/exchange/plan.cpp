#include "reference/exchange/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "core/error.h"
#include "core/memory.h"

namespace tokenyard::reference {
namespace {

/// A row that a rank receives, before its number is known.
struct Copy {
  Index segment;
  Index order_key;
  Index copy_key;
  std::vector<Slot> slots;
};

std::optional<Target> target_of(const Slot& slot, const Routing& routing, const Layout& layout) {
  try {
    return layout.target(routing.ranks[slot.rank].ids[slot.token * routing.top_k + slot.k]);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("rank {}, token {}, slot {}: {}", slot.rank, slot.token, slot.k, error.what()));
  }
}

/// Slots must come in order, so that the token's earlier copies are the last in the list.
void add_slot(std::vector<Copy>& copies, const Slot& slot, const Target& target,
              const Layout& layout) {
  const Index key = layout.copy_key(slot, target);
  for (Copy& copy : std::views::reverse(copies)) {
    const Slot& first = copy.slots.front();
    if (first.rank != slot.rank || first.token != slot.token) break;
    if (copy.copy_key == key) {
      copy.slots.push_back(slot);
      return;
    }
  }
  copies.push_back({layout.segment(slot, target), layout.order_key(slot, target), key, {slot}});
}

void number_rows(Plan& plan, Index rank, std::vector<Copy> copies, const Layout& layout) {
  std::ranges::sort(copies, {}, [](const Copy& copy) {
    const Slot& slot = copy.slots.front();
    return std::tuple(copy.segment, copy.order_key, slot.rank, slot.token, slot.k);
  });
  RankPlan& receiver = plan.ranks[rank];
  const auto start = [&](Index segment) {
    const Index row = layout.segment_start(segment, plan.received_rows(rank));
    if (row < plan.received_rows(rank)) {
      throw InputError(fmt::format(
          "rank {}: list {} is too long for its room, by {}; does a token name an expert twice?",
          rank, segment - 1, plan.received_rows(rank) - row));
    }
    require_memory(static_cast<double>(row) * sizeof(std::optional<Slot>) * plan.ranks.size(),
                   "the plan of the received rows");
    receiver.sources.resize(row);
    return row;
  };

  auto copy = copies.begin();
  for (Index segment = 0; segment < layout.segments; ++segment) {
    const Index first_row = start(segment);
    for (; copy != copies.end() && copy->segment == segment; ++copy) {
      for (const Slot& slot : copy->slots) {
        plan.ranks[slot.rank].places[slot.token * plan.top_k + slot.k] =
            Place{rank, plan.received_rows(rank)};
      }
      receiver.sources.emplace_back(copy->slots.front());
    }
    receiver.segments.push_back({first_row, plan.received_rows(rank) - first_row});
  }
  if (copy != copies.end()) throw std::logic_error("the layout names a segment that it lacks");
  start(layout.segments);
}

}  // namespace

Plan make_plan(const Routing& routing, const Layout& layout) {
  const Index ranks = std::ssize(routing.ranks);
  Plan plan{routing.top_k, std::vector<RankPlan>(ranks)};
  std::vector<std::vector<Copy>> copies(ranks);
  for (Index rank = 0; rank < ranks; ++rank) {
    const Index slots = std::ssize(routing.ranks[rank].ids);
    plan.ranks[rank].places.resize(slots);
    plan.ranks[rank].local_experts.resize(slots, -1);
    for (Index i = 0; i < slots; ++i) {
      const Slot slot{rank, i / routing.top_k, i % routing.top_k};
      if (const auto target = target_of(slot, routing, layout)) {
        plan.ranks[rank].local_experts[i] = target->local_expert;
        add_slot(copies.at(target->rank), slot, *target, layout);
      }
    }
  }
  for (Index rank = 0; rank < ranks; ++rank) {
    number_rows(plan, rank, std::move(copies[rank]), layout);
  }
  return plan;
}

std::vector<Index> received_experts(const Plan& plan, Index rank) {
  std::vector<Index> experts(plan.received_rows(rank) * plan.top_k, -1);
  plan.for_each_row(rank, [&](Index row, Slot slot) {
    for (; slot.k < plan.top_k; ++slot.k) {
      if (plan.places(slot.rank, slot.token)[slot.k] == Place{rank, row}) {
        experts[row * plan.top_k + slot.k] = plan.local_expert(slot);
      }
    }
  });
  return experts;
}

std::vector<Index> histogram(std::span<const Index> values, Index size) {
  std::vector<Index> counts(size);
  for (const Index value : values) {
    if (value >= 0 && value < size) ++counts[value];
  }
  return counts;
}

}  // namespace tokenyard::reference
