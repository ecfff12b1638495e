#pragma once

#include <string_view>
#include <vector>

#include "reference/contracts/needs.h"
#include "sim/compute/experts.h"
#include "sim/fabric/fabric.h"

namespace tokenyard {

struct Exchange;

/// How one library moves tokens: functions from traffic to a schedule.
struct Protocol {
  using Part = Schedule (*)(const Exchange& exchange);

  std::string_view name;
  /// The protocol whose constants it takes where it has none of its own. May be empty.
  std::string_view like = {};
  /// The collective library whose measurements speak for it. May be empty.
  std::string_view measured_as = {};
  Part prepare = nullptr;  ///< Counts and indices, before any row moves. Backward reuses them.
  Part dispatch = nullptr;
  Part combine = nullptr;
  /// If it overlaps them: dispatch, experts and combine as one schedule.
  Part fused = nullptr;
  Part experts = nullptr;  ///< If it has expert kernels of its own.
  Needs (*needs)(const ExchangeShape& shape) = nullptr;

  /// What it hands to the experts.
  enum class Delivery : std::uint8_t { rows_by_expert, tokens, all_tokens };
  Delivery delivery = Delivery::tokens;
  bool pads_rows = false;  ///< Each expert has room for the tokens of all ranks.
  bool has_backward = false;
  /// What it needs of the GPUs and the NICs, if anything.
  std::vector<Limit> (*hardware)(const Cluster& cluster) = nullptr;
  /// The library's default budget: unset if it takes none, and 0 for all SMs.
  std::optional<Index> sms = {};
  /// The budget of its benchmark, for measurements that give none, if that is another.
  std::optional<Index> benchmark_sms = {};
  /// What a user of the library also pays, and the schedules do not hold. May be empty.
  std::string_view leaves_out = {};

  bool is_built_on_nccl = false;  ///< Its rows travel by NCCL's own calls.
};

/// The SMs that the exchange runs on.
Index sms_of(const Protocol& protocol, const Scenario& scenario);

/// Of DeepEP V1's kernels that call NVSHMEM. From deepseek-ai/DeepEP@dd758ca, docs/legacy.md.
std::vector<Limit> nvshmem_limits(const Cluster& cluster);

/// All that a protocol works from.
struct Exchange {
  const Protocol& protocol;
  const Scenario& scenario;
  const Traffic& traffic;
  const Fabric& fabric;

  const Cluster& cluster() const { return scenario.cluster; }
  Index ranks() const { return traffic.ranks(); }
  double tokens() const { return real(scenario.tokens_per_rank); }
  Bytes dispatch_row() const { return scenario.dispatch_format.row(scenario.model.hidden); }
  Bytes combine_row() const { return scenario.combine_format.row(scenario.model.hidden); }
  Index sms() const { return sms_of(protocol, scenario); }
  /// Where the constants of "prepare", "dispatch" or "combine" are.
  Kernel kernel(std::string_view phase) const;
  /// What every call of the protocol's kernels starts with.
  Terms startup() const;
  Experts experts() const;
};

Protocol protocol_of(const Scenario& scenario);
ExchangeShape shape_of(const Scenario& scenario);
/// The limits and buffers of the protocol's library. `scenario` is from `one_call`.
Needs needs_of(const Scenario& scenario);

/// The scenario's, or else the usual one for its protocol and weights.
ExpertKernel expert_kernel_for(const Protocol& protocol, const Scenario& scenario);

const std::vector<Protocol>& protocols();

}  // namespace tokenyard
