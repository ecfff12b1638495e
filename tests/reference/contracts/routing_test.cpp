#include <cmath>

#include "reference/routing/capacity.h"
#include "tests/support/captures.h"

namespace tokenyard::test::routing_test {
namespace {

using enum DType;

/// Of one token.
Capture gate(const std::string& name, const Params& params, const Floats& logits,
             const Floats& bias = {}) {
  Capture capture =
      call_of("routing." + name, 1, params, {{"logits", {table(f32, std::ssize(logits), logits)}}});
  if (!bias.empty()) capture.common.inputs["bias"] = list(f32, bias);
  return capture;
}

Floats logs(Floats shares) {
  for (float& share : shares) share = std::log(share);
  return shares;
}

Floats odds(Floats shares) {
  for (float& share : shares) share = std::log(share / (1 - share));
  return shares;
}

void check_near(const Floats& got, const Floats& right) {
  REQUIRE(got.size() == right.size());
  for (std::size_t i = 0; i < got.size(); ++i) CHECK(got[i] == near(right[i], 1e-6));
}

const Params one_of_two_groups = {
    {"top_k", 2}, {"num_groups", 2}, {"topk_groups", 1}, {"renormalize", false}, {"scale", 2}};

TEST_CASE("softmax top-k takes its softmax over all experts, and may renormalise") {
  for (const bool renormalize : {false, true}) {
    const Capture out = answered(gate("softmax_topk", {{"top_k", 2}, {"renormalize", renormalize}},
                                      logs({0.3F, 0.2F, 0.5F})));
    CHECK(values(out, "ids") == Floats{2, 0});
    check_near(values(out, "weights"), renormalize ? Floats{0.625F, 0.375F} : Floats{0.5F, 0.3F});
  }
}

TEST_CASE("DeepSeek-V3 values a group by its two best keys, and weights without the bias") {
  const Capture negative = answered(
      gate("deepseek_v3", one_of_two_groups, odds({0.9F, 0.8F, 0.2F, 0.1F}), Floats(4, -1)));
  CHECK(values(negative, "ids") == Floats{0, 1});
  check_near(values(negative, "weights"), {1.8F, 1.6F});
  CHECK(values(answered(gate("deepseek_v3", one_of_two_groups, odds({0.9F, 0.1F, 0.5F, 0.6F}),
                             Floats(4))),
               "ids") == Floats{3, 2});
}

TEST_CASE("DeepSeek-V2 values a group by its best key") {
  const Capture out =
      answered(gate("deepseek_v2", one_of_two_groups, logs({0.4F, 0.01F, 0.3F, 0.29F})));
  CHECK(values(out, "ids") == Floats{0, 1});
  check_near(values(out, "weights"), {0.8F, 0.02F});
}

TEST_CASE("Megatron's gate is dense, and leaves a lone sigmoid as it is") {
  const auto probs = [](const std::string& function, bool before, Index top_k,
                        const Floats& logits) {
    return values(
        answered(gate(
            "megatron_topk",
            {{"top_k", top_k}, {"score_function", function}, {"pre_softmax", before}, {"scale", 0}},
            logits)),
        "probs");
  };
  check_near(probs("softmax", true, 2, logs({0.3F, 0.2F, 0.5F})), {0.3F, 0, 0.5F});
  check_near(probs("softmax", false, 2, logs({0.3F, 0.2F, 0.5F})), {0.375F, 0, 0.625F});
  check_near(probs("sigmoid", false, 2, odds({0.3F, 0.2F, 0.9F})), {0.25F, 0, 0.75F});
  check_near(probs("sigmoid", false, 1, odds({0.3F, 0.2F, 0.9F})), {0, 0, 0.9F});
}

/// Whether these ids pass for the token.
bool passes(Capture capture, const Floats& ids) {
  capture.common.outputs["ids"] = table(i64, std::ssize(ids), ids);
  return difference(capture) == "none";
}

TEST_CASE("a near tie may go either way, and nothing else may") {
  const Capture close = gate("softmax_topk", {{"top_k", 2}, {"renormalize", true}},
                             {3, 1, 1 - 0x1p-18F, 1 - 0x1p-16F});
  CHECK(values(answered(close), "ids") == Floats{0, 1});
  CHECK(passes(close, {0, 2}));
  for (const Floats& wrong : {Floats{0, 3}, {1, 0}, {1, 2}, {0, 0}, {0, 4}, {0, -1}})
    CHECK_FALSE(passes(close, wrong));

  const Capture tied_groups = gate("deepseek_v3", one_of_two_groups, {1, -1, 0, 0}, Floats(4));
  for (const Floats& right : {Floats{0, 1}, {1, 0}, {3, 2}}) CHECK(passes(tied_groups, right));
  CHECK_FALSE(passes(tied_groups, {0, 2}));
  CHECK_FALSE(passes(gate("deepseek_v3", one_of_two_groups, {1, -0.99F, 0, 0}, Floats(4)), {2, 3}));
}

TEST_CASE("the weights are held to the experts that the capture chose") {
  Capture out = answered(gate("deepseek_v2", one_of_two_groups, logs({0.4F, 0.1F, 0.3F, 0.2F})));
  swap_rows(output(out, "weights"), 0, 1, 2);
  CHECK(difference(out) == has("weights, row 0, column 0"));
  swap_rows(output(out, "ids"), 0, 1, 2);
  CHECK(difference(out) == "none");
  out.common.outputs.erase("ids");
  CHECK(difference(out) == "none");
}

TEST_CASE("where the kept groups run out of keys, any expert may fill a slot, with no weight") {
  Capture out = answered(gate("deepseek_v2", one_of_two_groups, {109, 108, 110, 0}));
  CHECK(values(out, "ids") == Floats{2, 3});
  output(out, "ids") = table(i64, 2, {2, 0});
  CHECK(difference(out) == "none");
  set(output(out, "weights"), 1, 0.49F);  // The scaled softmax of expert 0.
  CHECK(difference(out) != "none");
  for (const Floats& wrong : {Floats{0, 1}, {2, 2}, {3, 0}})
    CHECK_FALSE(passes(gate("deepseek_v2", one_of_two_groups, {109, 108, 110, 0}), wrong));
}

TEST_CASE("weights without ids are not judged where the choice hangs on a tie") {
  Capture capture = gate("deepseek_v3", one_of_two_groups, {1, -1, 0, 0}, Floats(4));
  capture.common.outputs["weights"] = table(f32, 2, {1, 1});
  CHECK(check(capture).unspecified == 2);
  set(capture.common.inputs["logits"], 1, 0);
  CHECK(check(capture).wrong == 1);
}

TEST_CASE("a gate refuses what has no answer") {
  Params params = one_of_two_groups;

  CHECK(refusal(gate("deepseek_v2", params, {0, 0, 0})) == "3 experts do not make 2 equal groups");
  params["top_k"] = 3;
  CHECK(refusal(gate("deepseek_v2", params, {0, 0, 0, 0})) ==
        "top-3 cannot be chosen from 2 experts");
}

TEST_CASE("the capacity is rounded up in FP64") {
  CHECK(expert_capacity(21, 2, 8, 0.75) == 4);
  CHECK(expert_capacity(100, 2, 4, 1.1) == 56);
}

/// Three of four tokens choose expert 0, which has room for two.
Capture dropped(const std::string& policy, bool padded) {
  return answered(call_of(
      "routing.capacity", 1,
      {{"top_k", 1}, {"capacity_factor", 1}, {"drop_policy", policy}, {"pad_to_capacity", padded}},
      {{"probs", {table(f32, 2, {0.5F, 0, 0.7F, 0, 0, 0.8F, 0.9F, 0})}},
       {"map", {table(boolean, 2, {1, 0, 1, 0, 0, 1, 1, 0})}}}));
}

bool map_passes(Capture capture, const Floats& map) {
  capture.common.outputs = {{"map", table(boolean, 2, map)}};
  return difference(capture) == "none";
}

TEST_CASE("an expert keeps its likeliest tokens, or any two, and any fillers") {
  CHECK(values(dropped("probs", false), "probs") == Floats{0, 0, 0.7F, 0, 0, 0.8F, 0.9F, 0});
  CHECK(values(dropped("position", false), "map") == Floats{1, 0, 1, 0, 0, 1, 0, 0});
  CHECK(map_passes(dropped("position", false), {1, 0, 0, 0, 0, 1, 1, 0}));
  CHECK_FALSE(map_passes(dropped("probs", false), {1, 0, 0, 0, 0, 1, 1, 0}));
  CHECK_FALSE(map_passes(dropped("position", false), {1, 0, 0, 0, 0, 1, 0, 0}));
  CHECK(map_passes(dropped("probs", true), {0, 0, 1, 1, 0, 1, 1, 0}));
  CHECK_FALSE(map_passes(dropped("probs", true), {0, 1, 1, 1, 0, 1, 1, 0}));
}

TEST_CASE("GShard hands out places slot by slot, and expert choice ranks tokens") {
  const Tensors probs = {table(f32, 2, {0.6F, 0.4F, 0.3F, 0.7F, 0.9F, 0.1F})};
  Capture queue =
      call_of("routing.gshard", 1, {{"top_k", 2}, {"capacity", 2}, {"batch_prioritized", false}},
              {{"probs", probs}});
  CHECK(values(answered(queue), "ids") == Floats{0, 1, 1, 0, 0, 1});
  CHECK(values(answered(queue), "positions") == Floats{0, 1, 0, 2, 1, 2});
  CHECK(values(answered(queue), "weights") == Floats{0.6F, 0.4F, 0.7F, 0, 0.9F, 0});
  queue.params["batch_prioritized"] = true;
  CHECK(values(answered(queue), "positions") == Floats{1, 2, 0, 2, 0, 1});
  const Capture chosen =
      answered(call_of("routing.expert_choice", 1, {{"capacity", 2}}, {{"probs", probs}}));
  CHECK(values(chosen, "token_ids") == Floats{2, 0, 1, 0});
  CHECK(values(chosen, "weights") == Floats{0.9F, 0.6F, 0.7F, 0.4F});
}

Capture balanced(const Floats& loads) {
  return answered(
      call_of("routing.eplb", 1,
              {{"num_replicas", 12}, {"num_groups", 4}, {"num_nodes", 2}, {"num_gpus", 4}},
              {{"weight", {table(i32, 8, loads)}}}));
}

TEST_CASE("EPLB deals groups to nodes, copies the busiest experts, and deals those to GPUs") {
  Capture out = balanced({10, 70, 25, 40, 12, 8, 90, 33});
  CHECK(values(out, "logcnt") == Floats{1, 2, 1, 2, 1, 1, 3, 1});
  CHECK(values(out, "phy2log") == Floats{7, 6, 5, 6, 6, 4, 1, 2, 0, 1, 3, 3});
  CHECK(load(output(out, "log2phy").view().row(0).row(6)) == Floats{3, 4, 1});
  swap_rows(output(out, "log2phy"), 18, 20, 24);
  CHECK(difference(out) == "none");
}

TEST_CASE("experts that tie may trade slots, but no replica may go to another expert") {
  Capture out =
      answered(call_of("routing.eplb", 1,
                       {{"num_replicas", 6}, {"num_groups", 1}, {"num_nodes", 1}, {"num_gpus", 2}},
                       {{"weight", {table(i32, 4, {90, 10, 1, 1})}}}));
  CHECK(values(out, "phy2log") == Floats{0, 0, 3, 0, 1, 2});
  out.common.outputs = {{"phy2log", table(i64, 6, {0, 0, 2, 0, 1, 3})}};
  CHECK(difference(out) == "none");
  for (const Floats& wrong : {Floats{0, 2, 3, 2, 1, 2}, {0, 0, 0, 3, 1, 2}}) {
    output(out, "phy2log") = table(i64, 6, wrong);
    CHECK(difference(out) != "none");
  }
}

TEST_CASE(
    "where groups tie, any placement that keeps each group on a node passes, with a warning") {
  for (const Floats& loads : {Floats(8, 5), Floats{10, 70, 25, 40, 12, 8, 90, 33}}) {
    Capture out = balanced(loads);
    out.common.outputs = {{"phy2log", table(i64, 12, {0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 7, 7})}};
    const bool ties = loads[0] == loads[1];
    CHECK((difference(out) == "none") == ties);
    CHECK(check(out).warnings.size() == (ties ? 1 : 0));
    set(output(out, "phy2log"), 0, 4);
    CHECK(difference(out) != "none");
  }
}

}  // namespace
}  // namespace tokenyard::test::routing_test
