#include "reference/contracts/mega_moe/mega_moe.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "oracle/diagnose.h"
#include "tests/support/captures.h"

namespace tokenyard::test::mega_moe_test {
namespace {

using enum DType;

Capture quantized(const std::string& format, Floats rows, bool power_of_two = true,
                  Params more = {}) {
  rows.resize(round_up(std::max<Index>(std::ssize(rows), 1), 32));
  more.insert({{"gran_k", 32}, {"use_ue8m0", power_of_two}});
  return answered(call_of("mega-moe.quantize_" + format, 1, more, {{"x", {table(f32, 32, rows)}}}));
}

std::string cause_of(const Capture& capture) {
  return oracle::diagnose(capture, check(capture), {}).cause;
}

TEST_CASE("today's builds send FP4 ties to even, and the other rule is named as a rounding") {
  Capture out =
      quantized("fp4", {6, 0.25F, 0.75F, 1.25F, -1.75F, 2.5F, 3.5F, -5}, true, {{"ties", "even"}});
  CHECK(values(out, "q", 0, 4) == Floats{0x07, 0x22, 0x4C, 0xE6});
  out.params.erase("ties");
  CHECK(cause_of(out) == "last-bit");
  out.params["ties"] = "even";
  set(output(out, "q"), 0, 0x87);
  CHECK(cause_of(out) == "sign-of-zero");
  set(output(out, "q"), 0, 0x70);
  CHECK(cause_of(out) == "unknown");
}

TEST_CASE("a scale may be divided as on a CPU or as on CUDA, but in one way throughout") {
  // 3 / 448 is 0x1.b6db6ep-8, and 3 times the rounded 1 / 448 is the next float.
  Floats rows(64, 1);
  rows[0] = 3;
  rows[32] = 6;
  const Capture cpu = quantized("fp8", rows, false);
  Capture cuda = quantized("fp8", rows, false, {{"division", "reciprocal"}});
  CHECK(values(cpu, "sf") == Floats{0x1.b6db6ep-8F, 0x1.b6db6ep-7F});
  CHECK(values(cuda, "sf") == Floats{0x1.b6db70p-8F, 0x1.b6db70p-7F});
  cuda.params["division"] = "exact";
  CHECK(difference(cuda) == has("sf, row 0"));
  cuda.params.erase("division");
  CHECK(difference(cpu) == "none");
  CHECK(difference(cuda) == "none");
  for (const float wrong : {0x1.b6db6ep-7F, 0x1.b6db72p-7F}) {
    set(output(cuda, "sf"), 1, wrong);
    CHECK(difference(cuda) == has("sf, row"));
  }
}

TEST_CASE("the last word of packed scales is filled up with ones") {
  const Capture out = quantized("fp8", {448 * 4}, true, {{"use_packed_ue8m0", true}});
  CHECK(code_at(outputs(out, "sf")[0].view(), 0) == 0x7F7F7F81);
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

TEST_CASE("the Python quantisers floor a block's scale, and of the kernels only vLLM's does") {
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
  const auto fields_of = [&](const std::string& build) {
    return values(answered(call_of("mega-moe.requantize", 1, {{"build", build}},
                                   {{"a", {table(f32, 64, rows)}}})),
                  "sf");
  };
  CHECK(fields_of("sglang") == Floats{0, 122});
  CHECK(fields_of("vllm") == Floats{105, 122});
}

TEST_CASE("a block with an infinity may be quantised to anything, and the check says so") {
  const Verdict verdict = check(quantized("fp8", {1, INFINITY}));
  CHECK(verdict.unspecified == 33);
  CHECK(verdict.undecided == "the contract specifies none of these values");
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

Capture layout_call(const std::string& build, const std::vector<Index>& sizes) {
  Params params = {{"build", build}};
  Index next = 1;
  for (const char* name : {"num_experts", "num_max_tokens_per_rank", "num_topk", "hidden",
                           "intermediate_hidden", "num_shared_experts", "num_sms"})
    params[name] = sizes[next++];
  return call_of("mega-moe.buffer_layout", sizes[0], params, {});
}

TEST_CASE("the ring has the size that each wheel's compiled function gives") {
  struct Sized {
    std::vector<Index> sizes;
    Index sglang;
    Index vllm;
  };
  const auto numbers = [](const Capture& capture, const std::string& name) {
    return load_integers(outputs(answered(capture), name)[0].view());
  };
  const std::vector<Index> prefill = {8, 384, 8192, 6, 7168, 3072, 1, 148};
  for (const Sized& own : {Sized{{2, 4, 1, 2, 512, 512, 0, 148}, 41124224, 172791552},
                           Sized{{8, 256, 128, 8, 7168, 2048, 0, 148}, 1109158784, 1099537152},
                           Sized{prefill, 8414113664, 2159722752},
                           Sized{{72, 432, 4096, 6, 7168, 3072, 0, 152}, 6117309824, 5320833792},
                           Sized{{4, 128, 2000, 4, 2304, 4096, 2, 152}, 689930624, 848739072},
                           Sized{{16, 64, 100, 8, 2560, 384, 0, 132}, 565775744, 622708992}}) {
    CHECK(numbers(layout_call("sglang", own.sizes), "num_bytes")[0] == own.sglang);
    CHECK(numbers(layout_call("vllm", own.sizes), "num_bytes")[0] == own.vllm);
  }
  CHECK(numbers(layout_call("vllm", prefill), "offsets") ==
        std::vector<Index>{161025792, 229838592, 231988992, 232449792, 232680192, 249883392,
                           279374592, 286747392, 795962112, 923549952, 1141784832});
}

TEST_CASE("the builds have limits of their own") {
  const auto limits = [](const std::string& build, const std::vector<Index>& sizes) {
    return answer(layout_call(build, sizes)).warnings;
  };
  CHECK(limits("sglang", {2, 4, 1, 2, 768, 8320, 0, 148}) == Words{});
  CHECK(limits("vllm", {2, 4, 1, 2, 768, 8320, 0, 148}) ==
        Words{"Mega MoE needs the intermediate size to be at most 4096, not 8320"});
  CHECK(limits("sglang", {2, 64, 1, 32, 512, 512, 1, 148}) ==
        Words{"Mega MoE needs top-k to be at most 31, not 32"});
  CHECK(limits("sglang", {2, 1026, 1, 2, 512, 512, 0, 148}) ==
        Words{"Mega MoE needs the experts of a rank to be at most 512, not 513"});
  CHECK(refusal(layout_call("sglang", {2, 4, 1, 2, 640, 512, 0, 148})) == has("of 256, not 640"));
  CHECK(refusal(layout_call("891d57b", {2, 4, 1, 2, 512, 512, 1, 148})) ==
        has("num_shared_experts"));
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

TEST_CASE("a shared expert takes every token with a weight of 1, and its slot is added first") {
  Capture out = worked_layer({{0, -1}});
  out.params.insert({{"build", "sglang"}, {"num_shared_experts", 1}});
  Tensor first(e4m3fn, {256, 128});
  Tensor second(e4m3fn, {128, 128});
  set(first, 0, 6);
  set(first, Index{8} * 128 + 2, 1);
  set(second, 0, 0.5F);
  for (const auto& [layer, codes] : Named<Tensor>{{"l1", first}, {"l2", second}}) {
    out.common.inputs["shared_" + layer + "_w"] = codes;
    const ConstView ones = std::as_const(out).find(&RankCall::inputs, 0, layer + "_sf")->view();
    out.common.inputs["shared_" + layer + "_sf"] = Tensor(ones.row(0));
  }
  // silu(10) x -3 = -29.9986, which is stored as -240 x 2^-3.
  out = answered(out);
  CHECK(first_column(outputs(out, "y")[0].view()) == Floats{-13.5F - 15, -15});

  // In FP32, 2^30 - 2^30 + 1 is 1 only if the last slot is the first term.
  Capture two = mega_moe_call({1}, 2, 2, 128, 128);
  two.params.insert(out.params.begin(), out.params.end());
  two.ranks[0].inputs["topk_idx"] = table(i64, 2, {0, 1});
  for (const auto& [name, tensor] : out.common.inputs) {
    if (name.starts_with("shared_")) two.common.inputs[name] = tensor;
  }
  two = answered(two);
  for (const Index slot : {0, 1, 2})
    set(output(two, "slots"), 128 * slot, Floats{-0x1p30F, 1, 0x1p30F}[slot]);
  CHECK(load(required(answer(two).ranks[0], "y").tensor.view())[0] == 1);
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
