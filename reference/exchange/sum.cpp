#include "reference/exchange/sum.h"

#include <cmath>
#include <stdexcept>

#include "core/number.h"

namespace tokenyard::reference {
namespace {

float rounded_to(const Sum& sum, float value) {
  return sum.narrow != nullptr ? sum.narrow(value) : round_to(sum.rounds_to, value);
}

double rounded_to(const Sum& /*sum*/, double value) { return value; }

template <class Real>
Real take(const Sum& sum, Real total, Real weight, Real x) {
  switch (sum.step) {
    case Sum::Step::fma:
      return std::fma(weight, x, total);
    case Sum::Step::rounded_product:
      return total + rounded_to(sum, weight * x);
    case Sum::Step::narrow_add:
      // FP32 has over twice the digits of each narrow type, so rounding twice changes nothing.
      return rounded_to(sum, total + (weight == 1 ? x : rounded_to(sum, weight * x)));
    case Sum::Step::add:
      break;
  }
  return total + weight * x;
}

}  // namespace

template <class Real>
std::vector<Real> evaluate(const Sum& sum, Index columns) {
  std::vector<Real> total(columns);
  for (const Sum::Term& term : sum.terms) {
    const Sum* fold = std::get_if<Sum>(&term.value);
    const std::vector<Real> row = fold != nullptr ? evaluate<Real>(*fold, columns)
                                                  : load<Real>(std::get<ConstView>(term.value));
    if (std::ssize(row) != columns) throw std::logic_error("the rows of a sum differ in width");
    const bool starts = sum.start == Sum::Start::first_term && &term == sum.terms.data();
    for (Index i = 0; i < columns; ++i) {
      total[i] = starts ? term.weight * row[i] : take<Real>(sum, total[i], term.weight, row[i]);
    }
  }
  for (Real& value : total) value = rounded_to(sum, value);
  return total;
}
template std::vector<float> evaluate(const Sum&, Index);
template std::vector<double> evaluate(const Sum&, Index);

std::vector<Totals> totals_of(std::span<const ConstView> rows, Index columns) {
  std::vector<Totals> totals(columns);
  for (const ConstView& row : rows) {
    const std::vector<double> values = load<double>(row);
    for (Index i = 0; i < columns; ++i) {
      totals[i].sum += values[i];
      totals[i].magnitudes += std::fabs(values[i]);
    }
  }
  return totals;
}

}  // namespace tokenyard::reference
