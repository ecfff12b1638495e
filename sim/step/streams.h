// When a graph's tasks end, on streams that overlap and behind a host that launches them.
#pragma once

#include "sim/step/op_graph.h"

namespace tokenyard::sim {

/// Of an operator, or of a chain of them.
struct Span {
  Seconds time;
  Seconds busy;  ///< The part of it in which nothing else can compute.
  double launches = 0;

  Span& add(const Span& other, double times = 1) {
    time += other.time * times;
    busy += other.busy * times;
    launches += other.launches * times;
    return *this;
  }
};

struct StreamRules {
  Index micro_batches = 1;
  double slowdown = 1;  ///< Of computing, which does without the exchange's SMs.
  Seconds launch = {};  ///< The host's time for a kernel. It runs ahead of the GPU if it can.
  Seconds gap = {};     ///< The GPU's, between two kernels.
  /// Whether a task is one operator, which cannot start before the host is done with it. A chain of
  /// them starts with its first launch.
  bool has_lone_operators = false;
};

/// `spans` has one micro-batch's for each task. The order of launches is fixed, so the result never
/// grows if a span shrinks.
Seconds run_streams(const OpGraph& graph, std::span<const Span> spans, const StreamRules& rules);

}  // namespace tokenyard::sim
