#include "reference/contracts/dispatcher/sum_range.h"

#include <algorithm>
#include <utility>

#include "core/number.h"

namespace tokenyard::reference::dispatcher {
namespace {

double rounded(DType dtype, double value) { return round_to(dtype, static_cast<float>(value)); }

/// Any type holds it.
bool is_small_and_whole(float value) {
  return std::fabs(value) <= 256 && value == static_cast<float>(static_cast<int>(value));
}

}  // namespace

SumRange::Ends SumRange::with_rounded(Ends ends) const {
  if (is_whole_ && magnitudes_ <= 256) return ends;
  return {std::min(ends.low, rounded(wire_, ends.low)),
          std::max(ends.high, rounded(wire_, ends.high))};
}

/// That of an accumulator which rounds by that share, and may flush what is subnormal.
SumRange::Ends SumRange::with_error(Ends ends, double unit) const {
  if (magnitudes_ == 0 || (is_whole_ && magnitudes_ * unit <= 1)) return ends;
  const double error = terms_ * (1.02 * unit * magnitudes_ + 0x1p-126);
  return {ends.low - error, ends.high + error};
}

void SumRange::add(float weight, float value) {
  const double product = static_cast<double>(weight) * value;
  exact_ += product;
  magnitudes_ += std::fabs(product);
  ++terms_;
  Ends own{product, product};
  if (!is_small_and_whole(weight) || !is_small_and_whole(value) || std::fabs(product) > 256) {
    is_whole_ = false;
    const double other = rounded(wire_, weight) * value;
    own = with_rounded({std::min(product, other), std::max(product, other)});
  }
  part_ = {part_.low + own.low, part_.high + own.high};
}

void SumRange::end_part() {
  const Ends own = with_rounded(with_error(std::exchange(part_, {}), 0x1p-24));
  whole_ = {whole_.low + own.low, whole_.high + own.high};
}

Range SumRange::range(DType dtype, bool through_wire) const {
  if (!(magnitudes_ * 1.02 < largest(wire_))) return {};
  Ends ends = with_error(whole_, is_narrow_ ? unit_roundoff(wire_) : 0x1p-24);
  if (through_wire) ends = with_rounded(ends);
  return between(rounded(dtype, ends.low), rounded(dtype, ends.high));
}

}  // namespace tokenyard::reference::dispatcher
