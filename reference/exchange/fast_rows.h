// Rows copied and summed by vector code. The tests hold it to the plain definitions.
#pragma once

#include <span>

#include "reference/exchange/sum.h"

namespace tokenyard::reference {

/// Past the caches, which suits only what would not fit in them. Call `end_streaming` on the same
/// thread afterwards.
void stream_copy(std::span<const std::byte> from, std::byte* to);
void end_streaming();

/// Stores what `evaluate` gives.
void evaluate_into(const Sum& sum, const View& result);

}  // namespace tokenyard::reference
