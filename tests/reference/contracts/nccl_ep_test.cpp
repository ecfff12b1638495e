#include <cmath>

#include "tests/support/captures.h"

namespace tokenyard::test::nccl_ep_test {
namespace {

using enum DType;

/// Rank 0 has one token of 7s with `ids`, and the other ranks have none. Four experts to a rank.
Capture one_token(const std::string& operation, Index ranks, Index ranks_per_node,
                  const Floats& ids, const std::string& layout = "flat") {
  const Index top_k = std::ssize(ids);
  Floats weights = {0.1F, 0.2F, 0.3F, 0.4F};
  weights.resize(top_k);
  Capture capture = call_of("nccl-ep." + operation, ranks,
                            {{"num_experts", 4 * ranks},
                             {"ranks_per_node", ranks_per_node},
                             {"max_tokens", 1},
                             {"max_recv", 2},
                             {"layout", layout}},
                            {{"topk_idx", {table(i64, top_k, {})}},
                             {"topk_weights", {table(f32, top_k, {})}},
                             {"tokens", {bf16_rows({})}}});
  capture.ranks[0].inputs = {{"topk_idx", table(i64, top_k, ids)},
                             {"topk_weights", table(f32, top_k, weights)},
                             {"tokens", bf16_rows({7})}};
  return capture;
}

/// Each rank returns one row to a token of rank 0.
float combined(Index ranks_per_node, const Floats& row_of_rank) {
  const Index ranks = std::ssize(row_of_rank);
  Floats ids;
  for (Index rank = ranks - 1; rank >= 0; --rank) ids.push_back(static_cast<float>(4 * rank));
  Capture capture = one_token("combine", ranks, ranks_per_node, ids);
  for (Index rank = 0; rank < ranks; ++rank) {
    capture.ranks[rank].inputs["expert_tokens"] = bf16_rows({row_of_rank[rank], NAN});
    capture.ranks[rank].inputs["grad_recv_tokens"] = bf16_rows({row_of_rank[rank]});
  }
  const Floats result = values(answered(capture), "tokens");
  capture.operation = "nccl-ep.dispatch_backward";
  CHECK(values(answered(capture), "grad_tokens") == result);
  return result.at(0);
}

TEST_CASE("a received row lists its local experts in ascending order, with their weights") {
  const Capture out = answered(one_token("dispatch", 2, 2, {6, 1, 4, -1}));
  CHECK(values(out, "recv_tokens", 1) == Floats(8, 7));
  CHECK(values(out, "recv_topk_idx", 1) == Floats{0, 2, -1, -1, -1, -1, -1, -1});
  CHECK(values(out, "recv_topk_weights", 1) == Floats{0.3F, 0.1F, 0, 0, 0, 0, 0, 0});
  CHECK(values(out, "expert_counts", 1) == Floats{1, 0, 1, 0});
  CHECK(values(out, "recv_total", 1) == Floats{1});
}

TEST_CASE("an id that a token repeats counts once, with either of its weights") {
  for (const char* layout : {"flat", "expert_major"}) {
    Capture out = answered(one_token("dispatch", 1, 1, {3, 3}, layout));
    CHECK(values(out, "expert_counts") == Floats{0, 0, 0, 1});
    CHECK(values(out, "recv_topk_weights", 0, 2) == Floats{0.1F, 0});
    set(output(out, "recv_topk_weights"), 0, 0.2F);
    CHECK(difference(out) == "none");
    set(output(out, "recv_topk_weights"), 0, 0.3F);
    CHECK(difference(out) == has("expected 0.1 "));
  }
}

/// All tokens choose expert 0 or 1 by their parity, and hold their own global number.
Capture expert_major(Index ranks, Index tokens, Index alignment, const Params& more = {}) {
  Capture capture = call_of("nccl-ep.dispatch", ranks,
                            {{"num_experts", 4 * ranks},
                             {"ranks_per_node", ranks},
                             {"max_tokens", tokens},
                             {"max_recv", 4096},
                             {"layout", "expert_major"},
                             {"alignment", alignment}},
                            {});
  capture.params.insert(more.begin(), more.end());
  for (Index rank = 0; rank < ranks; ++rank) {
    Floats ids;
    Floats numbers;
    for (Index token = 0; token < tokens; ++token) {
      ids.push_back(static_cast<float>(token % 2));
      numbers.push_back(static_cast<float>(rank * tokens + token));
    }
    capture.ranks[rank].inputs = {{"topk_idx", table(i64, 1, ids)},
                                  {"topk_weights", table(f32, 1, numbers)},
                                  {"tokens", bf16_rows(numbers)}};
  }
  return answered(capture);
}

TEST_CASE("expert_major pads each expert with zeros, and takes counts of either width") {
  Capture out = expert_major(2, 3, 4);
  CHECK(first_column(output(out, "recv_tokens").view()) == Floats{0, 2, 3, 5, 1, 4, 0, 0});
  CHECK(values(out, "recv_topk_weights", 0, 9) == Floats{0, 2, 3, 5, 1, 4, 0, 0, 0});
  CHECK(values(out, "expert_counts") == Floats{4, 4, 0, 0});
  CHECK(values(out, "expert_offsets") == Floats{0, 4, 8, 8});
  output(out, "recv_total") = list(i64, {8});
  CHECK(difference(out) == "none");
}

TEST_CASE("past 512 tokens in all, an expert's rows ascend, but go lane by lane in version 0.1") {
  Floats evens;
  for (Index token = 0; token < 1024; token += 2) evens.push_back(static_cast<float>(token));
  CHECK(values(expert_major(2, 512, 1, {{"version", "0.2"}}), "recv_topk_weights", 0, 512) ==
        evens);
  // Each warp has 64 tokens, so lane 0 has tokens 0 and 32, and lane 2 has 2 and 34.
  const Floats order = values(expert_major(2, 512, 1), "recv_topk_weights", 0, 34);
  CHECK(Floats(order.begin(), order.begin() + 4) == Floats{0, 32, 2, 34});
  CHECK(Floats(order.end() - 3, order.end()) == Floats{62, 64, 96});
}

TEST_CASE("combine rounds each other node's sum, and not its own node's") {
  CHECK(combined(2, {256, 1, -256, 0.5F}) == 1);
  CHECK(combined(4, {256, 1, -256, 0.5F}) == 1.5F);
}

TEST_CASE("combine takes ranks upwards within a node, and nodes downwards") {
  CHECK(combined(3, {0x1p24F, 1, -0x1p24F}) == 0);
  CHECK(combined(3, {0x1p24F, -0x1p24F, 1}) == 1);
  CHECK(combined(3, {1, 0x1p24F, -0x1p24F}) == 0);
  CHECK(combined(1, {0x1p24F, 1, -0x1p24F}) == 1);
}

TEST_CASE("expert_major sums by ascending expert, whatever the slots") {
  Capture capture = one_token("combine", 1, 1, {2, 0, 1}, "expert_major");
  capture.params["max_recv"] = 3;
  capture.ranks[0].inputs["expert_tokens"] = bf16_rows({0x1p24F, -0x1p24F, 1});
  CHECK(values(answered(capture), "tokens").at(0) == 1);
}

TEST_CASE("expert_major rounds each rank's sum in version 0.2, unless rows go back one by one") {
  // BF16 has 256 and 258, and 257 ties to 256.
  const auto total = [](const Params& more, Index ranks_per_node = 2) {
    Capture capture = one_token("combine", 2, ranks_per_node, {4, 1, 5, 0}, "expert_major");
    capture.params.insert(more.begin(), more.end());
    capture.ranks[0].inputs["expert_tokens"] = bf16_rows({256, 1});
    capture.ranks[1].inputs["expert_tokens"] = bf16_rows({-256, 0.5F});
    return values(answered(capture), "tokens").at(0);
  };
  CHECK(total({{"version", "0.2"}}) == 0);
  CHECK(total({{"version", "0.2"}}, 1) == 0);
  CHECK(total({{"version", "0.2"}, {"nvlink_dup", true}}) == 1.5F);
  CHECK(total({{"version", "0.2"}, {"nvlink_dup", true}}, 1) == 1);
  CHECK(total({}) == 1.5F);
}

TEST_CASE("spare rows of ids and weights may hold anything, except in version 0.1") {
  for (const auto& [name, dtype] :
       {std::pair("recv_topk_idx", i64), std::pair("recv_topk_weights", f32)}) {
    Capture out = answered(one_token("dispatch", 1, 1, {1}));
    const float sent = values(out, name).at(0);
    output(out, name) = table(dtype, 1, {sent, 5});
    CHECK(difference(out) == has("row 1"));
    out.params["version"] = "0.2";
    CHECK(difference(out) == "none");
    output(out, name) = table(dtype, 1, {5, 5});
    CHECK(difference(out) == has("row 0"));
  }
}

TEST_CASE("ids may be I32, and sums are rounded to the type of their rows") {
  // The other node's -2049.5 is -2048 in BF16, and -2050 in FP16.
  for (const auto& [dtype, total] :
       {std::pair(bf16, 0.0F), std::pair(f16, -2.0F), std::pair(f32, -1.5F)}) {
    Capture capture = one_token("combine", 4, 2, {0, 8, 12});
    const Floats row_of_rank = {2048, 0, -2048, -1.5F};
    capture.common.inputs["topk_idx"] = table(i32, 3, {});
    capture.ranks[0].inputs["topk_idx"] = table(i32, 3, {0, 8, 12});
    for (Index rank = 0; rank < 4; ++rank)
      capture.ranks[rank].inputs["expert_tokens"] = table(dtype, 8, Floats(8, row_of_rank[rank]));
    CHECK(outputs(answered(capture), "tokens")[0] == table(dtype, 8, Floats(8, total)));
  }
}

TEST_CASE("a token that went nowhere comes back as +0") {
  Capture capture = one_token("combine", 1, 1, {-1, -1});
  capture.ranks[0].inputs["expert_tokens"] = bf16_rows({5});
  CHECK(outputs(answered(capture), "tokens")[0] == bf16_rows({0}));
}

TEST_CASE("the gradient of combine copies a token's gradient to each of its rows") {
  Capture capture = one_token("combine_backward", 3, 3, {9, 0, 1});
  capture.common.inputs["grad_tokens"] = bf16_rows({});
  capture.ranks[0].inputs["grad_tokens"] = bf16_rows({7});
  CHECK(outputs(answered(capture), "grad_expert_tokens") ==
        Tensors{bf16_rows({7}), bf16_rows({}), bf16_rows({7})});
}

TEST_CASE("the gradients of the weights return to their first positions") {
  Capture capture = one_token("dispatch_backward", 2, 2, {6, 1, 4, -1});
  capture.common.inputs["grad_recv_tokens"] = bf16_rows({0});
  capture.ranks[0].inputs["grad_recv_topk_weights"] = table(f32, 4, {10, 99, 99, 99});
  capture.ranks[1].inputs["grad_recv_topk_weights"] = table(f32, 4, {40, 60, 99, 99});
  CHECK(values(answered(capture), "grad_topk_weights") == Floats{60, 10, 40, 0});
}

/// Two ranks of two tokens, numbered 1 to 4, and two experts each.
Capture low_latency(const std::string& operation, const std::string& layout) {
  return call_of("nccl-ep." + operation, 2,
                 {{"num_experts", 4}, {"max_tokens", 2}, {"layout", layout}},
                 {{"topk_idx", {table(i64, 2, {2, 0, 1, 0}), table(i64, 2, {0, -1, 3, 2})}},
                  {"tokens", {bf16_rows({1, 2}), bf16_rows({3, 4})}}});
}

TEST_CASE("low-latency rows may come in any order within an expert, but not across experts") {
  Capture out = answered(low_latency("ll_dispatch", "expert_major"));
  CHECK(values(out, "expert_counts") == Floats{3, 1});
  Tensor& rows = output(out, "recv_tokens");
  CHECK(rows.shape() == Shape{2, 4, 8});
  swap_rows(rows, 0, 2, 8);
  set(rows, 24, NAN);  // Past the count.
  CHECK(difference(out) == "none");
  swap_rows(rows, 0, 4, 8);
  CHECK(difference(out) == has("rank 0, recv_tokens, block 0, row 1, column 0: expected 3 "));
}

TEST_CASE("rank_major keeps each id in its slot, and all weights, with their rows") {
  Capture capture = low_latency("ll_dispatch", "rank_major");
  capture.common.inputs["topk_weights"] = table(f32, 2, {1, 2, 3, 4});
  Capture out = answered(capture);
  CHECK(values(out, "src_rank_counts") == Floats{2, 1});
  CHECK(values(out, "recv_topk_idx", 0, 6) == Floats{-1, 0, 1, 0, 0, -1});
  CHECK(values(out, "recv_topk_weights", 0, 6) == Floats{1, 2, 3, 4, 1, 2});
  swap_rows(output(out, "recv_tokens"), 0, 1, 4);
  CHECK(difference(out) != "none");
  for (const char* name : {"recv_topk_idx", "recv_topk_weights"})
    swap_rows(output(out, name), 0, 1, 4);
  CHECK(difference(out) == "none");
}

TEST_CASE("FP8 dispatch scales each block of 128 to 448, or by a power of two") {
  Capture capture = low_latency("ll_dispatch", "expert_major");
  capture.params["fp8"] = true;
  for (RankCall& rank : capture.ranks) rank.inputs["tokens"] = bf16_rows({3, 3}, 128);
  CHECK(values(answered(capture), "recv_tokens").at(0) == 448);
  CHECK(values(answered(capture), "recv_scales").at(0) == 3 * std::bit_cast<float>(0x3B124925));
  capture.params["round_scales"] = true;
  CHECK(values(answered(capture), "recv_tokens").at(0) == 384);
  CHECK(values(answered(capture), "recv_scales").at(0) == 0x1p-7F);
  capture.params["layout"] = "rank_major";
  capture.common.inputs["topk_weights"] = table(f32, 2, {1, 2, 3, 4});
  CHECK(values(answered(capture), "recv_scales", 0, 3) == Floats(3, 0x1p-7F));
}

TEST_CASE("low-latency combine finds its rows by recv_src, and takes ranks by their first slot") {
  Capture capture = call_of(
      "nccl-ep.ll_combine", 3, {{"num_experts", 3}, {"max_tokens", 2}, {"layout", "rank_major"}},
      {{"topk_idx", {table(i64, 3, {2, 0, 1}), table(i64, 3, {}), table(i64, 3, {})}},
       {"recv_src", {table(i32, 2, {-1, 0, -1, -1, -1, -1})}}});
  const Floats row_of_rank = {-0x1p24F, 1, 0x1p24F};
  for (Index rank = 0; rank < 3; ++rank) {
    (capture.ranks[rank].inputs["expert_tokens"] = bf16_rows({9, row_of_rank[rank], 9, 9, 9, 9}))
        .reshape({3, 2, 8});
  }
  CHECK(values(answered(capture), "tokens").at(0) == 1);
  set(capture.common.inputs["recv_src"], 1, 1);
  CHECK(refusal(capture) == has("\"recv_src\" gives no row to slot 1 of token 0 of rank 0"));
}

TEST_CASE("invalid inputs of nccl-ep are refused with their cause") {
  Capture capture = one_token("dispatch", 2, 2, {1, 2});
  std::string cause;
  SUBCASE("an id past the experts") {
    capture = one_token("dispatch", 2, 2, {1, 8});
    cause = "rank 0, token 0, slot 1: there is no expert 8 among 8";
  }
  SUBCASE("too many rows") {
    capture = one_token("dispatch", 2, 2, {1, 2, 3}, "expert_major");
    cause = "rank 0 receives 3 rows, but max_recv is 2";
  }
  SUBCASE("uneven experts") {
    capture.params["num_experts"] = 7;
    cause = "7 experts do not divide among 2 ranks";
  }
  SUBCASE("rows without ids") {
    capture.ranks[0].inputs["tokens"] = bf16_rows({1, 2});
    cause = "rank 0: the input \"tokens\" is bf16 [2, 8], but its shape must be [t = 1, H]";
  }
  SUBCASE("a missing input") {
    capture.common.inputs.erase("tokens");
    cause = "rank 1: the input \"tokens\" is missing";
  }
  CHECK(refusal(capture) == has(cause));
}

}  // namespace
}  // namespace tokenyard::test::nccl_ep_test
