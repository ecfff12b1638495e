#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "reference/contracts/requirements.h"
#include "sim/engine/confidence.h"
#include "sim/fabric/fabric.h"
#include "sim/ops/collectives/collective.h"
#include "sim/ops/experts.h"

namespace tokenyard::sim {

struct Exchange;

/// How one library moves tokens: functions from traffic to a schedule.
struct Protocol {
  using Part = std::function<Schedule(const Exchange& exchange)>;

  std::string_view name;
  /// The values of frameworks' flags that select it, in their own spelling.
  NameList aliases = {};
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
  reference::Requirements (*requirements)(const reference::ExchangeShape& shape) = nullptr;

  using Delivery = sim::Delivery;
  Delivery delivery = Delivery::tokens;
  bool pads_rows = false;  ///< Each expert has room for the tokens of all ranks.
  bool has_backward = false;
  /// What it needs of the GPUs and the NICs, if anything.
  std::vector<reference::Constraint> (*hardware)(const Cluster& cluster) = nullptr;
  /// The library's default budget: unset if it takes none, and 0 for all SMs.
  std::optional<Index> sms = {};
  std::optional<Index> sms_across_domains = {};  ///< If that is another.
  /// The budget of its benchmark, for measurements that give none, if that is another.
  std::optional<Index> benchmark_sms = {};
  /// What a user of the library also pays, and the schedules do not hold. May be empty.
  std::string_view leaves_out = {};

  bool is_built_on_nccl = false;  ///< Its rows travel by NCCL's own calls.
  bool permutes = false;          ///< Its schedules hold sorting the rows by expert, and back.
  /// It can do without telling the host how many rows came, as a CUDA graph must.
  bool keeps_counts_on_gpu = false;
};

/// The SMs that the exchange runs on.
Index sms_of(const Protocol& protocol, const ExchangeCall& call);

/// All that a protocol works from.
struct Exchange {
  const Protocol& protocol;
  const ExchangeCall& call;
  const reference::Traffic& traffic;
  const Fabric& fabric;

  const Cluster& cluster() const { return call.cluster; }
  Index ranks() const { return traffic.ranks(); }
  double tokens() const { return real(call.tokens_per_rank); }
  Bytes dispatch_row() const { return call.config.dispatch_format.row(call.model.moe_latent_size); }
  Bytes combine_row() const { return call.config.combine_format.row(call.model.moe_latent_size); }
  Index sms() const { return sms_of(protocol, call); }
  /// Where the constants of "prepare", "dispatch" or "combine" are.
  Kernel kernel(std::string_view phase) const;
  /// What every call of the protocol's kernels starts with.
  Terms startup() const;
  Experts experts() const;
};

Protocol protocol_of(const ExchangeConfig& config);
reference::ExchangeShape shape_of(const ExchangeCall& call);
/// The limits and buffers of the protocol's library.
reference::Requirements requirements_of(const ExchangeCall& call);

/// The call's, or else the one that its engine takes for those weights on that GPU.
ExpertKernel expert_kernel_for(const Protocol& protocol, const ExchangeCall& call);

const std::vector<Protocol>& protocols();

/// What a call is like, to be set beside the measured ones.
Features features_of(const ExchangeCall& call, LayerPart part);
Features features_of(const Collective& collective, const Cluster& cluster);

}  // namespace tokenyard::sim
