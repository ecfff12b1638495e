#pragma once

#include "reference/arithmetic/quantize.h"

namespace tokenyard::reference {

/// One row of `quantize` by vector code. Returns false, and does nothing, unless it is from BF16 or
/// FP32 to e4m3fn with the usual rounding, in whole blocks of a multiple of 32 values.
bool quantize_row_fast(const ConstView& row, const Quantizer& quantizer, std::byte* codes,
                       float* scales);

}  // namespace tokenyard::reference
