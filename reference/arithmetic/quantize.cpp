#include "reference/arithmetic/quantize.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/number.h"
#include "core/parallel.h"
#include "reference/arithmetic/fast_fp8.h"

namespace tokenyard::reference {

Quantized quantize(const ConstView& rows, const Quantizer& quantizer) {
  const Index columns = rows.row_size();
  Quantized result{{quantizer.dtype, rows.shape},
                   {DType::f32, {rows.rows(), divide_up(columns, quantizer.block)}}};
  for_each_index(rows.rows(), [&](Index row) {
    const std::span<float> scales = result.scales.view().row(row).as<float>();
    if (quantize_row_fast(rows.row(row), quantizer, result.codes.view().row(row).data,
                          scales.data()))
      return;
    const std::vector<float> values = load(rows.row(row));
    std::vector<Index> codes(columns);
    for (Index first = 0; first < columns; first += quantizer.block) {
      const Index last = std::min(first + quantizer.block, columns);
      float most = 0;
      for (Index i = first; i < last; ++i) most = std::max(most, std::fabs(values[i]));
      const BlockScale scale = quantizer.scale(most);
      scales[first / quantizer.block] = scale.stored;
      for (Index i = first; i < last; ++i) {
        const float scaled = values[i] * scale.multiplier;
        codes[i] = quantizer.encode != nullptr
                       ? quantizer.encode(scaled)
                       : encode(quantizer.dtype, scaled, Overflow::saturate);
      }
    }
    store_integers(codes, result.codes.view().row(row));
  });
  return result;
}

std::vector<float> dequantize(const ConstView& codes, const ConstView& scales, Index block) {
  const Index columns = codes.row_size();
  std::vector<float> values(codes.size());
  for_each_index(codes.rows(), [&](Index row) {
    const std::vector<float> plain = load(codes.row(row));
    const std::vector<float> factors = load(scales.row(row));
    for (Index i = 0; i < columns; ++i) values[row * columns + i] = plain[i] * factors[i / block];
  });
  return values;
}

Index exponent_above(float value) { return (std::bit_cast<std::uint32_t>(value) + 0x7FFFFF) >> 23; }

float with_exponent(Index field) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(field) << 23);
}

Tensor pack_scales(const ConstView& scales) {
  Tensor words(DType::i32, {scales.rows(), divide_up(scales.row_size(), 4)});
  std::ranges::fill(words.view().bytes(), std::byte{127});
  for (Index row = 0; row < scales.rows(); ++row) {
    std::ranges::transform(scales.row(row).as<std::uint32_t>(), words.view().row(row).data,
                           [](std::uint32_t bits) { return static_cast<std::byte>(bits >> 23); });
  }
  return words;
}

Tensor unpack_scales(const ConstView& words) {
  Tensor scales(DType::f32, {words.rows(), words.row_bytes()});
  std::ranges::transform(words.as<std::uint8_t>(), scales.view().as<float>().begin(),
                         with_exponent);
  return scales;
}

}  // namespace tokenyard::reference
