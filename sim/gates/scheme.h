// Gates and placements that are picked by name: the built-in ones, and users' functions.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "reference/arithmetic/matrix.h"

namespace tokenyard {

/// What either knows of its expert group.
struct Surroundings {
  Index top_k = 1;
  Index experts = 1;
  std::vector<Index> rank_node = {};
  std::vector<Index> rank_domain = {};  ///< Its ranks reach each other without a NIC.
  std::vector<Index> room = {};         ///< The experts that each rank holds.
  /// Of each expert's first copy. Empty while they are being placed.
  std::vector<Index> expert_rank = {};
};

/// One rank's tokens in one step.
struct Ballot {
  Index step = 0;
  Index rank = 0;
  Matrix<float> scores;          ///< [tokens, experts]
  Matrix<Index> drawn;           ///< [tokens, top_k]: what the routing itself picks.
  std::span<const Index> loads;  ///< By expert, from all ranks in the step before; zeros at first.
};

/// Gives a row of ids for each token, in which -1 is none. It is called in the order of the steps
/// and ranks, for each rank that has tokens.
using Choose = std::function<Matrix<Index>(const Ballot&)>;
/// Begins one layer's run, with a state of its own.
using StartGate = std::function<Choose(const Surroundings&)>;

/// Gives the experts of each rank.
using PlaceExperts = std::function<std::vector<std::vector<Index>>(std::span<const float> loads,
                                                                   const Surroundings&)>;

struct GateRule {
  std::string name = "none";  ///< With its options, for reports.
  std::string key = {};       ///< Equal for rules that choose the same.
  StartGate start = {};       ///< Unset: tokens go where the routing sends them.
  Index steps = 1;            ///< A simulation shows the last of so many.
};

struct Placer {
  std::string name = "eplb";
  std::string key = {};
  PlaceExperts place = {};  ///< Unset for EPLB.
};

struct GateOptions {
  Index groups = 1;
  Index top_groups = 1;
  double factor = 1;
  double rate = 0;
};

struct BuiltInGate {
  std::string_view name;
  Choose (*start)(const GateOptions&, const Surroundings&);
  std::vector<std::string_view> keys = {};  ///< The options that it takes.
  GateOptions usual =
      {};  ///< Its rate is for all experts together, and 0 groups suit the scenario.
  Index steps = 1;
};

std::span<const BuiltInGate> built_in_gates();

}  // namespace tokenyard
