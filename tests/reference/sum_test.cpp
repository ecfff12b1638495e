#include "reference/exchange/sum.h"

#include <cmath>

#include "tests/support/support.h"

namespace tokenyard::test::sum_test {
namespace {

float total(Sum sum, const std::vector<float>& values, const std::vector<float>& weights = {}) {
  const Tensor rows = bf16_rows(values, 1);
  for (Index i = 0; i < std::ssize(values); ++i) {
    sum.terms.push_back({rows.view().row(i), weights.empty() ? 1 : weights[i]});
  }
  return evaluate(sum, 1).at(0);
}

TEST_CASE("terms are added in the order given") {
  CHECK(total({}, {0x1p24F, 1, -0x1p24F}) == 0);
  CHECK(total({}, {0x1p24F, -0x1p24F, 1}) == 1);
}

TEST_CASE("a fold rounds once at its end, unless its step is narrow") {
  CHECK(total({.rounds_to = DType::bf16}, {256, 1, 1}) == 258);
  CHECK(total({.rounds_to = DType::bf16, .step = Sum::Step::narrow_add}, {256, 1, 1}) == 256);
}

TEST_CASE("each step rounds a product as it says") {
  // 3 x (1 + 2^-23) needs 25 bits, and ties to 3 + 2^-21 in FP32.
  const std::vector<float> weights = {1, 1 + 0x1p-23F};
  CHECK(total({.step = Sum::Step::fma}, {-3, 3}, weights) == 3 * 0x1p-23F);
  CHECK(total({.step = Sum::Step::add}, {-3, 3}, weights) == 0x1p-21F);
  CHECK(total({.rounds_to = DType::bf16, .step = Sum::Step::rounded_product}, {-3, 3}, weights) ==
        0);
}

TEST_CASE("a lone minus zero survives only a fold that starts from its first term") {
  CHECK_FALSE(std::signbit(total({}, {-0.0F})));
  CHECK(std::signbit(total({.start = Sum::Start::first_term}, {-0.0F})));
  CHECK_FALSE(std::signbit(total({.start = Sum::Start::first_term}, {})));
}

}  // namespace
}  // namespace tokenyard::test::sum_test
