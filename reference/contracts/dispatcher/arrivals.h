// Which slot each received row is for. A dispatcher does not say, so rows are known by their expert
// and their values.
#pragma once

#include "reference/contracts/rows.h"

namespace tokenyard::reference::dispatcher {

/// The same for rows that are equal, but for the signs of zeros and the bits of NaNs.
std::uint64_t fingerprint(const ConstView& row);

/// The inputs and the parameters of a dispatch.
class Sent {
 public:
  explicit Sent(Call& call);

  Views x;
  Routing routing;
  std::vector<std::vector<Index>> holders;  ///< By expert. The first is its home.

  Index id_of(const Slot& slot) const {
    return routing.ranks[slot.rank].ids[slot.token * routing.top_k + slot.k];
  }
  ConstView row_of(const Slot& slot) const { return x[slot.rank].row(slot.token); }
  bool holds(Index rank, Index expert) const {
    return expert >= 0 && expert < std::ssize(holders) &&
           std::ranges::count(holders[expert], rank) > 0;
  }

  bool is_quantized() const { return wire_ != "none"; }
  DType row_dtype() const { return is_quantized() ? DType::f32 : x[0].dtype; }
  /// What that row may arrive as, if it is quantized.
  std::vector<Range> bounds_of(const Slot& slot) const;

 private:
  std::string wire_;
  Index block_;
  double largest_ = 0;
};

/// One rank's rows.
struct Arrivals {
  ConstView rows;
  std::vector<Index> experts;  ///< Negative for padding.

  // What `match` finds.
  std::vector<std::optional<Slot>> slots = {};
  std::vector<bool> has_twin = {};  ///< Another slot has the same expert and values.
};

/// Gives each row that is right its slot. Returns the slots that are left, by expert.
std::vector<Slot> match(const Sent& sent, std::vector<Arrivals>& ranks);

}  // namespace tokenyard::reference::dispatcher
