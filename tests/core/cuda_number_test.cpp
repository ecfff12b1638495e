// CUDA's conversions have host versions, so these need its headers (12.8 or later) and no GPU.
#include "tests/support/support.h"

#if __has_include(<cuda_fp4.h>)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp8.h>

#include <bit>
#include <cmath>
#include <functional>

#include "core/number.h"

namespace tokenyard::test::cuda_number_test {
namespace {

struct Conversion {
  DType dtype;
  Overflow overflow;
  std::function<std::uint32_t(float)> narrow;
  std::function<float(std::uint32_t)> widen;
};

std::vector<Conversion> conversions() {
  std::vector<Conversion> all = {
      {DType::f16, Overflow::non_finite, [](float x) { return __half_raw(__float2half_rn(x)).x; },
       [](std::uint16_t code) { return __half2float(__half_raw{code}); }},
      {DType::bf16, Overflow::non_finite,
       [](float x) { return __nv_bfloat16_raw(__float2bfloat16_rn(x)).x; },
       [](std::uint16_t code) { return __bfloat162float(__nv_bfloat16_raw{code}); }},
      {DType::e2m1, Overflow::saturate,
       [](float x) { return __nv_cvt_float_to_fp4(x, __NV_E2M1, cudaRoundNearest); },
       [](std::uint8_t code) { return __half2float(__nv_cvt_fp4_to_halfraw(code, __NV_E2M1)); }},
  };
  for (const Overflow overflow : {Overflow::non_finite, Overflow::saturate}) {
    const auto mode = overflow == Overflow::saturate ? __NV_SATFINITE : __NV_NOSAT;
    for (const auto kind : {__NV_E4M3, __NV_E5M2}) {
      all.push_back(
          {kind == __NV_E4M3 ? DType::e4m3fn : DType::e5m2, overflow,
           [=](float x) { return __nv_cvt_float_to_fp8(x, mode, kind); },
           [=](std::uint8_t code) { return __half2float(__nv_cvt_fp8_to_halfraw(code, kind)); }});
    }
    all.push_back(
        {DType::ue8m0, overflow,
         [=](float x) { return __nv_cvt_float_to_e8m0(x, mode, cudaRoundPosInf); },
         [](std::uint8_t code) { return __bfloat162float(__nv_cvt_e8m0_to_bf16raw(code)); }});
  }
  return all;
}

bool same(float a, float b) {
  return std::isnan(a) ? std::isnan(b)
                       : std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
}

TEST_CASE("the formats agree with CUDA's on every code, and around every tie") {
  for (const Conversion& cuda : conversions()) {
    CAPTURE(std::string(name_of(cuda.dtype)));
    CAPTURE(cuda.overflow == Overflow::saturate);
    for (std::uint32_t code = 0; code < 1U << bits_of(cuda.dtype); ++code) {
      if (!same(decode(cuda.dtype, code), cuda.widen(code))) FAIL("code ", code);
    }
    // No format has a tie that needs any of the last 12 bits of an FP32.
    for (std::uint32_t high = 0; high < 1U << 20; ++high) {
      for (const std::uint32_t low : {0U, 1U, 0xFFFU}) {
        const auto value = std::bit_cast<float>(high << 12 | low);
        const float ours = decode(cuda.dtype, encode(cuda.dtype, value, cuda.overflow));
        if (!same(ours, decode(cuda.dtype, cuda.narrow(value))))
          FAIL("FP32 bits ", high << 12 | low);
      }
    }
    CHECK(cuda.widen(encode(cuda.dtype, 2)) == 2);
  }
}

}  // namespace
}  // namespace tokenyard::test::cuda_number_test
#else
TEST_CASE("the formats agree with CUDA's on every code, and around every tie" * doctest::skip()) {
  FAIL("CUDA's headers were not found");
}
#endif
