#include "sim/ops/roofline.h"

#include <algorithm>

#include "sim/ops/experts.h"

namespace tokenyard::sim {
namespace {

using enum Attention::Kind;

constexpr double value_bytes = 2;
constexpr double state_bytes = 4;

/// Over the tokens of a sequence, how many each looks at.
double mean_span(const Attention& attention, const Step& step) {
  const double context = real(step.context);
  const double window =
      attention.kind == sliding ? std::min(real(attention.window), context) : context;
  return step.kind == Step::Kind::decode ? window : window - window * (window - 1) / (2 * context);
}

}  // namespace

Gemms& Gemms::add(Index inputs, Index outputs) {
  if (inputs == 0 || outputs == 0) return *this;
  weights += real(inputs) * real(outputs);
  row_values += real(inputs + outputs);
  return *this;
}

Gemms projections(const Attention& attention, Index width, Index tensor) {
  const Index heads = divide_up(attention.heads, tensor);
  const Index kv_heads = divide_up(attention.kv_heads, tensor);
  const Index values = heads * attention.value_dim;
  const Index gate = attention.output_gate ? values : 0;
  Gemms all = Gemms{}.add(values, width);
  if (attention.kind == linear) {
    // Queries have as many heads as keys, and the output is always gated.
    return all.add(width, 2 * kv_heads * attention.head_dim + 2 * values);
  }
  if (attention.kind != mla) {
    return all.add(width, heads * attention.head_dim + gate +
                              kv_heads * (attention.head_dim + attention.value_dim));
  }
  return all.add(width, attention.query_rank + attention.kv_rank + attention.rope_dim + gate)
      .add(attention.query_rank > 0 ? attention.query_rank : width,
           heads * (attention.head_dim + attention.rope_dim))
      .add(attention.kv_rank, heads * attention.head_dim + values);
}

Gemms feed_forward(Index width, Index intermediate, bool gated) {
  return Gemms{}.add(width, intermediate * (gated ? 2 : 1)).add(intermediate, width);
}

Gemms router_gemms(const Model& model) {
  const Index latent = model.moe_latent_size == model.hidden_size ? 0 : model.moe_latent_size;
  return Gemms{}.add(model.hidden_size, model.experts + latent).add(latent, model.hidden_size);
}

Gemms shared_experts(const Model& model) {
  return feed_forward(model.hidden_size, model.shared_experts * model.shared_intermediate,
                      model.gated);
}

Gemms dense_layer(const Scenario& scenario) {
  const Model& model = scenario.model;
  return feed_forward(model.hidden_size,
                      divide_up(model.dense_intermediate, scenario.parallel.tensor), model.gated);
}

Gemms lm_head(const Scenario& scenario) {
  return Gemms{}.add(scenario.model.hidden_size,
                     divide_up(scenario.model.vocabulary, scenario.parallel.tensor));
}

Bytes size_of(double weights, const QuantFormat& format) {
  constexpr Index side = 128;  // A multiple of every block of scales.
  return format.weight_matrix(side, side) * (weights / real(side * side));
}

Bytes kv_cache_size(const Attention& attention, Index tensor, double tokens,
                    const QuantFormat& format) {
  if (attention.kind == linear) {
    return {real(divide_up(attention.heads, tensor)) * real(attention.head_dim) *
            real(attention.value_dim) * state_bytes};
  }
  // All heads read MLA's one row, so each GPU of a tensor group has it.
  if (attention.kind == mla) return format.row(attention.kv_rank + attention.rope_dim) * tokens;
  return format.row(divide_up(attention.kv_heads, tensor) *
                    (attention.head_dim + attention.value_dim)) *
         (attention.kind == sliding ? std::min(tokens, real(attention.window)) : tokens);
}

Stage Roofline::stage(double calls) const {
  // The one kernel that has been measured on small and on large calls, without a host in the way.
  return with_leg(
      {"roofline", {"trtllm-deepgemm", "experts"}, {{"per_call", calls}}},
      {.work = {{0, ResourceKind::arithmetic, operations}, {0, ResourceKind::hbm, bytes.value}}});
}

Roofline gemm_roofline(const Gemms& matrices, double tokens, const QuantFormat& weights,
                       const Gpu& gpu) {
  const double slowness =
      required(gpu.peak_flops, "bf16") / required(gpu.peak_flops, compute_dtype(gpu, weights));
  // Between products, each row is passed over once more: to norm, rotate, activate or quantise.
  return {
      2 * matrices.weights * tokens * slowness,
      size_of(matrices.weights, weights) + Bytes{2 * matrices.row_values * tokens * value_bytes}};
}

Roofline attention_roofline(const Attention& attention, Index tensor, double tokens,
                            const Step& step) {
  const double heads = real(divide_up(attention.heads, tensor));
  const bool is_decode = step.kind == Step::Kind::decode;
  const double sequences = is_decode ? tokens : tokens / real(step.context);
  const Bytes cache =
      kv_cache_size(attention, tensor, real(step.context), step.kv_format) * sequences;
  if (attention.kind == linear) {
    // The state is read by the key, updated, and read by the query.
    return {6 * heads * real(attention.head_dim * attention.value_dim) * tokens, cache * 2};
  }
  // In decode, MLA's heads work on the latent rows themselves.
  const double per_pair =
      real(attention.rope_dim + (attention.kind == mla && is_decode
                                     ? 2 * attention.kv_rank
                                     : attention.head_dim + attention.value_dim));
  return {2 * heads * per_pair * mean_span(attention, step) * tokens,
          cache + Bytes{heads * per_pair * tokens * value_bytes}};
}

}  // namespace tokenyard::sim
