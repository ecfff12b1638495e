// A bound must be sound, so that any order of the sums passes, and useful, so that a lost
// contribution fails. Another order is had by shuffling the axes that are summed over.
#include <cmath>

#include "app/formats/capture.h"
#include "core/random.h"
#include "oracle/diagnose.h"
#include "reference/exchange/sum.h"
#include "reference/routing/ranking.h"
#include "tests/support/captures.h"

namespace tokenyard::test::bounds_test {
namespace {

using enum DType;
using Order = std::vector<Index>;

constexpr Index model_hidden = 7168;

/// Shuffles every run of as many pieces of `piece_bytes` as `order` has.
void shuffle(Tensor& tensor, const Order& order, Index piece_bytes) {
  const Tensor before = tensor;
  const Index count = std::ssize(order);
  for (Index piece = 0; piece < std::ssize(before.view().bytes()) / piece_bytes; ++piece) {
    const Index from = piece / count * count + order[piece % count];
    std::copy_n(before.view().data + from * piece_bytes, piece_bytes,
                tensor.view().data + piece * piece_bytes);
  }
}

/// An axis that several tensors have: its place in each, counted from the last.
struct Axis {
  Index size;
  Named<Index> places;
};

void shuffle(Named<Tensor>& tensors, const Axis& axis, const Order& order) {
  for (auto& [name, tensor] : tensors) {
    const std::string_view plain = std::string_view(name).substr(name.starts_with("grad_") ? 5 : 0);
    const auto place = axis.places.find(plain);
    if (place == axis.places.end()) continue;
    shuffle(tensor, order,
            bits_of(tensor.dtype()) / 8 * (place->second == 1 ? 1 : tensor.shape().back()));
  }
}

/// The capture with the outputs of an implementation that adds in another order.
Capture in_another_order(Capture capture, const std::vector<Axis>& axes, Index seed) {
  const auto shuffle_all = [&](Named<Tensor> RankCall::* side, bool back) {
    for (const Axis& axis : axes) {
      const Order order = Random(seed, Purpose::cases, axis.size).permutation(axis.size);
      shuffle(capture.common.*side, axis, back ? ascending<Index>(order) : order);
      for (RankCall& rank : capture.ranks)
        shuffle(rank.*side, axis, back ? ascending<Index>(order) : order);
    }
  };
  shuffle_all(&RankCall::inputs, false);
  put_expected_outputs(capture);
  shuffle_all(&RankCall::inputs, true);
  shuffle_all(&RankCall::outputs, true);
  return capture;
}

/// With the outputs that a changed input would give.
Capture with_outputs_of(Capture capture, Capture changed) {
  put_expected_outputs(changed);
  capture.common.outputs = changed.common.outputs;
  for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank)
    capture.ranks[rank].outputs = changed.ranks[rank].outputs;
  return capture;
}

/// Sets `count` elements of rank 0's input to zero.
Words wrong_without(const Capture& capture, const std::string& input, Index first,
                    Index count = 1) {
  Capture changed = capture;
  Tensor& tensor =
      (changed.common.inputs.contains(input) ? changed.common : changed.ranks[0]).inputs.at(input);
  for (Index i = first; i < first + count; ++i) set(tensor, i, 0);
  return check(with_outputs_of(capture, changed)).wrong_outputs;
}

bool among(const Words& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

/// Returns whether any other order changed a bit.
bool check_sound(const Capture& capture, const std::vector<Axis>& axes) {
  const Capture own = answered(capture);
  bool differs = false;
  for (Index seed = 0; seed < 2; ++seed) {
    const Capture other = in_another_order(capture, axes, seed);
    CHECK(difference(other) == "none");
    differs = differs || other.common.outputs != own.common.outputs ||
              other.ranks[0].outputs != own.ranks[0].outputs;
  }
  return differs;
}

Tensor slot_weights(DType dtype, Index tokens, Index top_k) {
  Random random(1, Purpose::weights);
  Floats weights(tokens * top_k);
  for (float& weight : weights) weight = (0.5F + random.unit()) / static_cast<float>(top_k);
  return table(dtype, top_k, weights);
}

Capture mindspeed_layer(DType dtype, Index hidden, Index width) {
  const auto unit = [](Index depth) { return 1 / std::sqrt(static_cast<float>(depth)); };
  return call_of("mindspeed.backward", 2, {{"num_experts", 8}, {"swiglu_limit", 2}},
                 {{"selected_experts", {random_ids(2, 8, 8, 1)}},
                  {"hidden_states", {noise(dtype, {2, hidden}, 2)}},
                  {"routing_weights", {slot_weights(dtype, 2, 8)}},
                  {"grad_output", {noise(dtype, {2, hidden}, 3)}},
                  {"fc1_weight", {noise(dtype, {4, hidden, 2 * width}, 4, unit(hidden))}},
                  {"fc2_weight", {noise(dtype, {4, width, hidden}, 5, unit(width))}}});
}

TEST_CASE("the bound on MindSpeed's whole layer is sound, and notices one slot of eight") {
  for (const Index hidden : {Index{48}, model_hidden}) {
    for (const DType dtype : {hidden == model_hidden ? bf16 : f16, f32}) {
      CAPTURE(hidden);
      CAPTURE(name_of(dtype));
      const Index width = 12;
      const Capture capture = mindspeed_layer(dtype, hidden, width);
      const bool differs = check_sound(
          capture,
          {{hidden, {{"hidden_states", 1}, {"output", 1}, {"fc1_weight", 2}, {"fc2_weight", 1}}},
           {width, {{"fc1_weight", 1}, {"fc2_weight", 2}}},
           {8, {{"selected_experts", 1}, {"routing_weights", 1}}}});
      CHECK((differs || dtype != f32));
      const Words wrong = wrong_without(capture, "routing_weights", 3);
      for (const std::string name : {"output", "grad_fc1_weight", "grad_fc2_weight"})
        CHECK_MESSAGE(among(wrong, name), name);
      CHECK(among(wrong, "grad_hidden_states"));
    }
  }
}

TEST_CASE("with wide experts, one slot that is lost, doubled or misweighted is named") {
  Capture capture = mindspeed_layer(bf16, model_hidden, 96);
  capture.operation = "mindspeed.forward";
  capture.common.inputs.erase("grad_output");
  // Each expert gets weights of its own.
  capture.ranks.resize(1);
  capture.common.inputs["fc1_weight"] = noise(bf16, {8, model_hidden, 192}, 4, 0.012F);
  capture.common.inputs["fc2_weight"] = noise(bf16, {8, 96, model_hidden}, 5, 0.1F);
  Tensor& weights = capture.common.inputs.at("routing_weights");
  set(weights, 4, 0.004F);
  CHECK_FALSE(check(answered(capture)).undecided);
  for (const auto& [slot, factor, cause] : {std::tuple{3, 2.0F, "counts slot 3 twice"},
                                            {3, 0.8F, "slot 3 with 0."},
                                            {4, 0.0F, "lacks slot 4"}}) {
    Capture changed = capture;
    set(changed.common.inputs.at("routing_weights"), slot, load(weights.view())[slot] * factor);
    const Capture wrong = with_outputs_of(capture, changed);
    const Verdict verdict = check(wrong);
    REQUIRE(verdict.wrong > 0);
    CHECK(text(diagnose(wrong, verdict).explanation) == has(cause));
  }
}

TEST_CASE("a capture whose bound is wider than its values is not passed") {
  const Capture capture = answered(call_of("mindspeed.combine", 1, {{"num_experts", 2}},
                                           {{"selected_experts", {random_ids(1, 2, 2, 1)}},
                                            {"expert_output", {table(bf16, 1, {256, -255})}},
                                            {"routing_weights", {table(bf16, 2, {1, 1})}}}));
  const TempFolder folder;
  write_capture(folder.path() + "/call.safetensors", capture);
  for (const char* format : {"--format=text", "--format=json"}) {
    const Outcome outcome = run_program({"check", folder.path() + "/call.safetensors", format});
    CHECK(outcome.status == 2);
    CHECK(text(outcome.out) == has("may hide a lost contribution"));
  }
}

TEST_CASE("stage by stage, MindSpeed's bounds stay useful at a model's size") {
  const Capture matmul = call_of("mindspeed.grouped_matmul", 1, {},
                                 {{"x", {noise(bf16, {24, model_hidden}, 1)}},
                                  {"weight", {noise(bf16, {1, model_hidden, 512}, 2)}},
                                  {"group_list", {list(i64, {24})}}});
  CHECK(check_sound(matmul, {{model_hidden, {{"x", 1}, {"weight", 2}}}}));
  CHECK(wrong_without(matmul, "x", 64, 16) == Words{"y"});

  const Capture combine = call_of("mindspeed.combine", 1, {{"num_experts", 8}},
                                  {{"selected_experts", {random_ids(2, 8, 8, 1)}},
                                   {"expert_output", {noise(bf16, {16, model_hidden}, 2)}},
                                   {"routing_weights", {slot_weights(f32, 2, 8)}},
                                   {"grad_output", {noise(f32, {2, model_hidden}, 3)}}});
  CHECK(check_sound(combine, {{model_hidden, {{"expert_output", 1}, {"output", 1}}},
                              {8, {{"selected_experts", 1}, {"routing_weights", 1}}}}));
  CHECK(wrong_without(combine, "expert_output", 0, model_hidden) ==
        Words{"output", "grad_routing_weights"});
  CHECK(wrong_without(combine, "expert_output", 5) == Words{"output"});
}

TEST_CASE("the bound on FlashInfer's combine of eight slots") {
  for (const DType dtype : {bf16, f32}) {
    const Tensors all = {list(i32, {8})};
    const Tensors rows = {list(i32, {0, 1, 2, 3, 4, 5, 6, 7})};
    Floats terms = load(noise(f32, {8, model_hidden}, 1).view());
    // Two rows cancel, so that the order shows in BF16 too.
    for (Index i = 0; i < model_hidden; ++i) terms[i] = -(terms[model_hidden + i] *= 4096);
    const Capture capture = call_of("flashinfer-mnnvl.combine", 1,
                                    {{"top_k", 8}, {"token_counts", std::vector<Index>{1}}},
                                    {{"x", {table(dtype, model_hidden, terms)}},
                                     {"send_cumsum", all},
                                     {"recv_cumsum", all},
                                     {"backward_indices", rows},
                                     {"recv_indices", rows}});
    CHECK(check_sound(capture, {{8, {{"x", 2}}}}));
    CHECK(wrong_without(capture, "x", 2 * model_hidden, 8) == Words{"output"});
  }
}

TEST_CASE("the bound on a switch's sum covers rounding at every step") {
  for (const auto& [name, dtype] :
       Named<DType>{{"float16", f16}, {"bfloat16", bf16}, {"float32", f32}}) {
    Tensors x;
    for (Index rank = 0; rank < 8; ++rank) x.push_back(noise(dtype, {model_hidden}, rank));
    Capture capture =
        call_of("mscclpp.allreduce", 8,
                {{"algorithm", "default_allreduce_nvls_zero_copy"}, {"dtype", name}}, {{"x", x}});
    CHECK(wrong_without(capture, "x", 0, 8) == Words{"y"});
    Sum sum{dtype, Sum::Step::narrow_add};
    for (const Index rank : Random(1, Purpose::cases).permutation(8))
      sum.terms.push_back({x[rank].view()});
    capture.common.outputs["y"] = list(dtype, evaluate(sum, model_hidden));
    CHECK(difference(capture) == "none");
  }
}

TEST_CASE("the bound on a gate's weights") {
  const Capture capture =
      call_of("routing.megatron_topk", 1,
              {{"top_k", 8}, {"score_function", "softmax"}, {"pre_softmax", true}},
              {{"logits", {noise(f32, {16, 256}, 1, 2)}}});
  CHECK(check_sound(capture, {{256, {{"logits", 1}, {"probs", 1}, {"map", 1}}}}));
  Capture scaled = capture;
  scaled.params["scale"] = 1.0001;
  CHECK(check(with_outputs_of(capture, scaled)).wrong == 16 * 8);
}

/// Scales that differ by up to 2^15 from block to block make the sums inexact.
Capture uneven_mega_moe(Index hidden) {
  Capture capture = mega_moe_call({3, 2}, 2, 4, hidden, 128);
  capture.params["activation_clamp"] = 1e9;
  Random random(1, Purpose::rows);
  for (RankCall& rank : capture.ranks) {
    for (std::uint8_t& scale : rank.inputs["x_sf"].view().as<std::uint8_t>())
      scale -= random.below(16);
  }
  return capture;
}

TEST_CASE("Mega MoE's bounds are sound, and notice a lost slot or a lost block") {
  for (const Index hidden : {Index{512}, model_hidden}) {
    const Capture capture = uneven_mega_moe(hidden);
    const Order order = Random(1, Purpose::cases).permutation(hidden / 32);
    Capture other = capture;
    for (RankCall& rank : other.ranks) {
      for (const auto& [name, bytes] :
           Named<Index>{{"x", 32}, {"x_sf", 1}, {"l1_w", 16}, {"l1_sf", 1}})
        shuffle(rank.inputs[name], order, bytes);
    }
    Capture whole = with_outputs_of(capture, other);
    for (RankCall& rank : whole.ranks)
      std::erase_if(rank.outputs, [](const auto& entry) { return entry.first.starts_with("l1_"); });
    CHECK(difference(whole) == "none");
    CHECK(check(whole).bounded > 0);
    CHECK(among(wrong_without(capture, "x", 0, 512), "l2_acts"));

    other = capture;
    set(other.ranks[0].inputs["topk_weights"], 0, 0);
    for (Capture* only_y : {&whole, &(other = with_outputs_of(capture, other))}) {
      for (RankCall& rank : only_y->ranks) rank.outputs = {{"y", rank.outputs["y"]}};
    }
    CHECK(difference(whole) == "none");
    CHECK(difference(other) == has("rank 0, y, row 0"));
  }
}

}  // namespace
}  // namespace tokenyard::test::bounds_test
