#include "reference/contracts/mega_moe/mega_moe.h"

#include <cmath>
#include <numeric>

#include "tests/support/captures.h"

namespace tokenyard::test::mega_moe_test {
namespace {

using enum DType;

Capture quantized(const std::string& format, Floats row, bool power_of_two = true) {
  row.resize(32);
  return answered(call_of("mega-moe.quantize_" + format, 1,
                          {{"gran_k", 32}, {"use_ue8m0", power_of_two}},
                          {{"x", {table(f32, 32, row)}}}));
}

TEST_CASE("FP4 sends ties toward zero, and has no minus zero") {
  const Capture out =
      quantized("fp4", {6, 0.75F, 1.75F, -3.5F, -0.25F, std::nextafter(0.25F, 1.0F)});
  CHECK(values(out, "q", 0, 3) == Floats{0x17, 0xD3, 0x10});
  const Capture back =
      answered(call_of("mega-moe.dequantize_fp4", 1, {{"gran_k", 2}},
                       {{"q", {table(u8, 2, {0xD3, 0x18})}}, {"sf", {table(f32, 2, {2, 3})}}}));
  CHECK(outputs(back, "x")[0] == table(f32, 4, {3, -6, 0, 1.5F}));
}

TEST_CASE("the Python quantisers floor a block's scale, and the kernel's does not") {
  CHECK(values(quantized("fp8", {}), "sf") == Floats{0x1p-22F});
  CHECK(values(quantized("fp4", {}), "sf") == Floats{0x1p-15F});
  CHECK(values(quantized("fp8", {449, 3}), "q", 0, 2) == Floats{224, 1.5F});
  CHECK(values(quantized("fp8", {7, 1}, false), "q", 0, 2) == Floats{448, 64});
  Floats rows(64);
  rows[32] = -9.421448F;
  const Capture out =
      answered(call_of("mega-moe.requantize", 1, {}, {{"a", {table(f32, 64, rows)}}}));
  CHECK(values(out, "sf") == Floats{0, 122});
  CHECK(values(out, "q").at(32) == -288);
}

TEST_CASE("a block with an infinity may be quantised to anything, and the check says so") {
  const Verdict verdict = check(quantized("fp8", {1, INFINITY}));
  CHECK(verdict.unspecified == 33);
  CHECK(verdict.warnings ==
        Words{"the contract specifies none of these values, so none was checked"});
}

TEST_CASE("the other scales in such a block's word are still checked") {
  Floats row(128, 1);
  row[0] = NAN;
  Capture out = answered(call_of("mega-moe.quantize_fp8", 1,
                                 {{"gran_k", 32}, {"use_ue8m0", true}, {"use_packed_ue8m0", true}},
                                 {{"x", {table(f32, 128, row)}}}));
  output(out, "sf").view().data[0] ^= std::byte{1};
  CHECK(difference(out) == "none");
  output(out, "sf").view().data[1] ^= std::byte{1};
  CHECK(difference(out) != "none");
}

TEST_CASE("the transform interleaves gate and up rows by 8, and transposes only their scales") {
  Floats numbers(128);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  Named<Tensors> inputs;
  for (const std::string name : {"l1_w", "l1_sf", "l2_w", "l2_sf"}) {
    (inputs[name] = {list(name.ends_with("w") ? u8 : i32, numbers)})[0].reshape({1, 128, 1});
  }
  const Capture out = answered(call_of("mega-moe.transform_weights", 1, {}, inputs));
  CHECK(values(out, "l1_w", 0, 10) == Floats{0, 1, 2, 3, 4, 5, 6, 7, 64, 65});
  CHECK(values(out, "l1_sf", 0, 5) == Floats{0, 16, 32, 48, 1});
  CHECK(values(out, "l2_w") == numbers);
  CHECK(values(out, "l2_sf", 0, 5) == Floats{0, 32, 64, 96, 1});
}

TEST_CASE("the symmetric buffer has upstream's size") {
  Capture capture = call_of("mega-moe.buffer_layout", 2,
                            {{"num_experts", 4},
                             {"num_max_tokens_per_rank", 1},
                             {"num_topk", 2},
                             {"hidden", 512},
                             {"intermediate_hidden", 512}},
                            {});
  CHECK(values(answered(capture), "num_bytes") == Floats{3993520});
  CHECK(values(answered(capture), "rows") == Floats{384, 1920, 30720});
  CHECK(values(answered(capture), "offsets", 0, 2) == Floats{38320, 38320 + 384 * 512});
  capture.params["hidden"] = 640;
  CHECK(refusal(capture) == has("multiple of 512, not 640"));
}

/// Every scale is 1. Each expert's first gate row makes 6 x 2 + 0.5 x 0.625 of a token, its first
/// up row 1 x -3 + 0.5 x -0.28125, and its first output row takes 1.5 of their product.
Capture worked_layer(const std::vector<Floats>& ids_by_rank) {
  const Index ranks = std::ssize(ids_by_rank);
  const auto ones = [](const Shape& shape) {
    Tensor words(i32, shape);
    std::ranges::fill(words.view().bytes(), std::byte{127});
    return words;
  };
  Tensor first(u8, {1, 256, 64});
  Tensor second(u8, {1, 128, 64});
  set(first, 0, 0x17);
  set(first, Index{8} * 64 + 1, 0x12);
  set(second, 0, 0x03);
  Capture capture = call_of("mega-moe.forward", ranks,
                            {{"num_experts", ranks},
                             {"num_max_tokens_per_rank", 4},
                             {"num_topk", 1},
                             {"hidden", 128},
                             {"intermediate_hidden", 128},
                             {"activation_clamp", 10}},
                            {{"l1_w", {first}},
                             {"l1_sf", {ones({1, 256, 1})}},
                             {"l2_w", {second}},
                             {"l2_sf", {ones({1, 128, 1})}},
                             {"recv_stats", {list(i32, {100})}}});
  for (Index rank = 0; rank < ranks; ++rank) {
    const Index tokens = std::ssize(ids_by_rank[rank]);
    Tensor x(e4m3fn, {tokens, 128});
    for (Index token = 0; token < tokens; ++token)
      store(Floats{2, 0.625F, -3, -0.28125F}, x.view().row(token).slice(0, 4));
    capture.ranks[rank].inputs = {{"x", x},
                                  {"x_sf", ones({tokens, 1})},
                                  {"topk_idx", table(i64, 1, ids_by_rank[rank])},
                                  {"topk_weights", table(f32, 1, Floats(tokens, 0.3F))}};
  }
  return answered(capture);
}

TEST_CASE("the fused layer clamps, weights, requantises and projects, with nothing left open") {
  // silu(10) x -3.140625 x 0.3 = -9.42, which is stored as -288 x 2^-5.
  const Capture out = worked_layer({{0, -1}});
  CHECK(values(out, "l2_acts").at(0) == -288);
  CHECK(code_at(outputs(out, "l2_acts_sf")[0].view(), 0) == 122);
  CHECK(first_column(outputs(out, "y")[0].view()) == Floats{-13.5F, 0});
  CHECK(values(out, "recv_stats") == Floats{101});
  CHECK(check(out).bounded == 0);
  CHECK(check(out).unspecified == 128);  // The masked slot.
}

TEST_CASE("senders take turns in the pool, and only the order of one sender's rows is free") {
  Capture out = worked_layer({{0, 0, 0}, {}, {0}});
  CHECK(values(out, "src") == Floats{0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 2, 0});
  swap_rows(output(out, "src"), 0, 3, 4);
  CHECK(difference(out) == "none");
  swap_rows(output(out, "src"), 0, 1, 4);
  CHECK(difference(out) == has("rank 0, src, row 0, column 0: expected 0, got 2"));
}

TEST_CASE("the pool's order changes no result, whichever of its tensors were captured") {
  Capture out = answered(mega_moe_call({4}, 1, 1, 128, 128));
  std::erase_if(out.ranks[0].outputs,
                [](const auto& entry) { return entry.first != "src" && entry.first != "y"; });
  swap_rows(output(out, "src"), 0, 1, output(out, "src").shape()[0]);
  CHECK(difference(out) == "none");
}

TEST_CASE("the activations are judged as value times scale") {
  Capture out = worked_layer({{0}});
  set(output(out, "l2_acts_sf"), 0, 123);
  CHECK(difference(out) == has("l2_acts, row 0, column 0: expected -144"));
  set(output(out, "l2_acts"), 0, -144);
  CHECK(difference(out) == "none");
  out.ranks[0].outputs.erase("src");
  CHECK(refusal(out) == has("only together, and with \"src\""));
}

}  // namespace
}  // namespace tokenyard::test::mega_moe_test
