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
};

struct OpGraph {
  std::vector<OpChain> chains;
  std::vector<Task> tasks;  ///< In the order in which they are launched.
  Index lead = 0;           ///< The turns by which the first micro-batch is ahead.
};

OpGraph forward_graph(const Scenario& scenario, const Step& step);

/// With one task for all the layers of a kind, so that its size hardly grows with them. Its first
/// chain is the embedding and its last the LM head, as in the whole graph.
OpGraph condensed_graph(const Scenario& scenario, const Step& step);

}  // namespace tokenyard::sim
