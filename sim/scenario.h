// One question to the simulator. docs/scenarios.md describes each field.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reference/routing/draw.h"
#include "sim/engine/loads.h"
#include "sim/fabric/topology.h"
#include "sim/gates/scheme.h"
#include "sim/model.h"

namespace tokenyard {

/// One pass through the whole model, or in training two and an update.
struct Step {
  enum class Kind : std::uint8_t { decode, prefill, training };

  Kind kind = Kind::decode;
  Index context = 4096;  ///< In decode the tokens before the new one; else a sequence's length.
  Index micro_batches = 1;
  Index accumulation = 1;            ///< The batches of a training step.
  std::optional<Seconds> attention;  ///< Of one layer, forward, for the whole batch.
  RowFormat kv_format = wide;
  Bytes reserve{4e9};  ///< Of a GPU's memory, for the runtime: its context, graphs and workspaces.
  Index draws = 5;
  std::optional<double> price_per_gpu_hour;
};

struct NamedStepKind {
  std::string_view name;
  Step::Kind kind;
};

/// In the order of Step::Kind.
inline constexpr std::array step_kinds = {NamedStepKind{"decode", Step::Kind::decode},
                                          NamedStepKind{"prefill", Step::Kind::prefill},
                                          NamedStepKind{"training", Step::Kind::training}};

constexpr std::string_view name_of(Step::Kind kind) {
  return step_kinds.at(static_cast<std::size_t>(kind)).name;
}

/// The layers of a load dump or a trace that have any load.
struct Recording {
  std::string name;
  std::vector<std::shared_ptr<const RecordedLayer>> layers;

  /// Null if there is none with that id.
  std::shared_ptr<const RecordedLayer> find(Index id) const;
};

struct Scenario {
  Model model;
  Cluster cluster;
  /// The consecutive ranks that hold all experts between them. Unset: the whole cluster.
  std::optional<Index> expert_parallel;
  /// The consecutive ranks that split attention and the dense layers.
  Index tensor_parallel = 1;
  bool states_data_parallel = false;  ///< So that other ranks need that restated.
  bool is_placed_by_load = false;     ///< By `placer`, and else in blocks.
  Placer placer;
  Index redundant_experts = 0;
  Recording fitted_on;        ///< What EPLB is given, if that is not the routing's own loads.
  Index tokens_per_rank = 0;  ///< Of the rank with the most.
  /// If ranks differ, the share of those that each has, repeated over the ranks.
  std::vector<double> batch_shares;
  RoutingRule routing;
  Recording recording;
  GateRule gate;
  std::string protocol;
  RowFormat dispatch_format = wide;
  RowFormat combine_format = wide;
  std::string expert_kernel;  ///< Empty: the usual one for the protocol and the weights.
  /// The gradients' way: the output's is dispatched, and the input's is combined.
  bool backward = false;
  std::optional<Index> sms;      ///< Unset: the library's default.
  std::optional<Solver> solver;  ///< Unset: chosen by the fabric and its size.
  /// If a rank has more tokens, only so many are drawn, and their traffic is scaled up.
  std::optional<Index> sample_tokens;
  std::optional<Step> step;

  /// What the exchange takes for its experts: each copy counts.
  Index expert_copies() const { return model.experts + redundant_experts; }
  Index expert_group_size() const { return expert_parallel.value_or(cluster.ranks()); }
  /// The ranks of an expert group whose GPUs are not lost.
  Index expert_holders() const;
  Index most_local_experts() const { return divide_up(expert_copies(), expert_holders()); }
  /// The least `redundant_experts`, from the present count on, that gives those ranks as many each.
  Index even_redundancy() const { return most_local_experts() * expert_holders() - model.experts; }
  /// By rank, if the fullest has `most`.
  std::vector<Index> batches(Index most) const;
  std::string placement_name() const { return is_placed_by_load ? placer.name : "blocks"; }
  /// That a gate is shown in one step of one layer, or a little more.
  double scores_per_step() const {
    return real(expert_group_size()) * real(tokens_per_rank + 8) * real(model.experts + 32);
  }
  bool is_training() const { return step && step->kind == Step::Kind::training; }
};

/// Throws InputError unless its parts fit together, and the run is within the limits below.
void validate(const Scenario& scenario);

/// The part of that which is about lost GPUs.
void validate_losses(const Scenario& scenario);

/// What one call of the library sees: one expert group as the cluster, and one micro-batch.
Scenario one_call(Scenario scenario);

/// The most tokens that are drawn for one rank in a layer of a step.
Index sample_size(const Scenario& call);

/// A call in one layer of one draw of a step. Popular experts differ from layer to layer.
Scenario in_layer(Scenario call, Index layer, Index draw);

Scenario backward_pass(Scenario scenario);

/// All that its gate is shown in one simulation.
double scores_in(const Scenario& scenario);

// These keep a run within a few GiB and about a minute.
constexpr Index max_ranks = 8192;
constexpr Index max_experts = 16384;
constexpr Index max_model_width = 1 << 20;
constexpr Index max_top_k = 64;
constexpr Index max_heads = 4096;
constexpr Index max_head_dim = 1 << 16;
constexpr Index max_vocabulary = 1 << 24;
constexpr Index max_layers = 1024;
constexpr Index max_context = 1 << 24;
constexpr Index max_slots = Index{1} << 30;  ///< Ranks x tokens x top-k.
constexpr Index max_ranks_for_max_min = 256;
constexpr Index max_ranks_for_stepped = 1024;
// Unless a solver is asked for. A step times every layer several times over.
constexpr Index usual_ranks_for_max_min = 32;
constexpr Index usual_ranks_for_sharing_in_a_step = 128;
/// Of a step, which may take a few minutes: draws x MoE layers x pairs of ranks that exchange.
constexpr Index max_step_work = Index{1} << 32;
constexpr Index max_gate_steps = 100'000;
constexpr double max_scores = 0x1p34;

}  // namespace tokenyard
