// The forward and the backward pass through each unit, as timed operators. The backward pass is
// read off the forward one.
#pragma once

#include "sim/step/op_timer.h"
#include "sim/training/chunks.h"

namespace tokenyard::sim {

/// What stretches an operator's time. The last five are communication, by its groups.
enum class TimeKind : std::uint8_t {
  fixed,  ///< Nothing does: a given time, or a pass that is one tuned kernel.
  matmul,
  attention,
  pass,
  expert,
  tensor,
  context,
  pipeline,
  data,
};

/// What a framework adds to its operators' times in benchmarks: `kernels.training`.
struct TrainingCosts {
  /// `value_of` gives those that the topology does not state.
  TrainingCosts(const Scenario& scenario, const std::function<double(ConstantId)>& value_of);
  explicit TrainingCosts(const Scenario& scenario);

  double& factor(TimeKind cost) { return factors.at(static_cast<std::size_t>(cost)); }
  double factor(TimeKind cost) const { return factors[static_cast<std::size_t>(cost)]; }

  std::array<double, 9> factors = {};
  Seconds per_operator;
  Seconds per_update;
  /// The share of its time that communication takes from the computing beside it.
  double contention = 0;
};

/// Those that TrainingCosts reads.
std::vector<ConstantId> training_constants_of(const Scenario& scenario);

struct TimedOp {
  enum class Role : std::uint8_t {
    plain,
    weight_gradient,  ///< No later operator of the pass waits for it.
    exchange,         ///< Another micro-batch may compute meanwhile.
    beside,           ///< It runs during the `covers` operators after it.
  };

  std::string_view part;
  TimeKind cost = TimeKind::pass;
  Seconds time = {};
  double calls = 0;  ///< The host's work for it, in multiples of `per_operator`.
  Role role = Role::plain;
  Index covers = 0;
  bool syncs = false;  ///< The host must read its counts before it goes on.
  Confidence confidence = {};
  std::string bottleneck = {};
  // Until a layer's draw is put in: the phase that gives its time, and whether that is of a
  // backward pass; or whether it goes with the busiest rank's rows.
  std::optional<LayerPart> phase = {};
  bool is_of_backward_phase = false;
  bool is_routed = false;

  Seconds time_under(const TrainingCosts& costs) const { return time * costs.factor(cost); }
};

using TimedOps = std::vector<TimedOp>;

struct UnitPasses {
  TimedOps forward;
  TimedOps backward;  ///< With what is recomputed, first.
  // Once in an update. With FSDP the passes hold the first two.
  TimedOp reduce = {"data_parallel", TimeKind::data};
  TimedOp gather = {"data_parallel", TimeKind::data};
  TimedOp optimizer = {"optimizer", TimeKind::fixed};
};

/// With no times yet for dispatch, experts and combine.
UnitPasses passes_of(const Unit& unit, const Scenario& scenario, const OpTimer& timer);

/// Puts in those of one layer's forward and backward pass.
UnitPasses with_layer(UnitPasses passes, const LayerResult& forward, const LayerResult& backward,
                      const Scenario& scenario);

}  // namespace tokenyard::sim
