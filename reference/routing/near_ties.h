// Which choices of experts another implementation of a gate may make for one token, by resolving
// ties, and keys that FP32 cannot tell apart, in its own way.
#pragma once

#include <optional>

#include "reference/routing/gate.h"

namespace tokenyard::reference {

/// If the gate allows `ids`, the experts whose weights they get. Those are the same, except where
/// the kept groups run out of keys above that of the dropped: any expert may then fill a slot, with
/// no weight. With `in_order` the keys must also descend.
std::optional<std::vector<Index>> allowed_choice(const Gate& gate, std::span<const double> logits,
                                                 std::vector<Index> ids, bool in_order);

/// Whether the last group that is kept, or the last expert that is chosen, has a rival.
bool hangs_on_tie(const Gate& gate, std::span<const double> logits);

}  // namespace tokenyard::reference
