#include "core/number.h"

#include <bit>
#include <cmath>
#include <limits>

#include "tests/support/support.h"

namespace tokenyard::test::number_test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// From IEEE 754, the OCP FP8 and microscaling specifications, and MSCCL++ for e4m3b15.
struct Spec {
  DType dtype;
  int exponent_bits;
  int mantissa_bits;
  int bias;
  float largest;
  int nans;
  int infinities;
};

const std::vector<Spec> specs = {
    {DType::f16, 5, 10, 15, 65504, 2046, 2},  {DType::bf16, 8, 7, 127, 0x1.FEp127F, 254, 2},
    {DType::e4m3fn, 4, 3, 7, 448, 2, 0},      {DType::e4m3fnuz, 4, 3, 8, 240, 1, 0},
    {DType::e4m3b15, 4, 3, 15, 1.875F, 0, 0}, {DType::e5m2, 5, 2, 15, 57344, 6, 2},
    {DType::e2m1, 2, 1, 1, 6, 0, 0},
};

double by_formula(const Spec& spec, std::uint32_t code) {
  const double fraction = std::ldexp(code % (1U << spec.mantissa_bits), -spec.mantissa_bits);
  const int exponent = static_cast<int>((code >> spec.mantissa_bits) % (1U << spec.exponent_bits));
  const double sign = code >> (spec.exponent_bits + spec.mantissa_bits) == 1 ? -1 : 1;
  return sign * (exponent == 0 ? std::ldexp(fraction, 1 - spec.bias)
                               : std::ldexp(1 + fraction, exponent - spec.bias));
}

TEST_CASE("every code of every small format has its specified value, and encodes to itself") {
  for (const Spec& spec : specs) {
    CAPTURE(std::string(name_of(spec.dtype)));
    int nans = 0;
    int infinities = 0;
    float largest = 0;
    for (std::uint32_t code = 0; code < 1U << bits_of(spec.dtype); ++code) {
      CAPTURE(code);
      const float value = decode(spec.dtype, code);
      if (std::isnan(value)) {
        ++nans;
        continue;
      }
      REQUIRE(encode(spec.dtype, value) == code);
      if (std::isinf(value)) {
        ++infinities;
        continue;
      }
      REQUIRE(value == by_formula(spec, code));
      largest = std::max(largest, value);
    }
    CHECK(nans == spec.nans);
    CHECK(infinities == spec.infinities);
    CHECK(largest == spec.largest);
  }
}

TEST_CASE(
    "between every two neighbouring codes, a value goes to the nearer, and a tie to the even") {
  for (const Spec& spec : specs) {
    CAPTURE(std::string(name_of(spec.dtype)));
    for (std::uint32_t low = 0; decode(spec.dtype, low) < spec.largest; ++low) {
      CAPTURE(low);
      const auto tie = static_cast<float>((by_formula(spec, low) + by_formula(spec, low + 1)) / 2);
      REQUIRE(encode(spec.dtype, std::nextafter(tie, 0.0F)) == low);
      REQUIRE(encode(spec.dtype, tie) == low + low % 2);
      REQUIRE(encode(spec.dtype, std::nextafter(tie, infinity)) == low + 1);
      REQUIRE(round_to(spec.dtype, -tie) == -round_to(spec.dtype, tie));
    }
  }
}

TEST_CASE("overflow saturates on request, and else gives what the format has") {
  for (const Spec& spec : specs) {
    CAPTURE(std::string(name_of(spec.dtype)));
    const float huge = -std::numeric_limits<float>::max();
    CHECK(decode(spec.dtype, encode(spec.dtype, huge, Overflow::saturate)) == -spec.largest);
    const float plain = round_to(spec.dtype, huge);
    if (spec.infinities > 0) {
      CHECK(plain == -infinity);
    } else {
      CHECK((spec.nans > 0 ? std::isnan(plain) : plain == -spec.largest));
    }
    CHECK(std::isnan(round_to(spec.dtype, std::nanf(""))) == (spec.nans > 0));
  }
  CHECK(round_to(DType::e4m3fn, 464) == 448);
  CHECK(std::isnan(round_to(DType::e4m3fn, 465)));
}

TEST_CASE("e4m3fnuz has no minus zero, since that code is its NaN") {
  CHECK(encode(DType::e4m3fnuz, -0.0F) == 0);
  CHECK(encode(DType::e4m3fnuz, -1e-10F) == 0);
  CHECK(encode(DType::e4m3fn, -1e-10F) == 0x80);
}

TEST_CASE("every UE8M0 code is a power of two, and anything above it rounds up") {
  for (std::uint32_t code = 0; code < 255; ++code) {
    const float scale = decode(DType::ue8m0, code);
    REQUIRE(scale == std::exp2(static_cast<double>(code) - 127));
    REQUIRE(encode(DType::ue8m0, scale) == code);
    REQUIRE(encode(DType::ue8m0, std::nextafter(scale, infinity)) == code + 1);
  }
  CHECK(std::isnan(decode(DType::ue8m0, 255)));
  CHECK(encode(DType::ue8m0, 0) == 0);
}

TEST_CASE("FP32 passes through with its bits") {
  for (const float value : {0.0F, -0.0F, 1e-45F, -1.1754942e-38F, 0.1F, 3.4028235e38F, infinity}) {
    CHECK(encode(DType::f32, value) == std::bit_cast<std::uint32_t>(value));
    CHECK(decode(DType::f32, std::bit_cast<std::uint32_t>(value)) == value);
  }
}

TEST_CASE("FP4 is packed two to a byte, low nibble first") {
  Tensor tensor(DType::e2m1, {1, 4});
  const std::vector<float> values = {0.5F, -6, 3, 1};
  store(values, tensor.view());
  CHECK(tensor.view().as<std::uint8_t>()[0] == 0xF1);
  CHECK(tensor.view().as<std::uint8_t>()[1] == 0x25);
  CHECK(load(tensor.view()) == values);
}

}  // namespace
}  // namespace tokenyard::test::number_test
