// The calls of the operations that compute: gates, quantisers, experts and collectives.
#include <cmath>

#include "core/number.h"
#include "oracle/trip.h"
#include "reference/contracts/mscclpp/mscclpp.h"

namespace tokenyard {
namespace {

using enum DType;
using Finish = std::function<void()>;

void nothing_more() {}

Params no_sizes(const Problem& /*problem*/) { return {}; }

Tensor output_of(const Recorded& call, std::string_view name) {
  return required(call->ranks[0].outputs, name);
}

/// BF16 logits tie often. The bias makes every key negative, so a dropped group must not count as
/// 0.
Finish gates(const Trip& trip) {
  const Index top_k = trip.problem.top_k;
  const Index experts = 32;
  const Tensor logits = trip.plain(trip.round % 2 == 0 ? f32 : bf16, {trip.tokens(0), experts}, 0);
  std::vector<float> bias = load(trip.plain(f32, {experts}, 1, 0.1F).view());
  for (float& value : bias) value -= 1.5F;
  const Named<Tensor> biased = {{"logits", logits}, {"bias", float_tensor(f32, {experts}, bias)}};
  const auto grouped = [&](Params more) {
    more.insert({{"top_k", top_k}, {"num_groups", 4}, {"topk_groups", 2}, {"scale", 2.5}});
    return more;
  };
  trip.call_once("routing.softmax_topk", {{"logits", logits}},
                 {{"top_k", top_k}, {"renormalize", trip.round % 2 == 0}});
  trip.call_once("routing.deepseek_v2", {{"logits", logits}}, grouped({}));
  trip.call_once("routing.deepseek_v3", biased, grouped({{"renormalize", true}}));
  trip.call_once("routing.megatron_topk", biased, grouped({{"score_function", "sigmoid"}}));
  const Recorded dense = trip.call_once("routing.megatron_topk", {{"logits", logits}},
                                        {{"top_k", top_k}, {"score_function", "softmax"}});
  // The second factor gives an expert more room than there are tokens.
  for (const double factor : {0.8, 64.0}) {
    trip.call_once("routing.capacity",
                   {{"probs", output_of(dense, "probs")}, {"map", output_of(dense, "map")}},
                   {{"top_k", top_k},
                    {"capacity_factor", factor},
                    {"drop_policy", "probs"},
                    {"pad_to_capacity", trip.round % 2 == 1}});
  }
  const Named<Tensor> probs = {
      {"probs", float_tensor(f32, logits.shape(), load(output_of(dense, "probs").view()))}};
  trip.call_once("routing.gshard", probs,
                 {{"top_k", top_k}, {"capacity", 2}, {"batch_prioritized", trip.round % 2 == 1}});
  trip.call_once("routing.expert_choice", probs, {{"capacity", trip.tokens(0) / 2}});
  std::vector<float> loads = load(trip.plain(f32, {2, experts}, 2).view());
  for (float& value : loads) value = std::floor(value * value * 4096);
  trip.call_once("routing.eplb", {{"weight", float_tensor(f32, {2, experts}, loads)}},
                 {{"num_replicas", 40}, {"num_groups", 4}, {"num_nodes", 2}, {"num_gpus", 8}});
  return nothing_more;
}

Finish deepep_casts(const Trip& trip) {
  const Recorded cast = trip.call_once(
      "deepep.fp8_cast",
      {{"x", trip.values(bf16, {trip.tokens(0), round_up(trip.problem.hidden, 128)}, 0)}});
  trip.call_once("deepep.fp8_cast_back",
                 {{"q", output_of(cast, "q")}, {"sf", output_of(cast, "sf")}});
  return nothing_more;
}

/// Narrow experts keep the bound on the whole layer useful.
Finish mindspeed_layer(const Trip& trip) {
  const Problem& problem = trip.problem;
  const DType dtype = trip.round % 2 == 0 ? f32 : bf16;
  const Index hidden = std::min<Index>(problem.hidden, 128);
  const Index width = 8;
  const auto each = [&](const std::function<Shape(Index)>& shape, Index use, float scale) {
    return trip.on_ranks(
        [&](Index rank) { return trip.plain(dtype, shape(rank), use + 16 * rank, scale); });
  };
  const auto token_shape = [&](Index rank) { return Shape{trip.tokens(rank), hidden}; };
  Named<Tensors> inputs = {
      {"selected_experts", trip.ids(i64, {problem.experts()})},
      {"hidden_states", each(token_shape, 0, 1)},
      {"routing_weights", trip.weights(dtype)},
      {"fc1_weight",
       each([&](Index) { return Shape{problem.local_experts, hidden, 2 * width}; }, 1, 0.125F)},
      {"fc2_weight",
       each([&](Index) { return Shape{problem.local_experts, width, hidden}; }, 2, 0.25F)}};
  const Params params = {{"num_experts", problem.experts()}, {"swiglu_limit", trip.round % 2 * 2}};
  trip.call("mindspeed.forward", inputs, params);
  inputs["grad_output"] = each(token_shape, 3, 1);
  trip.call("mindspeed.backward", inputs, params);

  const Index rows = trip.tokens(0);
  trip.call_once("mindspeed.force_balance", {{"selected_experts", inputs["selected_experts"][0]}},
                 {{"num_experts", problem.experts()}});
  trip.call_once(
      "mindspeed.grouped_matmul",
      {{"x", trip.plain(dtype, {rows, problem.hidden}, 4)},
       {"weight", trip.plain(dtype, {3, problem.hidden, width}, 5)},
       {"group_list", integer_tensor(i64, {3}, std::vector{rows / 3, Index{0}, rows - rows / 3})},
       {"grad_y", trip.plain(dtype, {rows, width}, 6)}});
  trip.call_once("mindspeed.swiglu",
                 {{"x", trip.plain(dtype, {rows, 2 * hidden}, 7)},
                  {"grad_y", trip.plain(dtype, {rows, hidden}, 8)}},
                 {{"swiglu_limit", 2}});
  return nothing_more;
}

/// At the least sizes that the kernel takes, with two experts on each rank.
Finish mega_moe_layer(const Trip& trip) {
  const Problem& problem = trip.problem;
  constexpr Index size = 512;
  constexpr Index local = 2;
  const Index top_k = std::min(problem.top_k, local * problem.ranks);
  const Params packed = {{"gran_k", 32}, {"use_ue8m0", true}, {"use_packed_ue8m0", true}};
  Named<Tensor> plain;
  for (const auto& [layer, rows] : Named<Index>{{"l1", 2 * size}, {"l2", size}}) {
    const Recorded fp4 =
        trip.call_once("mega-moe.quantize_fp4",
                       {{"x", trip.plain(bf16, {local * rows, size}, rows, 0.03F)}}, packed);
    trip.call_once("mega-moe.dequantize_fp4",
                   {{"q", output_of(fp4, "q")}, {"sf", output_of(fp4, "sf")}},
                   {{"gran_k", 32}, {"use_packed_ue8m0", true}});
    (plain[layer + "_w"] = output_of(fp4, "q")).reshape({local, rows, size / 2});
    (plain[layer + "_sf"] = output_of(fp4, "sf")).reshape({local, rows, size / 128});
  }
  trip.call_once("mega-moe.requantize", {{"a", trip.plain(f32, {trip.tokens(0), size}, 1)}});
  const Recorded weights = trip.call_once("mega-moe.transform_weights", plain);
  Named<Tensors> inputs;
  for (const auto& [name, tensor] : weights->ranks[0].outputs) inputs[name] = {tensor};
  for (Index rank = 0; rank < problem.ranks; ++rank) {
    const Index tokens = trip.tokens(rank);
    const Recorded x = trip.call_once(
        "mega-moe.quantize_fp8", {{"x", trip.plain(bf16, {tokens, size}, 16 * rank + 2)}}, packed);
    // The case's first id, and the experts after it, so that none is named twice.
    std::vector<Index> ids(tokens * top_k);
    for (Index slot = 0; slot < tokens * top_k; ++slot) {
      const Index* own =
          &problem.ids[problem.rounds[trip.round].handle][rank][slot / top_k * problem.top_k];
      ids[slot] = own[slot % top_k] < 0
                      ? -1
                      : (std::max<Index>(own[0], 0) + slot % top_k) % (local * problem.ranks);
    }
    inputs["x"].push_back(output_of(x, "q"));
    inputs["x_sf"].push_back(output_of(x, "sf"));
    inputs["topk_idx"].push_back(integer_tensor(i64, {tokens, top_k}, ids));
    inputs["topk_weights"].push_back(trip.plain(f32, {tokens, top_k}, 16 * rank + 3));
  }
  const Params shape = {{"num_experts", local * problem.ranks},
                        {"num_max_tokens_per_rank", problem.max_tokens},
                        {"num_topk", top_k},
                        {"hidden", size},
                        {"intermediate_hidden", size}};
  trip.call("mega-moe.buffer_layout", {}, shape);
  Params clamped = shape;
  clamped["activation_clamp"] = 2.0;
  trip.call("mega-moe.forward", std::move(inputs), clamped);
  return nothing_more;
}

/// What a GPU must be able to do in its switch.
enum class Nvls : std::uint8_t { none, wide, fp8 };

/// Each algorithm of that kind that can run on this many ranks.
template <Nvls Kind>
Finish collectives(const Trip& trip) {
  const Problem& problem = trip.problem;
  const Index count = problem.ranks * round_up(problem.hidden * problem.max_tokens, 16);
  for (const auto& [name, dtype] : Named<DType>{
           {"float16", f16}, {"bfloat16", bf16}, {"float32", f32}, {"float8_e4m3fn", e4m3fn}}) {
    const Tensors x = trip.on_ranks(
        [&, dtype = dtype](Index rank) { return trip.values(dtype, {count}, 0, rank); });
    for (const mscclpp::Algorithm& algorithm : mscclpp::algorithms()) {
      const std::string full(algorithm.name);
      const bool adds_fp8 =
          algorithm.start == mscclpp::Algorithm::Start::in_switch && dtype == e4m3fn;
      const Nvls kind = adds_fp8                                 ? Nvls::fp8
                        : full.find("nvls") != std::string::npos ? Nvls::wide
                                                                 : Nvls::none;
      if (kind != Kind || !mscclpp::needs({full, problem.ranks, count * bits_of(dtype) / 8, dtype})
                               .broken()
                               .empty())
        continue;
      trip.call(algorithm.start == mscclpp::Algorithm::Start::none ? "mscclpp.allgather"
                                                                   : "mscclpp.allreduce",
                {{"x", x}}, {{"algorithm", full}, {"dtype", name}});
    }
  }
  if (Kind != Nvls::none) return nothing_more;
  const Recorded codes =
      trip.call_once("mscclpp.fp8_encode", {{"x", trip.values(f32, {problem.hidden}, 1)}},
                     {{"format", "e4m3b15"}, {"encoder", "kernel"}});
  trip.call_once("mscclpp.fp8_decode", {{"codes", output_of(codes, "codes")}},
                 {{"format", "e4m3b15"}});
  return nothing_more;
}

}  // namespace

std::vector<Variant> computing_variants() {
  const auto variant = [](std::string name, Finish (*start)(const Trip&)) {
    return Variant{.name = std::move(name),
                   .mode = "",
                   .params = {},
                   .sizes = no_sizes,
                   .start = start,
                   .is_routed = false};
  };
  return {variant("deepep/casts", deepep_casts),
          variant("mindspeed/layer", mindspeed_layer),
          variant("mega-moe/layer", mega_moe_layer),
          variant("mscclpp/collectives", collectives<Nvls::none>),
          variant("mscclpp/nvls", collectives<Nvls::wide>),
          variant("mscclpp/nvls-fp8", collectives<Nvls::fp8>),
          variant("routing/gates", gates)};
}

}  // namespace tokenyard
