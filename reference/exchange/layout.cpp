#include "reference/exchange/layout.h"

#include "core/require.h"

namespace tokenyard::reference {

Layout by_rank(Index ranks, Index local_experts, Index lowest_id) {
  return {.target = [=](Index id) -> std::optional<Target> {
    require(id >= lowest_id && id < ranks * local_experts, "there is no expert {} among {}", id,
            ranks * local_experts);
    if (id < 0) return std::nullopt;
    return Target{id / local_experts, id % local_experts};
  }};
}

Layout by_expert(Layout layout, Index local_experts, Index alignment) {
  layout.copy_key = [](const Slot& slot, const Target&) { return slot.k; };
  layout.segments = local_experts;
  layout.segment = [](const Slot&, const Target& target) { return target.local_expert; };
  layout.segment_start = [=](Index, Index end) { return round_up(end, alignment); };
  return layout;
}

Layout by_sender(Layout layout, Index groups) {
  layout.segments = groups;
  layout.segment = [=](const Slot& slot, const Target&) { return slot.rank % groups; };
  return layout;
}

Layout with_room(Layout layout, Index rows) {
  layout.segment_start = [=](Index segment, Index) { return segment * rows; };
  return layout;
}

}  // namespace tokenyard::reference
