#include "core/random.h"

#include <cmath>

#include "core/portable_math.h"
#include "tests/support/support.h"

namespace tokenyard::test::random_test {
namespace {

TEST_CASE("the stream is Philox4x64-10, by Random123's known answer for zeros") {
  Random random(0, Purpose::expert_ids);
  CHECK(random.bits() == 0x16554d9eca36314c);
  CHECK(random.bits() == 0xdb20fe9d672d0fdc);
  CHECK(random.bits() == 0xd7e772cee186176b);
  CHECK(random.bits() == 0x7e68b68aec7ba23b);
}

TEST_CASE("a bound near 2^63 is drawn without bias") {
  // A plain remainder would give the lower two thirds three quarters of the draws.
  const Index third = Index{1} << 61;
  Random random(1, Purpose::cases);
  double low = 0;
  for (int i = 0; i < 30000; ++i) low += random.below(3 * third) < 2 * third ? 1 : 0;
  CHECK(low == near(20000, 0.02));
}

TEST_CASE("every order of a permutation is as likely") {
  Random random(1, Purpose::cases);
  std::map<std::vector<Index>, double> seen;
  for (int i = 0; i < 60000; ++i) ++seen[random.permutation(3)];
  REQUIRE(seen.size() == 6);
  for (const auto& order : seen) CHECK(order.second == near(10000, 0.04));
}

TEST_CASE("the portable exp and log agree with the C library's") {
  for (int step = -1000; step <= 1000; ++step) {
    const double x = step * 0.6543;
    REQUIRE(portable_exp(x) == near(std::exp(x), 1e-15));
    REQUIRE(portable_log(std::exp(x)) == near(std::log(std::exp(x)), 1e-15));
  }
}

}  // namespace
}  // namespace tokenyard::test::random_test
