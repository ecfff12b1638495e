#include "oracle/compare.h"

#include <cmath>

#include "core/number.h"
#include "tests/support/support.h"

namespace tokenyard::test::compare_test {
namespace {

/// One rank sends its first token to itself, and its second nowhere.
Capture call_of(const std::string& operation, const std::string& input, float first,
                Named<Tensor> outputs) {
  return {"nccl-ep." + operation,
          {{"num_experts", Index{4}},
           {"ranks_per_node", Index{1}},
           {"max_tokens", Index{2}},
           {"max_recv", Index{2}},
           {"layout", "flat"}},
          {{{{"topk_idx", integer_tensor(DType::i64, {2, 1}, std::vector<Index>{0, -1})},
             {"topk_weights", Tensor(DType::f32, {2, 1})},
             {input, bf16_rows({first, 2})}},
            std::move(outputs)}}};
}

std::string difference(const Capture& capture) {
  return check(capture).first_difference.value_or("none");
}

TEST_CASE("the first wrong value is named with its place, and all are counted") {
  const Capture capture =
      call_of("combine", "expert_tokens", 1, {{"tokens", bf16_rows({1, -0.0F})}});
  CHECK(difference(capture) ==
        "rank 0, tokens, row 1, column 0: expected 0 (0x0000), got -0 (0x8000), 0 ULPs apart");
  CHECK(check(capture).wrong == 8);
  CHECK(check(capture).compared == 16);
}

TEST_CASE("rows past the received ones may hold anything, but no received row may be missing") {
  const auto with = [](const std::vector<float>& rows) {
    return difference(call_of("dispatch", "tokens", 1, {{"recv_tokens", bf16_rows(rows)}}));
  };
  CHECK(with({1}) == "none");
  CHECK(with({1, NAN}) == "none");
  CHECK(with({}) == "rank 0, recv_tokens: expected bf16 [1, 8], got bf16 [0, 8]");
  CHECK(with({1, 0, 0}) == "rank 0, recv_tokens: expected bf16 [2, 8], got bf16 [3, 8]");
}

TEST_CASE("a sum may give any NaN, but a copy must keep its bits") {
  Tensor other_nan = bf16_rows({NAN, 0});
  other_nan.view().as<std::uint16_t>()[0] = 0xFFC1;
  CHECK(difference(call_of("combine", "expert_tokens", NAN, {{"tokens", other_nan}})) == "none");
  CHECK(text(difference(call_of("dispatch", "tokens", NAN, {{"recv_tokens", other_nan}}))) ==
        has("0xffc1"));
}

TEST_CASE("a capture with nothing to check, or with a stray output, is refused") {
  CHECK(error_of([] { check(call_of("combine", "expert_tokens", 1, {})); }) ==
        "the capture has no output to check");
  CHECK(text(error_of([] { check(call_of("combine", "expert_tokens", 1, {{"token", {}}})); })) ==
        has("has no output \"token\"; it has tokens"));
}

TEST_CASE("the distance of two values is in steps of their format, also across zero") {
  const auto apart = [](float right, float given) {
    return text(difference(
        call_of("combine", "expert_tokens", right, {{"tokens", bf16_rows({given, 0})}})));
  };
  CHECK(apart(1, 1 + 0x1p-7F) == has("expected 1 (0x3f80), got 1.0078125 (0x3f81), 1 ULP apart"));
  CHECK(apart(1, 2) == has(" 128 ULPs apart"));
  CHECK(apart(0x1p-133F, -0x1p-132F) == has(" 3 ULPs apart"));
  CHECK_FALSE(apart(1, NAN) == has("ULP"));
}

}  // namespace
}  // namespace tokenyard::test::compare_test
