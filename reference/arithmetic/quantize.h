// Rows cut into blocks, each stored as narrow codes with one scale.
#pragma once

#include <cstdint>
#include <functional>

#include "core/tensor.h"

namespace tokenyard::reference {

struct BlockScale {
  float stored;
  float multiplier;  ///< What the values are multiplied by. Libraries round the two differently.
};

struct Quantizer {
  Index block;
  /// From a block's largest magnitude, in which NaNs play no part.
  std::function<BlockScale(float largest)> scale;
  DType dtype = DType::e4m3fn;
  /// If unset: to nearest even, saturating.
  std::uint32_t (*encode)(float value) = nullptr;
};

struct Quantized {
  Tensor codes;   ///< [rows, columns]
  Tensor scales;  ///< F32 [rows, blocks]. The last block of a row may be short.
};

Quantized quantize(const ConstView& rows, const Quantizer& quantizer);

/// Each value times the scale of its block, rounded to FP32. Both are matrices.
std::vector<float> dequantize(const ConstView& codes, const ConstView& scales, Index block);

/// The exponent field of the least power of two that is not below `value`; 0 for 0.
Index exponent_above(float value);

/// The FP32 with this exponent field and no mantissa. So field 0 is zero, and 255 is infinity.
float with_exponent(Index field);

/// The exponent fields of F32 [rows, blocks], four to an I32 with the first lowest. A row's last
/// word is filled up with scales of 1.
Tensor pack_scales(const ConstView& scales);

/// The reverse, by `with_exponent`: F32 [rows, 4 x words].
Tensor unpack_scales(const ConstView& words);

}  // namespace tokenyard::reference
