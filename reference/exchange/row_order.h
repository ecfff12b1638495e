// Rebuilds a plan in the row order that an implementation was seen to use.
#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "core/view.h"
#include "reference/exchange/plan.h"

namespace tokenyard::reference {

/// Something that each received row carries: as the plan has it, and as it was seen.
struct RowEvidence {
  View planned;
  /// Has at least as many bytes, in rows of the same width. Without data, the planned rows only
  /// move along.
  ConstView seen = {};
};

/// Rows of one segment may trade places if their slots are of the same kind.
using RowKind = std::function<Index(const Slot&)>;

/// Gives one receiver the allowed order that is nearest to what was seen, and moves the planned
/// rows of the clues to match. What then still differs is wrong in any allowed order. Where clues
/// disagree, the earlier ones decide.
void follow_order(Plan& plan, Index rank, std::span<const RowEvidence> all,
                  const RowKind& kind = {});

/// Says whose a row is.
using RowLabel = std::pair<Index, Index>;

/// Puts each of one receiver's rows where its label is; rows without a label become padding, and
/// the segments are forgotten. Throws InputError, which blames the input `name`, unless the labels
/// are exactly those of the plan's rows.
void place_rows(Plan& plan, Index rank, std::span<const std::optional<RowLabel>> labels,
                const std::function<RowLabel(const Slot&)>& label_of, std::string_view name);

}  // namespace tokenyard::reference
