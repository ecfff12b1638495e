#include <cmath>
#include <filesystem>
#include <numeric>

#include "app/formats/capture.h"
#include "tests/support/captures.h"

namespace tokenyard::test::mindspeed_test {
namespace {

using enum DType;

/// Rank 0 has tokens 1 and 2, and rank 1 has token 3.
Capture three_tokens(const std::string& operation, const Floats& ids_of_rank_0 = {3, 0, 1, 0}) {
  return call_of("mindspeed." + operation, 2, {{"num_experts", 4}},
                 {{"selected_experts", {table(i64, 2, ids_of_rank_0), table(i64, 2, {0, 2})}},
                  {"hidden_states", {bf16_rows({1, 2}), bf16_rows({3})}}});
}

TEST_CASE("the splits count slots, and the two permutations end in expert order") {
  const Capture counts = answered(three_tokens("preprocess"));
  CHECK(values(counts, "input_splits") == Floats{3, 1});
  CHECK(values(counts, "output_splits") == Floats{3, 1});
  CHECK(values(counts, "recv_counts") == Floats{2, 1, 1, 0});
  CHECK(values(counts, "tokens_per_expert") == Floats{3, 1});
  const Capture out = answered(three_tokens("dispatch"));
  CHECK(outputs(out, "expert_input")[0] == bf16_rows({1, 2, 3, 2}));
  CHECK(values(out, "unpermute_indices") == Floats{3, 0, 2, 1});
  CHECK(values(out, "post_dispatch_unpermute_indices") == Floats{0, 1, 3, 2});
}

TEST_CASE("the id E is the last expert and sorts after it; other odd ids are not counted") {
  CHECK(outputs(answered(three_tokens("dispatch", {4, 0, 3, 0})), "expert_input")[1] ==
        bf16_rows({3, 2, 1}));
  CHECK(values(answered(three_tokens("preprocess", {4, -1, 5, 0})), "input_splits") ==
        Floats{1, 1});
  CHECK(refusal(three_tokens("dispatch", {4, -1, 5, 0})) ==
        has("token 0, slot 1: there is no expert -1"));
}

TEST_CASE("forced balance deals the slots out from expert 0") {
  CHECK(values(answered(call_of("mindspeed.force_balance", 1, {{"num_experts", 4}},
                                {{"selected_experts", {table(i64, 3, Floats(6, 9))}}})),
               "selected_experts") == Floats{0, 1, 2, 3, 0, 1});
}

TEST_CASE("a grouped matmul uses each group's matrix, and gives an empty group a zero gradient") {
  Tensor weight = table(f32, 2, {1, 2, 9, 9, 3, 4});
  weight.reshape({3, 1, 2});
  Capture capture = call_of("mindspeed.grouped_matmul", 1, {},
                            {{"x", {table(f32, 1, {1, 2, 10})}},
                             {"weight", {weight}},
                             {"group_list", {list(i64, {2, 0, 1})}},
                             {"grad_y", {table(f32, 2, {1, 0, 1, 1, 0, 1})}}});
  CHECK(values(answered(capture), "y") == Floats{1, 2, 2, 4, 30, 40});
  CHECK(values(answered(capture), "grad_x") == Floats{1, 3, 4});
  CHECK(values(answered(capture), "grad_weight") == Floats{3, 2, 0, 0, 0, 10});
  capture.common.inputs["group_list"] = list(i64, {2, 2, 3});
  CHECK(refusal(capture) == has("counts, not running totals"));
}

TEST_CASE("SwiGLU clamps its gate from above only, and lets the gradient pass at the limit") {
  const Capture out = answered(call_of(
      "mindspeed.swiglu", 1, {{"swiglu_limit", 2}},
      {{"x", {table(f32, 6, {5, -5, 2, 1, -3, 2})}}, {"grad_y", {table(f32, 3, {1, 1, 1})}}}));
  const auto silu = [](double x) { return x / (1 + std::exp(-x)); };
  const auto slope = [&](double x) { return (silu(x + 1e-6) - silu(x - 1e-6)) / 2e-6; };
  const std::vector<double> y = {silu(2), -2 * silu(-5), 2 * silu(2)};
  const std::vector<double> gradient = {0, -2 * slope(-5), 2 * slope(2), silu(2), 0, silu(2)};
  for (std::size_t i = 0; i < 3; ++i) CHECK(values(out, "y")[i] == near(y[i], 1e-6));
  for (std::size_t i = 0; i < 6; ++i) CHECK(values(out, "grad_x")[i] == near(gradient[i], 1e-6));
}

TEST_CASE("what follows from a NaN is unspecified") {
  const Capture out =
      answered(call_of("mindspeed.swiglu", 1, {},
                       {{"x", {table(f32, 2, {NAN, 1})}}, {"grad_y", {table(f32, 1, {1})}}}));
  CHECK(check(out).compared == 0);
}

TEST_CASE("the weighted combine rounds each product, unless it is fused") {
  // 3 x 1.0078125 is half-way between two BF16 values, and goes up by 2^-7.
  Capture capture = call_of("mindspeed.combine", 1, {{"num_experts", 2}},
                            {{"selected_experts", {table(i64, 2, {1, 0})}},
                             {"expert_output", {bf16_rows({-3, 3})}},
                             {"routing_weights", {table(bf16, 2, {1 + 0x1p-7F, 1})}},
                             {"grad_output", {bf16_rows({2})}}});
  const Capture out = answered(capture);
  CHECK(values(out, "output").at(0) == 0x1p-5F);
  CHECK(values(out, "grad_routing_weights") == Floats{48, -48});
  CHECK(outputs(out, "grad_expert_output")[0] == bf16_rows({2, 2 + 0x1p-6F}));
  capture.params["fused"] = true;
  CHECK(values(answered(capture), "output").at(0) == 3 * 0x1p-7F);
}

/// Rank 0's one token goes twice to expert 0, whose gate saturates: it returns 32 x 2 = 64.
Capture idle_second_rank() {
  Tensor up = list(f32, {32, 2, 1, 1});
  up.reshape({2, 1, 2});
  return call_of("mindspeed.backward", 2, {{"num_experts", 4}},
                 {{"selected_experts", {table(i64, 2, {0, 0}), table(i64, 2, {})}},
                  {"hidden_states", {table(f32, 1, {1}), table(f32, 1, {})}},
                  {"grad_output", {table(f32, 1, {1}), table(f32, 1, {})}},
                  {"routing_weights", {table(f32, 4, {0.25F, 7, 8, 9}), table(f32, 4, {})}},
                  {"fc1_weight", {up}},
                  {"fc2_weight", {float_tensor(f32, {2, 1, 1}, Floats{1, 1})}}});
}

TEST_CASE("the layer gathers dense weights, and an empty rank gets zero gradients") {
  const Capture out = answered(idle_second_rank());
  CHECK(values(out, "output") == Floats{32});
  CHECK(values(out, "grad_routing_weights") == Floats{128, 0, 0, 0});
  CHECK(values(out, "grad_hidden_states") == Floats{64});
  CHECK(values(out, "grad_fc1_weight") == Floats{1, 16, 0, 0});
  CHECK(values(out, "grad_fc2_weight") == Floats{32, 0});
  CHECK(values(out, "grad_fc1_weight", 1) == Floats(4, 0));
}

TEST_CASE("MC2 is the fused layer, takes no dense weights, and warns of its operator's limits") {
  Capture capture = idle_second_rank();
  capture.params["dispatcher"] = "mc2";
  CHECK(refusal(capture) ==
        has("\"routing_weights\" is f32 [1, 4], but its shape must be [t = 1, 2]"));
  capture.ranks[0].inputs["routing_weights"] = table(f32, 2, {0.25F, 0.5F});
  capture.ranks[1].inputs["routing_weights"] = table(f32, 2, {});
  CHECK(values(answered(capture), "output") == Floats{48});
  CHECK(answer(capture).warnings ==
        Words{"MindSpeed's MC2 needs the type of dispatch to be one of bf16, f16, not f32"});
  capture.params["fused"] = false;
  CHECK(refusal(capture) == has("needs fused"));
}

TEST_CASE("the reference rounds where PyTorch does, which its bound could not show" *
          needs_shared()) {
  double all = 0;
  double equal = 0;
  for (const auto& file : std::filesystem::directory_iterator(shared("vectors/mindspeed"))) {
    const Capture theirs = read_capture({file.path()});
    const Answer ours = answer(theirs);
    for (Index rank = 0; rank < std::ssize(ours.ranks); ++rank) {
      for (const auto& [name, expected] : ours.ranks[rank]) {
        if (expected.tensor.dtype() != bf16 || expected.bounds.empty()) continue;
        const Floats given = values(theirs, name, rank);
        all += static_cast<double>(given.size());
        equal +=
            std::inner_product(given.begin(), given.end(), load(expected.tensor.view()).begin(), 0,
                               std::plus{}, std::equal_to{});
      }
    }
  }
  MESSAGE(equal, " of ", all, " bounded BF16 values are equal");
  CHECK(equal / all > 0.999);
}

}  // namespace
}  // namespace tokenyard::test::mindspeed_test
