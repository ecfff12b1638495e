#include "reference/exchange/fast_rows.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "core/number.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/exchange/fast_rows.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tokenyard::reference::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void stream_bytes(const std::uint8_t* from, std::uint8_t* to, std::size_t size) {
  const hn::ScalableTag<std::uint8_t> tag;
  const std::size_t lanes = hn::Lanes(tag);
  std::size_t done = std::min(size, -reinterpret_cast<std::uintptr_t>(to) % lanes);
  std::memcpy(to, from, done);
  for (; done + lanes <= size; done += lanes)
    hn::Stream(hn::LoadU(tag, from + done), tag, to + done);
  std::memcpy(to + done, from + done, size - done);
}

struct Operand {
  const std::byte* data;
  bool is_bf16;  ///< Or else FP32.
  float weight;
};

template <class Tag>
HWY_INLINE auto load_at(Tag tag, const Operand& row, Index column) {
  if (!row.is_bf16) return hn::LoadU(tag, reinterpret_cast<const float*>(row.data) + column);
  const auto codes = hn::LoadU(hn::Rebind<std::uint16_t, Tag>(),
                               reinterpret_cast<const std::uint16_t*>(row.data) + column);
  return hn::BitCast(tag, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<Tag>(), codes)));
}

/// As `encode` and `decode` do it, to BF16 or FP32. Highway's own demotion truncates.
template <class Tag>
HWY_INLINE auto narrowed(Tag tag, hn::Vec<Tag> values, bool to_bf16) {
  const hn::RebindToUnsigned<Tag> bits;
  const auto is_number = hn::RebindMask(bits, hn::Eq(values, values));
  auto codes = hn::BitCast(bits, values);
  if (to_bf16)
    codes = hn::Add(codes, hn::Add(hn::And(hn::ShiftRight<16>(codes), hn::Set(bits, 1)),
                                   hn::Set(bits, 0x7FFF)));
  codes = hn::IfThenElse(is_number, codes, hn::Set(bits, 0x7FFFFFFF));
  return hn::BitCast(tag, hn::And(codes, hn::Set(bits, to_bf16 ? 0xFFFF0000 : 0xFFFFFFFF)));
}

template <Sum::Step Step, class Tag>
HWY_INLINE auto taken(Tag tag, hn::Vec<Tag> total, const Operand& row, Index column, bool to_bf16) {
  using enum Sum::Step;
  const auto x = load_at(tag, row, column);
  const auto weight = hn::Set(tag, row.weight);
  if constexpr (Step == fma) return hn::MulAdd(weight, x, total);
  if constexpr (Step == add) return hn::Add(total, hn::Mul(weight, x));
  const auto term =
      Step == narrow_add && row.weight == 1 ? x : narrowed(tag, hn::Mul(weight, x), to_bf16);
  return Step == narrow_add ? narrowed(tag, hn::Add(total, term), to_bf16) : hn::Add(total, term);
}

