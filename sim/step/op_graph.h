// The transformer, as one GPU runs it. Time, weights, activations and the KV cache are read off it.
#pragma once

#include "sim/step/op_node.h"

namespace tokenyard::sim {

/// Each runs what it is given in order, and at the same time as the others.
enum class Stream : std::uint8_t { compute, side, communication };

/// Operators that follow each other on one stream.
struct OpChain {
  std::vector<OpNode> ops;
  Stream stream = Stream::compute;
  Index repeat = 0;  ///< The layers that have it.

  /// Its one operator, if that is dispatch, experts or combine.
  const LayerPart* routed() const {
    return ops.empty() ? nullptr : std::get_if<LayerPart>(&ops.front().op);
  }
};

/// A chain in one layer.
struct Task {
  std::size_t chain = 0;
  std::array<Index, 2> after = {-1, -1};  ///< The earlier tasks that it waits for, if any.
  Index moe_layer = 0;
  bool yields = false;  ///< The other micro-batch is then given its turn.
  /// An earlier task whose result the host needs before it can launch this one.
  Index host_waits_for = -1;
};

struct OpGraph {
  std::vector<OpChain> chains;
  std::vector<Task> tasks;  ///< In the order in which they are launched.
  Index lead = 0;           ///< The turns by which the first micro-batch is ahead.
};

/// One GPU's slice of an expert: its projections up and down.
std::array<Gemm, 2> one_expert(const Scenario& scenario);

/// That one GPU's experts get under even routing, for each token of its tensor group.
double routed_rows_per_token(const Scenario& scenario);

OpGraph forward_graph(const Scenario& scenario, const Step& step);

/// With one task for all the layers of a kind, so that its size hardly grows with them. Its first
/// chain is the embedding and its last the LM head, as in the whole graph.
OpGraph condensed_graph(const Scenario& scenario, const Step& step);

/// What a pipeline deals out to its stages.
struct Unit {
  enum class Kind : std::uint8_t { embedding, layer, mtp, loss };

  Kind kind = Kind::layer;
  LayerKind layer = {};

  bool operator==(const Unit&) const = default;
};

/// Its forward pass in training, where one operator follows the other.
std::vector<OpNode> operators_of(const Unit& unit, const Scenario& scenario, const Step& step);

}  // namespace tokenyard::sim
