// The expected values were worked out by hand from the kernels' source.
#include <cmath>

#include "tests/support/captures.h"

namespace tokenyard::test::nvlink_one_sided_test {
namespace {

using enum DType;

const Params trtllm_comm = {{"kernels", "trtllm_moe_alltoall"}};

Capture dispatch_call(Params params, const Floats& ids_of_rank_1 = {8, 6, -1, 9}) {
  params.insert({{"num_experts", 8}, {"max_tokens", 3}});
  return call_of("nvlink-one-sided.dispatch", 2, params,
                 {{"topk_ids", {table(i32, 2, {1, 2, 5, 0, 7, 4}), table(i32, 2, ids_of_rank_1)}},
                  {"hidden_states", {bf16_rows({1, 2, 3}), bf16_rows({4, 5})}}});
}

TEST_CASE("a sender's tokens are packed in its block, with all their ids") {
  const Capture out = answered(dispatch_call({{"invalid_expert_id", 99}}));
  CHECK(values(out, "recv_topk_ids", 1) == Floats{5, 0, 7, 4, 99, 99, 8, 6, 99, 99, 99, 99});
  CHECK(first_column(outputs(out, "recv_hidden_states")[1].view()) == Floats{2, 3, 0, 4, 0, 0});
  CHECK(values(out, "topk_target_ranks") == Floats{0, -1, 1, 0, 1, -1});
  CHECK(values(out, "topk_target_indices") == Floats{0, -1, 0, 1, 1, -1});
  CHECK(values(out, "topk_target_ranks", 1) == Floats{-1, 1, -1, -1});
}

TEST_CASE("the order in a block is free, but the payloads and the sender's table must share it") {
  Capture out = answered(dispatch_call({}));
  swap_rows(output(out, "recv_hidden_states", 1), 0, 1, 6);
  CHECK(difference(out) == has("rank 1, recv_hidden_states"));
  swap_rows(output(out, "recv_topk_ids", 1), 0, 1, 6);
  CHECK(difference(out) != "none");
  output(out, "topk_target_indices") = table(i32, 2, {0, -1, 1, 1, 0, -1});
  set(output(out, "recv_hidden_states", 1), 16, 77);  // In a spare row.
  CHECK(difference(out) == "none");
  for (RankCall& rank : out.ranks) rank.outputs.erase("topk_target_indices");
  CHECK(difference(out) == "none");
  for (const char* name : {"recv_hidden_states", "recv_topk_ids"})
    swap_rows(output(out, name, 1), 1, 2, 6);
  CHECK(difference(out) != "none");
}

TEST_CASE(
    "a sentinel step keeps each token's place, and rewrites words that look like a sentinel") {
  Capture call = dispatch_call({{"sync_protocol", "sentinel"}});
  const auto words = call.ranks[0].inputs.at("hidden_states").view().as<std::uint32_t>();
  words[0] = 0xFFFFFFFF;
  words[1] = 0x8F980818;
  const auto arrived = [&](const char* format, Index word) {
    call.params["dispatch_format"] = format;
    return outputs(answered(call), "recv_hidden_states")[0].view().as<std::uint32_t>()[word];
  };
  CHECK(arrived("BF16", 0) == 0x7FFF7FFF);
  CHECK(arrived("MXFP8", 0) == 0x7FFFFFFF);
  CHECK(arrived("MXFP8", 1) == 0x8F980818);
  CHECK(arrived("NVFP4", 1) == 0x0F900010);
  CHECK(values(answered(call), "recv_topk_ids", 1) ==
        Floats{-1, -1, 5, 0, 7, 4, 8, 6, -1, -1, -1, -1});
}

TEST_CASE("the kernels of trtllm_moe_alltoall send -1 to rank 0, and split experts unevenly") {
  CHECK(refusal(dispatch_call(trtllm_comm)) == has("there is no expert 8 among 8"));
  Capture call = dispatch_call(trtllm_comm, {4, 6, -1, 5});
  CHECK(values(answered(call), "topk_target_ranks", 1) == Floats{1, -1, 0, 1});
  call.params["num_experts"] = 9;
  CHECK(values(answered(call), "topk_target_ranks", 1) == Floats{0, 1, 0, 1});
}

/// One token, whose slot k returns `slots[k]` from rank k, or with NaN is unused.
float summed(const Floats& slots, Params params = {}) {
  const Index ranks = std::ssize(slots);
  Floats targets(slots.size());
  Tensors rows;
  for (Index k = 0; k < ranks; ++k) {
    targets[k] = std::isnan(slots[k]) ? -1 : static_cast<float>(k);
    rows.push_back(bf16_rows(Floats(ranks, slots[k]), 1));
  }
  params["max_tokens"] = 1;
  return values(answered(call_of("nvlink-one-sided.combine", ranks, params,
                                 {{"topk_target_ranks", {table(i32, ranks, targets)}},
                                  {"topk_target_indices", {table(i32, ranks, Floats(ranks))}},
                                  {"expert_output", rows}})),
                "output")
      .at(0);
}

constexpr float big = 0x1p24F;

TEST_CASE("combine adds a token's rows in pairs, once the unused slots are taken out") {
  CHECK(summed({big, 1, 1, -big}) == 1);
  CHECK(summed({big, NAN, -big, 0.25F}) == 0.25F);
  CHECK(summed({big, NAN, -big, 0.25F}, trtllm_comm) == 0);
  Floats many(22);
  many[0] = big;
  many[8] = -big;
  many[16] = 0.25F;
  CHECK(summed(many) == 0.25F);
  CHECK(summed(many, trtllm_comm) == 0.25F);
  Floats twelve = {big, 1, 1, -big};
  twelve.resize(12);
  CHECK(summed(twelve) == 1);
  CHECK(summed(twelve, trtllm_comm) == 0);
}

TEST_CASE("a sum of negative zeros keeps its sign only if no term is missing") {
  for (const Index rows : {1, 2, 3, 4, 8, 10, 16, 22}) {
    CAPTURE(rows);
    CHECK(std::signbit(summed(Floats(rows, -0.0F))) == (rows == 2 || rows == 8 || rows == 16));
    CHECK(std::signbit(summed(Floats(rows, -0.0F), trtllm_comm)));
  }
}

TEST_CASE("fast math flushes the subnormal operands and results of an add") {
  const Params plain_math = {{"flush_subnormals", false}};
  CHECK(summed({0x1p-127F, 0x1p-127F}) == 0);
  CHECK(summed({0x1p-127F, 0x1p-127F}, plain_math) == 0x1p-126F);
  CHECK(summed({0x1.8p-126F, -0x1p-126F}) == 0);
  CHECK(summed({0x1p-127F}) == 0);
  CHECK(summed({0x1p-127F}, trtllm_comm) == 0x1p-127F);
}

TEST_CASE("a low-precision combine rounds each row to FP8, and saturates") {
  CHECK(summed({17, INFINITY}, {{"low_precision_combine", true}}) == 16 + 448);
}

TEST_CASE("combine refuses tables that no dispatch leaves") {
  const auto with = [](const Floats& targets, const Floats& indices) {
    return refusal(call_of("nvlink-one-sided.combine", 1, {{"max_tokens", 2}},
                           {{"topk_target_ranks", {table(i32, 1, targets)}},
                            {"topk_target_indices", {table(i32, 1, indices)}},
                            {"expert_output", {bf16_rows({1, 2})}}}));
  };
  CHECK(with({0, 0}, {1, 0}) == "no error");
  CHECK(with({0, 0}, {1, 1}) == has("two slots have row 1 on rank 0"));
  CHECK(with({0, 0}, {0, 2}) == has("there is no row 2 on rank 0"));
  CHECK(with({0, 1}, {0, 1}) == has("there is no row 1 on rank 1"));
}

}  // namespace
}  // namespace tokenyard::test::nvlink_one_sided_test
