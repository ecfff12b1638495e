#include <cmath>

#include "oracle/case_context.h"
#include "oracle/case_generators.h"
#include "oracle/diagnose.h"
#include "tests/support/captures.h"

namespace tokenyard::test::deepep_test {
namespace {

using enum DType;

/// Rank 0 has the tokens, and the other ranks have none.
Tensors on_rank_0(Index ranks, const Tensor& tensor) {
  Tensors all(ranks, Tensor(tensor.view().slice(0, 0)));
  all[0] = tensor;
  return all;
}

TEST_CASE("the layout counts a token once for a rank and a node, and once for each slot") {
  const Capture out = answered(call_of("deepep.layout", 16, {{"num_experts", 32}},
                                       {{"topk_idx", {table(i64, 3, {0, 1, 2, 31, -1, 1})}}}));
  CHECK(values(out, "num_tokens_per_rank", 0, 3) == Floats{2, 1, 0});
  CHECK(values(out, "num_tokens_per_rdma_rank") == Floats{2, 1});
  CHECK(values(out, "num_tokens_per_expert", 0, 4) == Floats{1, 2, 1, 0});
  CHECK(values(out, "is_token_in_rank", 0, 3) == Floats{1, 1, 0});
}

TEST_CASE("V1 zeroes the weights of other ranks, V2 keeps them, and alignment pads no row") {
  Capture capture = call_of("deepep.v1_dispatch", 2, {{"num_experts", 4}, {"expert_alignment", 4}},
                            {{"topk_idx", {table(i64, 2, {3, 0})}},
                             {"topk_weights", {table(f32, 2, {5, 6})}},
                             {"x", {bf16_rows({1}), bf16_rows({2})}}});
  Capture out = answered(capture);
  CHECK(output(out, "recv_x", 1) == bf16_rows({1, 2}));
  CHECK(values(out, "recv_topk_idx", 1) == Floats{1, -1, 1, -1});
  CHECK(values(out, "recv_topk_weights", 1) == Floats{5, 0, 5, 0});
  CHECK(values(out, "num_recv_tokens_per_expert", 1) == Floats{0, 4});

  capture.params["num_worst_tokens"] = 3;
  CHECK(values(answered(capture), "recv_topk_idx", 1) == Floats{1, -1, 1, -1, -1, -1});
  CHECK(values(answered(capture), "num_recv_tokens_per_expert").empty());
  capture.params["num_worst_tokens"] = 1;
  CHECK(refusal(capture) == has("receives 2 rows, but num_worst_tokens is 1"));

  capture.operation = "deepep.dispatch";
  capture.params.insert({{"max_tokens", 1}, {"ranks_per_node", 2}});
  CHECK(values(answered(capture), "recv_topk_weights", 1) == Floats{5, 6, 5, 6});
}

/// One token of rank 0, with one expert on each rank. Each rank that is named returns its value.
Capture combine_of(const std::string& operation, Index ranks, const Floats& ids,
                   const Floats& returned) {
  Tensors x(ranks, bf16_rows({}));
  Tensors sources(ranks, list(i32, {}));
  for (std::size_t k = 0; k < ids.size(); ++k) {
    x[static_cast<Index>(ids[k])] = bf16_rows({returned[k]});
    sources[static_cast<Index>(ids[k])] = list(i32, {0});
  }
  return call_of(operation, ranks,
                 {{"num_experts", ranks}, {"max_tokens", 1}, {"ranks_per_node", ranks}},
                 {{"topk_idx", on_rank_0(ranks, table(i64, std::ssize(ids), ids))},
                  {"x", x},
                  {"recv_src", sources}});
}

float combined(const Capture& capture) { return values(answered(capture), "combined_x").at(0); }

TEST_CASE("V1 sums by ascending rank from its biases, and across nodes rounds its own node too") {
  Capture capture = combine_of("deepep.v1_combine", 4, {2, 0, 1}, {1, 0x1p24F, -0x1p24F});
  CHECK(combined(capture) == 1);
  capture.ranks[0].inputs["bias_0"] = bf16_rows({1});
  capture.common.inputs["bias_0"] = bf16_rows({});
  CHECK(combined(capture) == 1);  // The bias is lost beside 2^24.
  CHECK(combined(combine_of("deepep.v1_combine", 16, {0, 1, 8, 9}, {256, 1, -256, 0.5F})) == 0);
}

TEST_CASE("V2 sums by each term's last slot, and rounds each node in hybrid mode") {
  CHECK(combined(combine_of("deepep.combine", 3, {2, 0, 1}, {1, 0x1p24F, -0x1p24F})) == 0);
  Capture capture = combine_of("deepep.combine", 4, {0, 1, 2, 3}, {256, 1, -256, 0.5F});
  capture.params["ranks_per_node"] = 2;
  CHECK(combined(capture) == 0);
  for (const char* mode : {"allow_hybrid_mode", "allow_multiple_reduction"}) {
    Capture flat = capture;
    flat.params[mode] = false;
    CHECK(combined(flat) == 1.5F);
  }

  // Rank 1 has slots 0 and 3, so its row comes last.
  Capture shared = combine_of("deepep.combine", 3, {1, 0, 2}, {1, 0x1p24F, -0x1p24F});
  shared.params["num_experts"] = 6;
  for (RankCall& rank : shared.ranks) rank.inputs["topk_idx"] = table(i64, 4, {});
  shared.ranks[0].inputs["topk_idx"] = table(i64, 4, {2, 0, 4, 3});
  CHECK(combined(shared) == 1);
}

TEST_CASE("in V2 only a sum of exactly two terms keeps a minus zero") {
  CHECK(std::signbit(combined(combine_of("deepep.combine", 3, {0, 1}, {-0.0F, -0.0F}))));
  CHECK_FALSE(std::signbit(combined(combine_of("deepep.combine", 3, {0}, {-0.0F}))));
  CHECK_FALSE(std::signbit(combined(combine_of("deepep.combine", 3, {0, 1, 2}, Floats(3, -0.0F)))));
}

/// Rank 0 has tokens 10 and 11 with ids [1, 0] and [1, -1]; rank 1 has token 14 with [3, 1].
Capture expanded(bool deterministic) {
  return answered(call_of("deepep.dispatch", 2,
                          {{"num_experts", 4},
                           {"max_tokens", 4},
                           {"ranks_per_node", 2},
                           {"expert_alignment", 2},
                           {"do_expand", true},
                           {"deterministic", deterministic}},
                          {{"topk_idx", {table(i64, 2, {1, 0, 1, -1}), table(i64, 2, {3, 1})}},
                           {"x", {bf16_rows({10, 11}), bf16_rows({14})}}}));
}

TEST_CASE("expanded rows lie by expert, and recv_slots says whose they are") {
  Capture out = expanded(true);
  CHECK(first_column(output(out, "recv_x").view()) == Floats{10, 0, 10, 11, 14, 0});
  CHECK(values(out, "psum_expert") == Floats{1, 5});
  CHECK(values(out, "psum_rank") == Floats{2, 3});
  CHECK(values(out, "recv_src") == Floats{0, 1, 4});
  CHECK(values(out, "recv_slots") == Floats{2, 0, 3, -1, -1, 4});
  set(output(out, "recv_x"), 8, 5);
  CHECK(difference(out) == "none");
  out.params["do_zero_padding"] = true;
  CHECK(difference(out) == has("recv_x, row 1, column 0"));
}

TEST_CASE("rows that disagree with recv_src alone are called swapped") {
  Capture out = answered(
      call_of("deepep.dispatch", 2, {{"num_experts", 4}, {"max_tokens", 4}, {"ranks_per_node", 2}},
              {{"topk_idx", {table(i64, 2, {1, 0, 1, 0}), table(i64, 2, {3, 2})}},
               {"x", {noise(DType::bf16, {2, 16}, 1), noise(DType::bf16, {1, 16}, 2)}}}));
  swap_rows(output(out, "recv_x"), 0, 1, 2);
  CHECK(diagnose(out, check(out)).cause == "rows-swapped");
}

TEST_CASE("expanded rows may move within an expert if recv_slots follows, unless deterministic") {
  for (const bool deterministic : {false, true}) {
    Capture out = expanded(deterministic);
    swap_rows(output(out, "recv_x"), 2, 4, 6);
    CHECK(difference(out) != "none");
    output(out, "recv_slots") = table(i32, 2, {4, 0, 3, -1, -1, 2});
    CHECK((difference(out) == "none") == !deterministic);
  }
}

TEST_CASE("recv_src is free within a sender's group, and ascends by group") {
  Capture out = expanded(false);
  for (const char* name : {"recv_src", "recv_slots"}) swap_rows(output(out, name), 0, 1, 3);
  CHECK(difference(out) == "none");
  for (const char* name : {"recv_src", "recv_slots"}) swap_rows(output(out, name), 1, 2, 3);
  CHECK(difference(out) != "none");
  out.ranks[0].outputs.erase("recv_src");
  CHECK(text(error_of([&] { check(out); })) ==
        has("cannot be judged without the output \"recv_src\""));
}

TEST_CASE(
    "without the CPU sync V2 returns the worst case's rows, and combine ignores the spare ones") {
  Capture capture = expanded(false);
  capture.params["do_cpu_sync"] = false;
  Capture out = answered(capture);
  CHECK(output(out, "recv_src").shape() == Shape{8});
  CHECK(output(out, "recv_x").shape() == Shape{18, 8});
  out.params.erase("do_cpu_sync");
  CHECK(difference(out) == "none");
  for (RankCall& rank : out.ranks) rank.outputs.erase("num_recv_tokens_per_expert");
  CHECK(difference(out) == "none");

  capture.operation = "deepep.combine";
  for (Index rank = 0; rank < 2; ++rank) {
    for (const char* name : {"recv_src", "recv_slots"})
      capture.ranks[rank].inputs[name] = output(out, name, rank);
    capture.ranks[rank].inputs["x"] = output(out, "recv_x", rank);
  }
  CHECK(first_column(outputs(answered(capture), "combined_x")[0].view()) == Floats{20, 11});
}

TEST_CASE("a cached dispatch has the order of its handle, and no other") {
  Capture capture = call_of(
      "deepep.cached_dispatch", 1,
      {{"num_experts", 2}, {"max_tokens", 4}, {"ranks_per_node", 1}, {"expert_alignment", 2}},
      {{"topk_idx", {table(i64, 2, {1, 0, 1, -1, -1, 1})}},
       {"x", {bf16_rows({10, 11, 12})}},
       {"recv_src", {list(i32, {2, 0, 1})}}});
  Capture out = answered(capture);
  CHECK(output(out, "recv_x") == bf16_rows({12, 10, 11}));
  CHECK(values(out, "recv_topk_idx") == Floats{-1, 1, 1, 0, 1, -1});
  for (const char* name : {"recv_x", "recv_topk_idx"}) swap_rows(output(out, name), 0, 1, 3);
  CHECK(difference(out) != "none");

  capture.params["do_expand"] = true;
  capture.common.inputs["recv_slots"] = table(i32, 2, {-1, 3, 4, 0, 2, -1});
  out = answered(capture);
  CHECK(output(out, "recv_x") == bf16_rows({10, 0, 11, 12, 10, 0}));
  set(output(out, "recv_x"), 8, 5);
  CHECK(difference(out) == "none");
  out.params["do_zero_padding"] = true;
  CHECK(difference(out) == has("recv_x, row 1, column 0"));
  capture.params["do_cpu_sync"] = false;
  CHECK(outputs(answered(capture), "recv_x")[0].shape() == Shape{10, 8});
}

TEST_CASE("an expanded combine rounds each rank's rows first, and picks the weights") {
  Capture capture =
      call_of("deepep.combine", 2,
              {{"num_experts", 4}, {"max_tokens", 1}, {"ranks_per_node", 2}, {"do_expand", true}},
              {{"topk_idx", on_rank_0(2, table(i64, 4, {0, 2, -1, 1}))},
               {"recv_src", {list(i32, {0})}},
               {"recv_slots", {table(i32, 4, {2, -1, -1, 0}), table(i32, 4, {-1, 0, -1, -1})}},
               {"x", {bf16_rows({1, NAN, 256}), bf16_rows({-256})}},
               {"topk_weights", {list(f32, {4, 9, 1}), list(f32, {2})}}});
  CHECK(combined(capture) == 0);
  CHECK(values(answered(capture), "combined_topk_weights") == Floats{1, 2, 0, 4});
  capture.params["allow_multiple_reduction"] = false;
  CHECK(refusal(capture) == has("weights need allow_multiple_reduction"));
  for (RankCall& rank : capture.ranks) rank.inputs.erase("topk_weights");
  CHECK(combined(capture) == 1);
}

TEST_CASE("low-latency senders may come in any order, but each one's rows stay together") {
  Capture out = answered(call_of("deepep.ll_dispatch", 2,
                                 {{"num_experts", 2}, {"max_tokens", 2}, {"use_fp8", false}},
                                 {{"topk_idx", {table(i64, 1, {0, 0}), table(i64, 1, {1, 0})}},
                                  {"x", {bf16_rows({1, 2}), bf16_rows({3, 4})}}}));
  CHECK(values(out, "recv_count") == Floats{3});
  CHECK(values(out, "src_info", 0, 3) == Floats{0, 1, 1});
  CHECK(load_integers(output(out, "layout_range").view()) ==
        std::vector<Index>{2, (Index{2} << 32) + 1});
  for (const char* name : {"recv_x", "src_info"}) swap_rows(output(out, name), 0, 2, 4);
  CHECK(difference(out) != "none");
  store_integers(std::vector<Index>{(Index{1} << 32) + 2, 1}, output(out, "layout_range").view());
  CHECK(difference(out) == "none");
  for (const char* name : {"recv_x", "src_info"}) swap_rows(output(out, name), 0, 1, 4);
  CHECK(difference(out) != "none");
}

TEST_CASE("repeated ids may fill a sender's room at an expert, but not overflow it") {
  Capture capture =
      call_of("deepep.ll_dispatch", 2, {{"num_experts", 2}, {"max_tokens", 2}, {"use_fp8", false}},
              {{"topk_idx", on_rank_0(2, table(i64, 2, {1, 1, 0, -1}))},
               {"x", on_rank_0(2, bf16_rows({1, 2}))}});
  CHECK(values(answered(capture), "recv_count", 1) == Floats{2});
  set(capture.ranks[0].inputs["topk_idx"], 3, 1);
  CHECK(refusal(capture) == has("rank 0 names expert 1 in 3 slots"));
}

TEST_CASE("the cases with repeated ids stay within a sender's room") {
  const Variant variant = find_named(variants(), "deepep/ll", "variant");
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const TestCase own = find_named(cases_of(variant, {.seed = seed, .has_extremes = false}),
                                    "repeated-ids", "case");
    for (Index expert = 0; expert < own.experts(); ++expert)
      REQUIRE(std::ranges::count(own.ids[0][0], expert) <= own.max_tokens);
  }
}

TEST_CASE("a low-latency dispatch with weights gives each row its own, and its sender") {
  const Capture out = answered(
      call_of("deepep.ll_dispatch", 2, {{"num_experts", 2}, {"max_tokens", 1}, {"use_fp8", false}},
              {{"topk_idx", {table(i64, 2, {0, 1}), table(i64, 2, {1, -1})}},
               {"topk_weights", {table(f32, 2, {3, 4}), table(f32, 2, {5, 6})}},
               {"x", {bf16_rows({1})}}}));
  CHECK(values(out, "recv_topk_weights", 1) == Floats{4, 5});
  CHECK(values(out, "recv_rank_info", 1) == Floats{0, 1});
}

TEST_CASE("an NVFP4 code may be rounded to nearest or by its logarithm, and in no other way") {
  Floats row = {3, -1.375F, 0.4375F, 1};  // Times 2, the codes' values are 6, -2.75, 0.875 and 2.
  row.resize(16);
  const Capture right =
      answered(call_of("deepep.nvfp4_ll_dispatch", 1, {{"num_experts", 1}, {"max_tokens", 1}},
                       {{"topk_idx", {table(i64, 1, {0})}},
                        {"x", {table(bf16, 16, row)}},
                        {"x_global_scale", {list(f32, {8})}}}));
  CHECK(values(right, "recv_sf") == Floats{4});
  CHECK(values(right, "recv_x", 0, 3) == Floats{0xD7, 0x42, 0});
  const auto passes = [&](const char* name, Index element, float value) {
    Capture other = right;
    set(output(other, name), element, value);
    return difference(other) == "none";
  };
  CHECK(passes("recv_x", 0, 0xC7));
  CHECK(passes("recv_x", 1, 0x41));
  CHECK(passes("recv_x", 1, 0x32));
  CHECK_FALSE(passes("recv_x", 0, 0x57));
  CHECK_FALSE(passes("recv_x", 0, 0xD6));
  CHECK_FALSE(passes("recv_x", 1, 0x52));
  CHECK_FALSE(passes("recv_x", 2, 0x01));
  CHECK_FALSE(passes("recv_sf", 0, 4.5F));
}

TEST_CASE("low-latency combine weights each row by a fused multiply-add") {
  Tensor x = bf16_rows({1, 3});
  x.reshape({2, 1, 8});
  Capture capture = call_of("deepep.ll_combine", 1, {{"num_experts", 2}, {"max_tokens", 1}},
                            {{"topk_idx", {table(i64, 2, {0, 1})}},
                             {"topk_weights", {table(f32, 2, {-1, 1.0F / 3})}},
                             {"x", {x}},
                             {"src_info", {table(i32, 1, {0, 0})}},
                             {"layout_range", {table(i64, 1, {1, 1})}}});
  CHECK(combined(capture) == 0x1p-25F);
  set(capture.common.inputs["layout_range"], 0, 2);
  CHECK(refusal(capture) == has("\"layout_range\" overlaps another run or leaves"));
  capture.params["use_logfmt"] = true;
  CHECK(refusal(capture) == "use_logfmt is not modelled");
}

TEST_CASE("UE8M0 scales are exponent fields, four to a word") {
  Floats row(512, 448);
  std::fill_n(row.begin() + 128, 128, 450);
  std::fill_n(row.begin() + 384, 128, 0);
  Capture out =
      answered(call_of("deepep.ll_dispatch", 1,
                       {{"num_experts", 1},
                        {"max_tokens", 1},
                        {"use_fp8", true},
                        {"round_scale", true},
                        {"use_ue8m0", true}},
                       {{"topk_idx", {table(i64, 1, {0})}}, {"x", {table(bf16, 512, row)}}}));
  CHECK(code_at(output(out, "recv_sf").view(), 0) == 0x697F807F);
  for (auto& [name, tensor] : out.ranks[0].outputs) tensor.reshape({1, tensor.view().size()});
  const Capture back =
      answered(call_of("deepep.fp8_cast_back", 1, {},
                       {{"q", outputs(out, "recv_x")}, {"sf", outputs(out, "recv_sf")}}));
  CHECK(values(back, "x").at(128) == 448);  // 225 has no code, and 224 has.
}

TEST_CASE("the Python cast may round its scale either way, and its codes only at a tie") {
  Floats row(128, 17);  // Half-way between the codes 16 and 18.
  row[0] = 448;
  row[2] = 19.5F;
  Capture out = answered(call_of("deepep.fp8_cast", 1, {}, {{"x", {table(bf16, 128, row)}}}));
  CHECK(values(out, "q", 0, 3) == Floats{448, 16, 20});
  set(output(out, "q"), 1, 18);
  set(output(out, "sf"), 0, 1 + 0x1p-23F);
  CHECK(difference(out) == "none");
  set(output(out, "q"), 2, 18);
  CHECK(difference(out) == has("q, row 0, column 2"));
}

}  // namespace
}  // namespace tokenyard::test::deepep_test
