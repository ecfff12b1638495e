#include "reference/arithmetic/fast_fp8.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/arithmetic/fast_fp8.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tokenyard::reference::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Bits = hn::RebindToSigned<Floats>;

HWY_INLINE auto bits_at(const float* values) {
  return hn::BitCast(Bits(), hn::LoadU(Floats(), values));
}

HWY_INLINE auto bits_at(const std::uint16_t* codes) {
  return hn::ShiftLeft<16>(
      hn::PromoteTo(Bits(), hn::LoadU(hn::Rebind<std::uint16_t, Floats>(), codes)));
}

HWY_INLINE auto magnitudes(hn::Vec<Bits> bits) {
  return hn::And(bits, hn::Set(Bits(), 0x7FFFFFFF));
}

HWY_INLINE auto are_nans(hn::Vec<Bits> sizes) { return hn::Gt(sizes, hn::Set(Bits(), 0x7F800000)); }

/// An FP32 addition does the rounding: beside 2^20 times the value's power of two, three bits of it
/// are left. Below 2^-6 the subnormals' step stays.
HWY_INLINE auto e4m3_codes(hn::Vec<Floats> values) {
  const auto bits = hn::BitCast(Bits(), values);
  const auto size = hn::Min(magnitudes(bits), hn::BitCast(Bits(), hn::Set(Floats(), 448)));
  const auto field = hn::Max(hn::ShiftRight<23>(size), hn::Set(Bits(), 121));
  const auto large = hn::ShiftLeft<23>(hn::Add(field, hn::Set(Bits(), 20)));
  const auto sum =
      hn::BitCast(Bits(), hn::Add(hn::BitCast(Floats(), size), hn::BitCast(Floats(), large)));
  const auto code =
      hn::Add(hn::Sub(sum, large), hn::ShiftLeft<3>(hn::Sub(field, hn::Set(Bits(), 121))));
  const auto sign = hn::And(hn::ShiftRight<24>(bits), hn::Set(Bits(), 0x80));
  return hn::IfThenElse(are_nans(magnitudes(bits)), hn::Set(Bits(), 0x7F), hn::Or(code, sign));
}

template <class T>
void quantize_values(std::span<const T> values, const Quantizer& quantizer, std::uint8_t* codes,
                     float* scales) {
  const hn::Rebind<std::uint8_t, Floats> bytes;
  const std::size_t lanes = hn::Lanes(Floats());
  const std::size_t block = quantizer.block;
  std::vector<float> multipliers(values.size() / block);
  // In three passes, so that one block's divisions do not hold up the next block.
  for (std::size_t n = 0; n < multipliers.size(); ++n) {
    auto most = hn::Zero(Bits());
    for (std::size_t i = n * block; i < (n + 1) * block; i += lanes) {
      const auto size = magnitudes(bits_at(&values[i]));
      most = hn::Max(most, hn::IfThenZeroElse(are_nans(size), size));
    }
    scales[n] = std::bit_cast<float>(hn::GetLane(hn::MaxOfLanes(Bits(), most)));
  }
  for (std::size_t i = 0; i < multipliers.size(); ++i) {
    const BlockScale scale = quantizer.scale(scales[i]);
    scales[i] = scale.stored;
    multipliers[i] = scale.multiplier;
  }
  for (std::size_t n = 0; n < multipliers.size(); ++n) {
    const auto multiplier = hn::Set(Floats(), multipliers[n]);
    for (std::size_t i = n * block; i < (n + 1) * block; i += lanes) {
      hwy::Prefetch(values.data() + values.size() + i);  // The next row.
      const auto scaled = hn::Mul(hn::BitCast(Floats(), bits_at(&values[i])), multiplier);
      hn::StoreU(hn::DemoteTo(bytes, e4m3_codes(scaled)), bytes, codes + i);
    }
  }
}

void quantize_row(const ConstView& row, const Quantizer& quantizer, std::uint8_t* codes,
                  float* scales) {
  if (row.dtype == DType::f32) {
    quantize_values(row.as<float>(), quantizer, codes, scales);
  } else {
    quantize_values(row.as<std::uint16_t>(), quantizer, codes, scales);
  }
}

}  // namespace tokenyard::reference::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tokenyard::reference {
namespace {

HWY_EXPORT(quantize_row);

}  // namespace

bool quantize_row_fast(const ConstView& row, const Quantizer& quantizer, std::byte* codes,
                       float* scales) {
  if ((row.dtype != DType::bf16 && row.dtype != DType::f32) || quantizer.dtype != DType::e4m3fn ||
      quantizer.encode != nullptr || quantizer.block % 32 != 0 ||
      row.size() % quantizer.block != 0) {
    return false;
  }
  HWY_DYNAMIC_DISPATCH(quantize_row)(row, quantizer, reinterpret_cast<std::uint8_t*>(codes),
                                     scales);
  return true;
}

}  // namespace tokenyard::reference
#endif
