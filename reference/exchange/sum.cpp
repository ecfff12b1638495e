#include "reference/exchange/sum.h"

#include <cmath>
#include <stdexcept>

#include "core/number.h"

namespace tokenyard {
namespace {

float take(const Sum& sum, float total, float weight, float x) {
  switch (sum.step) {
    case Sum::Step::fma:
      return std::fma(weight, x, total);
    case Sum::Step::rounded_product:
      return total + round_to(sum.rounds_to, weight * x);
    case Sum::Step::narrow_add:
      // FP32 has over twice the digits of each narrow type, so rounding twice changes nothing.
      return round_to(sum.rounds_to, total + round_to(sum.rounds_to, weight * x));
    case Sum::Step::add:
      break;
  }
  return total + weight * x;
}

}  // namespace

std::vector<float> evaluate(const Sum& sum, Index columns) {
  // Adding any x to -0 gives x, so starting there is starting from the first term.
  const bool from_first = sum.start == Sum::Start::first_term && !sum.terms.empty();
  std::vector<float> total(columns, from_first ? -0.0F : 0.0F);
  for (const Sum::Term& term : sum.terms) {
    const Sum* fold = std::get_if<Sum>(&term.value);
    const std::vector<float> row =
        fold != nullptr ? evaluate(*fold, columns) : load(std::get<ConstView>(term.value));
    if (std::ssize(row) != columns) throw std::logic_error("the rows of a sum differ in width");
    for (Index i = 0; i < columns; ++i) total[i] = take(sum, total[i], term.weight, row[i]);
  }
  for (float& value : total) value = round_to(sum.rounds_to, value);
  return total;
}

}  // namespace tokenyard
