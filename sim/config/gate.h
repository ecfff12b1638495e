// Gates and placements as functions: the built-in ones, and users' own.
#pragma once

#include "core/keys.h"
#include "reference/arithmetic/matrix.h"
#include "sim/config/limits.h"

namespace tokenyard::sim {

/// What either knows of its expert group.
struct GateContext {
  Index top_k = 1;
  Index experts = 1;
  std::vector<Index> rank_node = {};
  std::vector<Index> rank_domain = {};  ///< Its ranks reach each other without a NIC.
  std::vector<Index> room = {};         ///< The experts that each rank holds.
  /// Of each expert's first copy. Empty while they are being placed.
  std::vector<Index> expert_rank = {};
};

/// One rank's tokens in one step.
struct GateInput {
  Index step = 0;
  Index rank = 0;
  reference::Matrix<float> scores;  ///< [tokens, experts]
  reference::Matrix<Index> drawn;   ///< [tokens, top_k]: what the routing itself picks.
  std::span<const Index> loads;  ///< By expert, from all ranks in the step before; zeros at first.
};

/// Gives a row of ids for each token, in which -1 is none. It is called in the order of the steps
/// and ranks, for each rank that has tokens.
using GateFunction = std::function<reference::Matrix<Index>(const GateInput&)>;
/// Gives the experts of each rank.
using PlaceExperts = std::function<std::vector<std::vector<Index>>(std::span<const float> loads,
                                                                   const GateContext&)>;

struct GateOptions {
  Index groups = 1;
  Index top_groups = 1;
  double factor = 1;
  double rate = 0;

  auto operator<=>(const GateOptions&) const = default;
};

/// Begins one layer's run, with a state of its own.
using StartGate = std::function<GateFunction(const GateOptions&, const GateContext&)>;

/// A function that can be compared, by where it comes from.
template <class Function>
struct NamedFunction {
  std::string name;  ///< For reports.
  std::string origin = {};
  Function run = {};

  explicit operator bool() const { return run != nullptr; }
  bool operator==(const NamedFunction& other) const { return origin == other.origin; }
  auto operator<=>(const NamedFunction& other) const { return origin <=> other.origin; }
};

struct GateRule {
  NamedFunction<StartGate> start{"none"};  ///< Unset: tokens go where the routing sends them.
  GateOptions options = {};
  Index steps = 1;

  auto operator<=>(const GateRule&) const = default;

  Keys keys(const NameList& gates) {
    using namespace value;
    return {{"kind", name(gates).or_matching(":"),
             "A built-in gate, or your own as file.py:function", mandatory},
            {"steps", integer(1, max_gate_steps).into(steps),
             "A simulation shows the last of so many", "the gate's"},
            {"groups", integer(1, max_experts).into(options.groups),
             "Groups of consecutive experts", "the gate's"},
            {"top_groups", integer(1, max_experts).up_to(options.groups).into(options.top_groups),
             "The groups that a token keeps to", "the gate's"},
            {"factor", number(0.01, 1000).into(options.factor),
             "An expert's capacity over its even share", "the gate's"},
            {"rate", number(0, 1).into(options.rate),
             "By which an expert's bias moves in each step", "the gate's"}};
  }
};

}  // namespace tokenyard::sim