/// Two vectors at a time from `column` on, or with one lane the last columns. Returns where it
/// ends.
template <Sum::Step Step, class Tag>
Index fold_columns(Tag tag, const Sum& sum, std::span<const Operand> rows, const View& result,
                   Index column) {
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const Index second = lanes > 1 ? lanes : 0;
  const Index columns = result.size();
  const bool to_bf16 = sum.rounds_to == DType::bf16;
  const bool stores_bf16 = result.dtype == DType::bf16;
  const bool starts = sum.start == Sum::Start::first_term && !rows.empty();
  std::byte* const out = result.data;
  for (; column + lanes + second <= columns; column += lanes + second) {
    auto low = hn::Zero(tag);
    auto high = low;
    if (starts) {
      low = hn::Mul(hn::Set(tag, rows[0].weight), load_at(tag, rows[0], column));
      high = hn::Mul(hn::Set(tag, rows[0].weight), load_at(tag, rows[0], column + second));
    }
    for (const Operand& row : rows.subspan(starts ? 1 : 0)) {
      hwy::Prefetch(row.data + column * (row.is_bf16 ? 2 : 4) + 1024);
      low = taken<Step>(tag, low, row, column, to_bf16);
      high = taken<Step>(tag, high, row, column + second, to_bf16);
    }
    hwy::Prefetch(out + column * (stores_bf16 ? 2 : 4) + 1024);
    for (const Index at : {column, column + second}) {
      const auto total = narrowed(tag, at == column ? low : high, to_bf16 || stores_bf16);
      if (stores_bf16) {
        const hn::Rebind<std::uint16_t, Tag> half;
        const auto codes = hn::ShiftRight<16>(hn::BitCast(hn::RebindToUnsigned<Tag>(), total));
        hn::StoreU(hn::TruncateTo(half, codes), half, reinterpret_cast<std::uint16_t*>(out) + at);
      } else {
        hn::StoreU(narrowed(tag, total, false), tag, reinterpret_cast<float*>(out) + at);
      }
    }
  }
  return column;
}

template <Sum::Step Step>
void fold_by(const Sum& sum, std::span<const Operand> rows, const View& result) {
  const Index done = fold_columns<Step>(hn::ScalableTag<float>(), sum, rows, result, 0);
  fold_columns<Step>(hn::CappedTag<float, 1>(), sum, rows, result, done);
}

bool is_bf16_or_f32(DType dtype) { return dtype == DType::bf16 || dtype == DType::f32; }

void fold(const Sum& sum, const View& result) {
  using enum Sum::Step;
  const Index columns = result.size();
  if (!is_bf16_or_f32(sum.rounds_to) || !is_bf16_or_f32(result.dtype) || sum.narrow != nullptr ||
      (sum.step == fma && HWY_NATIVE_FMA == 0)) {
    store(evaluate(sum, columns), result);
    return;
  }
  std::vector<std::vector<float>> made;
  std::vector<Operand> rows;
  rows.reserve(sum.terms.size());
  for (const Sum::Term& term : sum.terms) {
    const ConstView* row = std::get_if<ConstView>(&term.value);
    if (row != nullptr && row->size() != columns)
      throw std::logic_error("the rows of a sum differ in width");
    if (row != nullptr && is_bf16_or_f32(row->dtype)) {
      rows.push_back({row->data, row->dtype == DType::bf16, term.weight});
      continue;
    }
    made.push_back(row != nullptr ? load(*row) : std::vector<float>(columns));
    auto* const data = reinterpret_cast<std::byte*>(made.back().data());
    if (row == nullptr) fold(std::get<Sum>(term.value), {data, DType::f32, {columns}});
    rows.push_back({data, false, term.weight});
  }
  if (sum.step == add) fold_by<add>(sum, rows, result);
  if (sum.step == fma) fold_by<fma>(sum, rows, result);
  if (sum.step == rounded_product) fold_by<rounded_product>(sum, rows, result);
  if (sum.step == narrow_add) fold_by<narrow_add>(sum, rows, result);
}

}  // namespace tokenyard::reference::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tokenyard::reference {
namespace {

HWY_EXPORT(stream_bytes);
HWY_EXPORT(fold);

}  // namespace

void stream_copy(std::span<const std::byte> from, std::byte* to) {
  HWY_DYNAMIC_DISPATCH(stream_bytes)
  (reinterpret_cast<const std::uint8_t*>(from.data()), reinterpret_cast<std::uint8_t*>(to),
   from.size());
}

void end_streaming() { hwy::FlushStream(); }

void evaluate_into(const Sum& sum, const View& result) {
  if (result.dtype == DType::f64) {
    std::ranges::copy(evaluate<double>(sum, result.size()), result.as<double>().begin());
  } else {
    HWY_DYNAMIC_DISPATCH(fold)(sum, result);
  }
}

}  // namespace tokenyard::reference
#endif
