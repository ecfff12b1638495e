// Whether a scenario's parallel degrees divide its ranks, its layers and its batch.
#pragma once

#include "sim/config/scenario.h"

namespace tokenyard::sim {

/// The keys of `parallel` that divide the ranks, each before those that depend on it.
inline constexpr std::array<std::string_view, 5> degree_keys = {"pipeline", "tensor", "context",
                                                                "expert_tensor", "expert"};

/// Throws InputError, which names the nearest values that do, unless that degree divides the ranks.
void validate_degree(std::string_view key, const Scenario& scenario, bool with_the_model = false);
void validate_data(const Scenario& scenario, bool states_tensor);

/// Whether all of them do. This is quick, as it looks for no others.
bool degrees_divide(const Scenario& scenario);

/// In training, takes as many nodes of each NVLink domain as keep the groups whole.
void choose_segment(Scenario& scenario);

/// The layers that a pipeline deals out.
Index layer_count(const Model& model);

/// A schedule takes a multiple of so many micro-batches, and `least` or more.
struct MicroBatchRule {
  Index multiple = 1;
  Index least = 1;
};

MicroBatchRule micro_batch_rule(const Scenario& scenario);

// Each of these throws InputError, with the nearest values that would do.

void validate_chunks(const Scenario& scenario);
void validate_sequence(const Scenario& scenario);
void validate_batch(const Scenario& scenario);

}  // namespace tokenyard::sim
