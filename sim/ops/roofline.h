// All of a model but its routed experts, as operations and bytes on one GPU.
#pragma once

#include "sim/config/scenario.h"
#include "sim/engine/schedule.h"

namespace tokenyard::sim {

/// One GPU's part of some weight matrices, through which every token goes.
struct Gemms {
  double weights = 0;
  double row_values = 0;  ///< In and out, for one token.

  Gemms& add(Index inputs, Index outputs);
};

/// Split by heads over `tensor` GPUs. What MLA shares among its heads is on each.
Gemms projections(const Attention& attention, Index width, Index tensor);
Gemms feed_forward(Index width, Index intermediate, bool gated);
/// The gate, and a latent MoE's projections down and up.
Gemms router_gemms(const Model& model);
Gemms shared_experts(const Model& model);
Gemms dense_layer(const Scenario& scenario);
Gemms lm_head(const Scenario& scenario);

/// Of so many weights, with their scales.
Bytes size_of(double weights, const QuantFormat& format);

/// What one GPU keeps of one sequence of so many tokens, in one layer.
Bytes kv_cache_size(const Attention& attention, Index tensor, double tokens,
                    const QuantFormat& format);

/// One kernel's work. Operations count as BF16 ones, so narrower ones are fewer.
struct Roofline {
  double operations = 0;
  Bytes bytes = {};

  Roofline operator*(double factor) const { return {operations * factor, bytes * factor}; }
  /// On rank 0, at the shares of peak that a measured matrix kernel reaches.
  Stage stage(double calls) const;
};

Roofline gemm_roofline(const Gemms& matrices, double tokens, const QuantFormat& weights,
                       const Gpu& gpu);

/// Scores and their weighted sum, or the update of a state, for so many new tokens.
Roofline attention_roofline(const Attention& attention, Index tensor, double tokens,
                            const Step& step);

}  // namespace tokenyard::sim
