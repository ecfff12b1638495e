// What follows from a scenario's layout and its step: the exchange, and each rank's batch.
#pragma once

#include "sim/config/scenario.h"

namespace tokenyard::sim {

/// Works out the ranks' tokens if the step has a batch or counts sequences, and the protocol that
/// runs. Call it again after changing the layout, the cluster or the batch.
void complete(Scenario& scenario);

/// The scenario with that batch in its step, completed.
Scenario with_batch(Scenario scenario, const Batch& batch);

/// Of one iteration. Of a prompt's chunks it is the mean one.
Batch batch_of(const Scenario& scenario, const Step& step);

/// That one micro-batch of training holds.
Index longest_sequence(const Scenario& scenario);

enum class Graphs : std::uint8_t { none, partial, full };

/// What CUDA graphs hold. They cannot hold an exchange whose counts the host must read.
Graphs graphs_in_training(const Scenario& scenario);
bool fuses_experts(const Scenario& scenario);
/// Frameworks multiply each expert as a dense GEMM, unless the scenario or its library has a
/// kernel.
bool has_a_gemm_for_each_expert(const Scenario& scenario);

}  // namespace tokenyard::sim
