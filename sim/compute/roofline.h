// All of a model but its routed experts, as operations and bytes on one GPU.
#pragma once

#include "sim/engine/schedule.h"
#include "sim/scenario.h"

namespace tokenyard {

/// One GPU's part of some weight matrices, through which every token goes.
struct Products {
  double weights = 0;
  double row_values = 0;  ///< In and out, for one token.

  Products& add(Index inputs, Index outputs);
};

/// Split by heads over `tensor` GPUs. What MLA shares among its heads is on each.
Products projections(const Attention& attention, Index width, Index tensor);
Products feed_forward(Index width, Index intermediate, bool gated);
/// The gate, and a latent MoE's projections down and up.
Products around_experts(const Model& model);
Products shared_experts(const Model& model);
Products dense_layer(const Scenario& scenario);
Products output_head(const Scenario& scenario);

/// Of so many weights, with their scales.
Bytes size_of(double weights, const RowFormat& format);

/// What one GPU keeps of one sequence of so many tokens, in one layer.
Bytes cache_of(const Attention& attention, Index tensor, double tokens, const RowFormat& format);

/// One kernel's work. Operations count as BF16 ones, so narrower ones are fewer.
struct Roofline {
  double operations = 0;
  Bytes bytes = {};

  Roofline operator*(double factor) const { return {operations * factor, bytes * factor}; }
  /// On rank 0, at the shares of peak that a measured matrix kernel reaches.
  Stage stage(double calls) const;
};

Roofline multiply(const Products& matrices, double tokens, const RowFormat& weights,
                  const Gpu& gpu);

/// Scores and their weighted sum, or the update of a state, for so many new tokens.
Roofline attend(const Attention& attention, Index tensor, double tokens, const Step& step);

}  // namespace tokenyard
