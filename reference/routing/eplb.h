// DeepSeek's expert-parallel load balancer (deepseek-ai/EPLB@d52c72d), for one layer. It copies
// busy experts into spare slots, and deals the slots out so that the GPUs get even loads.
#pragma once

#include <span>
#include <vector>

#include "core/index.h"

namespace tokenyard::reference {

struct EplbShape {
  Index slots = 1;  ///< All of them, not the spares. Each node and GPU has a consecutive run.
  /// Each group of consecutive experts stays on one node, if the nodes divide the groups.
  Index groups = 1;
  Index nodes = 1;
  Index gpus = 1;
};

struct Replicas {
  std::vector<Index> expert_in_slot;
  std::vector<std::vector<Index>> slots_of_expert;  ///< The original first.
  // Upstream's sort is not stable, so it may place otherwise whatever ties.
  bool groups_tie = false;  ///< Or nearly do, after rounding.
  bool experts_tie = false;
};

/// Throws InputError for a shape that does not divide, or a load that is not finite.
Replicas balance_experts(std::span<const float> loads, EplbShape shape);

/// Whether upstream could reach this placement instead of `own`. Experts that tie may trade slots
/// on their node. If groups tie, it is only checked that every expert has a slot, and that the
/// groups are dealt out whole and evenly to the nodes.
bool allows_placement(std::span<const float> loads, EplbShape shape, const Replicas& own,
                      std::span<const Index> expert_in_slot);

}  // namespace tokenyard::reference
