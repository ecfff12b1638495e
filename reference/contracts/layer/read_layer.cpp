#include "reference/contracts/layer/read_layer.h"

#include <cmath>

#include "core/require.h"
#include "reference/contracts/rows.h"

namespace tokenyard::reference::layer {
namespace {

float finite(Call& call, std::string_view name, double fallback) {
  const auto value = static_cast<float>(call.number(name, fallback));
  require(std::isfinite(value), "the parameter \"{}\" is not finite", name);
  return value;
}

}  // namespace

void read_options(Call& call, MoeLayer& layer) {
  using Kind = Activation::Kind;
  const std::vector<Choice<Kind>> kinds = {
      {"silu", Kind::silu}, {"gelu-tanh", Kind::gelu_tanh}, {"relu2", Kind::relu2}};
  const auto limit = [&](std::string_view name, double fallback) {
    const float value = finite(call, name, fallback);
    return value > 0 ? round_to(layer.arithmetic.values, value) : INFINITY;
  };
  layer.arithmetic.activation = {
      limit("limit", 0),
      find_named(kinds, call.text("activation", "silu"), "activation").value,
      call.flag("gated", true),
      finite(call, "alpha", 1),
      finite(call, "up_offset", 0),
      call.flag("limits_result", false)};
  require(layer.arithmetic.activation.alpha > 0, "the parameter \"alpha\" must be positive");
  layer.arithmetic.weighs_inputs = call.flag("weighs_inputs", false);
  layer.shared_limit = limit("shared_limit", call.number("limit", 0));
  layer.shared_scale = finite(call, "shared_scale", 1);
  layer.zero_experts = call.integer("zero_experts", 0, max_capture_experts, 0);
}

Gate read_gate(Call& call) {
  return {.top_k = call.integer("top_k", 1, max_capture_top_k),
          .score = find_named(score_names, call.text("score", "softmax"), "score").value,
          .renormalize = call.flag("renormalize", true),
          .scale = finite(call, "scale", 1),
          .groups = call.integer("groups", 1, max_capture_experts, 1),
          .top_groups = call.integer("top_groups", 1, max_capture_experts, 1),
          .group_keys = call.integer("group_keys", 1, max_capture_experts, 1),
          .keys_are_logits = call.flag("keys_are_logits", false)};
}

MoeLayer read_layer(Call& call, DType dtype) {
  MoeLayer layer{.router = call.input("router", wide_floats, {"H", "W"}),
                 .gate = read_gate(call),
                 .layout = {},
                 .experts = {},
                 .arithmetic = {dtype}};
  read_options(call, layer);
  const Index experts = call.size("W") - layer.zero_experts;
  const Index halves = layer.arithmetic.activation.gated ? 2 : 1;
  const auto if_given = [&](const char* name, const Extents& extents) {
    return call.has(name) ? std::optional(call.input(name, wide_floats, extents)) : std::nullopt;
  };
  const ConstView down = call.input("down", {dtype}, {experts, "I", "H"});
  const Index wide = halves * call.size("I");
  layer.experts = {{call.input("up", {dtype}, {experts, "H", wide}), down,
                    if_given("up_bias", {experts, wide}), if_given("down_bias", {experts, "H"})}};
  layer.layout = by_rank(1, experts);
  layer.router_bias = if_given("router_bias", {"W"});
  if (const auto bias = if_given("score_bias", {"W"})) layer.gate.bias = load(*bias);
  if (const auto shared = if_given("shared_down", {Index{1}, "S", "H"})) {
    layer.shared = {call.input("shared_up", {dtype}, {Index{1}, "H", halves * call.size("S")}),
                    *shared};
    layer.shared_gate = if_given("shared_gate", {"H"});
  }
  validate(layer.gate, call.size("W"));
  return layer;
}

}  // namespace tokenyard::reference::layer
