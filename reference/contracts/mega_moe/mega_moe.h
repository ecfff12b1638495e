// DeepGEMM's fused FP8 x FP4 expert layer, at deepseek-ai/DeepGEMM@891d57b.
// docs/contracts/mega-moe.md states each operation.
#pragma once

#include "reference/arithmetic/quantize.h"
#include "reference/contracts/contract.h"

namespace tokenyard::reference::mega_moe {

void quantize_fp8(Call& call);
void quantize_fp4(Call& call);
void dequantize_fp4(Call& call);
void requantize(Call& call);
void transform_weights(Call& call);
void buffer_layout(Call& call);
void forward(Call& call);

/// The values that share a scale inside the layer.
constexpr Index scale_block = 32;

/// The kernel's own quantiser, between its two matmuls. It has no floor under a block's scale.
Quantizer requantizer();

/// Where the transform puts a row of the first matrix: 8 gate rows, then 8 up rows, and so on.
Index interleaved_row(Index row, Index intermediate);

/// Where it then puts the scales of a row, by transposing each run of 128 rows as 4 x 32.
Index transposed_scale_row(Index row);

/// The symmetric buffer of one rank.
struct BufferLayout {
  Index tokens = 0;  ///< The capacity, after alignment.
  Index pool_rows = 0;
  Index scale_rows = 0;
  std::vector<Buffer> regions;  ///< In order, without gaps.
};

BufferLayout layout_of(const ExchangeShape& shape);
ExchangeShape read_shape(Call& call);
Requirements requirements(const ExchangeShape& shape);

}  // namespace tokenyard::reference::mega_moe
