// The model as a pipeline cuts it up.
#pragma once

#include "sim/step/op_graph.h"

namespace tokenyard::sim {

struct PlacedUnit {
  std::size_t kind = 0;  ///< Its place in `Chunks::kinds`.
  Index moe_layer = -1;  ///< Whose loads its experts have, if it has any. MTP takes the last one's.
};

struct Chunks {
  std::vector<Unit> kinds;
  std::vector<std::vector<PlacedUnit>> units;  ///< By chunk.
};

/// Each chunk's letters: those that are stated, or else as many layers for each as can be.
std::vector<std::string> layout_of(const Scenario& scenario);

Chunks chunks_of(const Scenario& scenario);

/// With attention's own, even if a given time stands in for them.
std::vector<OpNode> real_operators_of(const Unit& unit, const Scenario& scenario, Step step);

/// Those of one GPU that the same ranks also hold.
struct WeightGroup {
  double count = 0;
  Groups peers;
};

/// The routed experts' with their replicas, and the others.
std::array<WeightGroup, 2> weights_of(const Unit& unit, const Scenario& scenario, const Step& step);

/// With a pipeline, FSDP gathers weights once for an update, and then keeps them.
bool gathers_each_layer(const Scenario& scenario);

/// What a tensor group works on at once.
RankBatch training_batch(const Scenario& scenario, const Step& step);

/// Forward and backward, as Megatron counts them: the GEMMs but the router's, and of attention only
/// what the mask lets a query see. Nothing that is recomputed or dropped counts.
double flops_per_token(const Scenario& scenario, double filled_slots = 1);

}  // namespace tokenyard::sim
