// The Python helpers in deep_ep/utils/math.py.
#include <algorithm>
#include <bit>
#include <cmath>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/deepep/deepep.h"
#include "reference/contracts/low_latency.h"

namespace tokenyard::reference::deepep {
namespace {

Index blocks_in_row(const Call& call, Index block) {
  require(call.size("H") % block == 0, "a row must have a multiple of {} values, not {}", block,
          call.size("H"));
  return call.size("H") / block;
}

/// Rounds once: a value that FP32 cannot hold keeps an odd last bit, so it cannot pass for a tie.
float to_e4m3(double value) {
  auto narrow = static_cast<float>(value);
  if (narrow != value && std::bit_cast<std::uint32_t>(narrow) % 2 == 0) {
    narrow = std::nextafter(narrow, value > narrow ? INFINITY : -INFINITY);
  }
  return decode(DType::e4m3fn, encode(DType::e4m3fn, narrow, Overflow::saturate));
}

}  // namespace

/// Bounded, since PyTorch picks how it divides.
void fp8_cast(Call& call) {
  const ConstView x = call.input("x", {DType::bf16}, {"t", "H"});
  const Index blocks = x.rows() * blocks_in_row(call, fp8_block);
  const Quantizer quantizer = fp8_quantizer(false);
  Quantized result = quantize(x, quantizer);
  Expected& codes = call.output(0, "q", {std::move(result.codes)});
  Expected& scales = call.output(0, "sf", {std::move(result.scales)});
  codes.bounds.resize(x.size());
  scales.bounds.resize(blocks);
  const std::vector<float> values = load(x);
  for (Index block = 0; block < blocks; ++block) {
    const auto own = std::span(values).subspan(block * fp8_block, fp8_block);
    if (!std::ranges::all_of(own, [](float value) { return std::isfinite(value); })) continue;
    const auto size = [](float value) { return std::fabs(value); };
    const BlockScale scale = quantizer.scale(size(std::ranges::max(own, {}, size)));
    scales.bounds[block] = {std::nextafter(scale.stored, 0.0F),
                            std::nextafter(scale.stored, INFINITY)};
    for (Index i = 0; i < fp8_block; ++i) {
      const double product = static_cast<double>(own[i]) * scale.multiplier;
      const float less = to_e4m3(product * (1 - 0x1p-21));
      const float more = to_e4m3(product * (1 + 0x1p-21));
      codes.bounds[block * fp8_block + i] =
          std::signbit(own[i]) ? Range{more, less} : Range{less, more};
    }
  }
}

void fp8_cast_back(Call& call) {
  const ConstView codes = call.input("q", {DType::e4m3fn}, {"t", "H"});
  const bool packed = call.input("sf", {DType::f32, DType::i32}, {"t", "S"}).dtype == DType::i32;
  const ConstView given =
      call.input("sf", {}, {"t", blocks_in_row(call, packed ? 4 * fp8_block : fp8_block)});
  const Tensor scales = packed ? unpack_scales(given) : Tensor(given);
  call.output(
      0, "x",
      {float_tensor(DType::bf16, codes.shape, dequantize(codes, scales.view(), fp8_block)), true});
}

}  // namespace tokenyard::reference::deepep
