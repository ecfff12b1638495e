#include <cmath>

#include "tests/support/captures.h"

namespace tokenyard::test::mscclpp_test {
namespace {

using enum DType;

/// Each rank holds its value in all of `count` elements.
Capture allreduce(const std::string& algorithm, DType dtype, const Floats& value_of_rank,
                  Index count = 32, Params params = {}) {
  const std::map<DType, std::string> names = {{f16, "float16"},
                                              {bf16, "bfloat16"},
                                              {f32, "float32"},
                                              {u8, "uint8"},
                                              {u32, "uint32"},
                                              {e4m3fn, "float8_e4m3fn"},
                                              {e4m3fnuz, "float8_e4m3fnuz"},
                                              {e4m3b15, "float8_e4m3b15"}};
  params.insert({{"algorithm", "default_allreduce_" + algorithm}, {"dtype", names.at(dtype)}});
  Tensors x;
  for (const float value : value_of_rank) x.push_back(list(dtype, Floats(count, value)));
  return call_of("mscclpp.allreduce", std::ssize(x), params, {{"x", x}});
}

Floats quarters(const Capture& capture, Index rank = 0) {
  const Floats y = values(answered(capture), "y", rank);
  return {y[0], y[y.size() / 4], y[y.size() / 2], y.back()};
}

float sum(DType dtype, const Floats& terms, const std::string& accumulator = "",
          const std::string& algorithm = "packet") {
  return quarters(
      allreduce(algorithm, dtype, terms, 96,
                accumulator.empty() ? Params{} : Params{{"accum_dtype", accumulator}}))[0];
}

TEST_CASE("each algorithm adds in its own order") {
  const Floats terms = {1, 1, 2048, 0};
  for (const char* ascending : {"packet", "fullmesh"})
    CHECK(quarters(allreduce(ascending, f16, terms)) == Floats{2050, 2050, 2048, 2050});
  CHECK(quarters(allreduce("rsag", f16, terms)) == Floats{2050, 2048, 2048, 2050});
  CHECK(quarters(allreduce("rsag_zero_copy", f16, terms, 2048)) == Floats{2050, 2048, 2048, 2050});
  for (const char* everywhere : {"allpair_packet", "nvls_packet"}) {
    CHECK(quarters(allreduce(everywhere, f16, terms), 2) == Floats(4, 2048));
    CHECK(quarters(allreduce(everywhere, f16, terms), 3) == Floats(4, 2050));
  }
  // 7 blocks count as 4, so a piece is 32 x 4 x 1 bytes.
  CHECK(quarters(allreduce("rsag_pipeline", f16, terms, 512, {{"nblocks", 7}, {"nthreads", 1}})) ==
        Floats{2050, 2048, 2050, 2050});
  CHECK(quarters(allreduce("rsag_pipeline", f16, terms, 512)) == Floats(4, 2050));
}

TEST_CASE("16-bit sums clip, but not their first operand") {
  CHECK(sum(f16, {60000, 60000, -60000}) == 5504);
  CHECK(sum(f16, {INFINITY, -65504}) == 65504);
  CHECK(sum(f16, {1, NAN}) == -65504);
  CHECK(sum(bf16, {INFINITY, -INFINITY}) == -INFINITY);
  CHECK(sum(bf16, {256, 1, 1}, "float32") == 256);
  CHECK(std::signbit(sum(f32, {-0.0F, -0.0F})));
}

TEST_CASE("8-bit floats accumulate as asked, except in the pipeline, and integers wrap") {
  CHECK(sum(e4m3fn, {448, 448, -448}) == 0);
  CHECK(sum(e4m3fn, {448, 448, -448}, "float16") == 448);
  CHECK(sum(e4m3fn, {448, 0x1p-4F, -448}, "float16") == 0);
  CHECK(sum(e4m3fn, {448, 0x1p-4F, -448}, "float32") == 0x1p-4F);
  CHECK(sum(e4m3fn, {448, 448, -448}, "float32", "rsag_pipeline") == 0);
  CHECK(sum(e4m3b15, {1, 0.0625F}) == 1.125F);
  CHECK(sum(e4m3fnuz, {1, 0.0625F}) == 1);
  CHECK(sum(u8, {200, 100}) == 44);
  CHECK(sum(u32, {0x1p31F, 0x1p31F, 5}) == 5);
}

TEST_CASE("a switch may sum in any order, but all ranks get the same bits") {
  Capture out = answered(allreduce("nvls_zero_copy", f16, {1, 1, 2048, 0}));
  for (Index rank = 0; rank < 4; ++rank) set(output(out, "y", rank), 0, 2048);
  CHECK(difference(out) == "none");
  set(output(out, "y", 3), 0, 2050);
  CHECK(difference(out) == has("rank 3, y, element 0"));
}

TEST_CASE("what upstream answers with an error is refused, and what it mishandles is not judged") {
  CHECK(refusal(allreduce("rsag_zero_copy", f16, {1, 2})) ==
        has("rank count to be one of 4, 8, 16, not 2"));
  CHECK(refusal(allreduce("packet", f16, {1, 2, 3, 4}, 32, {{"nblocks", 2}, {"nthreads", 32}})) ==
        has("nblocks to be at least 3"));
  CHECK(refusal(allreduce("nvls_zero_copy", u8, {1, 2})) == has("the type to be one of"));
  CHECK(refusal(allreduce("packet", e4m3fn, {1, 2}, 32, {{"accum_dtype", "bfloat16"}})) ==
        has("accumulates in"));
  const Verdict ragged = check(answered(allreduce("packet", f32, {1, 2, 3, 4}, 11)));
  CHECK(ragged.compared == 0);
  CHECK(text(ragged.warnings.at(0)) == has("bytes to be a multiple of 32, not 44"));
}

TEST_CASE("allgather copies bytes in rank order") {
  const Capture out = answered(call_of(
      "mscclpp.allgather", 2, {{"algorithm", "default_allgather_fullmesh2"}, {"dtype", "float16"}},
      {{"x", {list(f16, {1, -0.0F}), list(f16, {NAN, 4})}}}));
  CHECK(outputs(out, "y") == Tensors(2, list(f16, {1, -0.0F, NAN, 4})));
}

TEST_CASE("the 8-bit encoders differ in ties, zeros and NaN") {
  const auto codes = [](const std::string& format, const std::string& encoder, const Floats& x) {
    return values(
        answered(call_of("mscclpp.fp8_encode", 1, {{"format", format}, {"encoder", encoder}},
                         {{"x", {list(f32, x)}}})),
        "codes");
  };
  CHECK(codes("e4m3b15", "kernel", {1.0625F, 1.0624F, 1.062F, -9}) ==
        Floats{0x79, 0x79, 0x78, 0xFF});
  CHECK(codes("e4m3fn", "kernel", {-0.0F, NAN, INFINITY}) == Floats{0x80, 0x7F, 0x7E});
  CHECK(codes("e4m3fn", "checker", {-0.0F, NAN, INFINITY}) == Floats{0, 0x7D, 0x7E});
  CHECK(codes("e4m3fnuz", "checker", {-0.0F, NAN, -1000}) == Floats{0, 0x7E, 0xFF});
  CHECK(values(answered(call_of("mscclpp.fp8_decode", 1, {{"format", "e4m3b15"}},
                                {{"codes", {list(u8, {1, 0x7F})}}})),
               "x") == Floats{0x1p-17F, 1.875F});
}

}  // namespace
}  // namespace tokenyard::test::mscclpp_test
