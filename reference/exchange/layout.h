#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "core/index.h"

namespace tokenyard::reference {

/// One of a token's top-k choices.
struct Slot {
  Index rank = 0;
  Index token = 0;
  Index k = 0;

  bool operator==(const Slot&) const = default;
};

/// Where an expert lives.
struct Target {
  Index rank = 0;
  Index local_expert = 0;
};

/// The rules that turn a routing into a plan. Each receiver's rows lie in segments, such as one
/// per expert. The defaults give one row per (token, rank), packed in the order of the senders.
struct Layout {
  using Rule = std::function<Index(const Slot&, const Target&)>;
  static Index all_alike(const Slot& /*slot*/, const Target& /*target*/) { return 0; }

  /// Where an id sends its slot, if anywhere. Throws InputError for an id that is not allowed.
  std::function<std::optional<Target>(Index id)> target;

  /// A token's slots that go to one rank share a row if their keys are equal. The rules below see
  /// a shared row through its first slot.
  Rule copy_key = all_alike;

  Index segments = 1;
  Rule segment = all_alike;

  /// Rows of a segment ascend by this key, then by their slot's rank, token and k.
  Rule order_key = all_alike;

  /// The first row of a segment, given the end of the one before; any gap is padding. Asked once
  /// more, with `segments`, for the receiver's row count.
  std::function<Index(Index segment, Index previous_end)> segment_start =
      [](Index /*segment*/, Index previous_end) { return previous_end; };
};

/// Each rank holds `local_experts` consecutive experts, and gets one row for each token that chose
/// any of them. Negative ids down to `lowest_id` select nothing.
Layout by_rank(Index ranks, Index local_experts,
               Index lowest_id = std::numeric_limits<Index>::min());

/// Turns a layout into one with a row for each slot, and a segment for each local expert that is
/// padded to a multiple of `alignment`.
Layout by_expert(Layout layout, Index local_experts, Index alignment = 1);

/// Turns a layout into one with a segment for each sender's rank modulo `groups`.
Layout by_sender(Layout layout, Index groups);

/// Gives each segment a room of `rows`, however few it fills.
Layout with_room(Layout layout, Index rows);

}  // namespace tokenyard::reference
