// The order in which the stages of a pipeline take their micro-batches.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/config/scenario.h"

namespace tokenyard::sim {

struct PipelineShape {
  Index stages = 1;
  Index virtual_stages = 1;
  Index micro_batches = 1;
  bool is_dualpipe = false;
  /// Whether a forward and a backward pass run together, each under the other's exchanges.
  bool pairs_passes = false;

  Index chunks() const { return stages * virtual_stages; }
  /// In the order in which their weights are first needed.
  std::vector<Index> chunks_on(Index stage) const;
};

PipelineShape pipeline_shape(const Scenario& scenario);

/// One micro-batch through one chunk.
struct ChunkPass {
  std::int32_t chunk = -1;
  std::int32_t micro_batch = 0;

  bool runs() const { return chunk >= 0; }
};

/// What a backward pass works out. A schedule may put the weights' off, as no stage waits for them.
enum class Gradients : std::uint8_t { both, inputs, weights };

/// One turn of a stage.
struct Slot {
  std::int32_t stage = 0;
  ChunkPass forward = {};
  ChunkPass backward = {};
  Gradients gradients = Gradients::both;
  /// The earlier slots of other stages whose activations or gradients it waits for, if any.
  std::array<std::int32_t, 2> after = {-1, -1};
};

/// Each comes after those that it waits for, and those of a stage are in their order.
std::vector<Slot> slots_of(const PipelineShape& shape);

}  // namespace tokenyard::sim
