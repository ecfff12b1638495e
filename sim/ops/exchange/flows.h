// The messages that routed tokens make.
#pragma once

#include <vector>

#include "sim/ops/collectives/collective.h"
#include "sim/ops/collectives/patterns.h"
#include "sim/ops/exchange/protocol.h"

namespace tokenyard::sim {

/// One message for each slot, straight to its expert's rank.
std::vector<Flow> per_slot(const reference::Traffic& traffic);

/// One message for each (token, rank), straight there.
std::vector<Flow> per_rank(const reference::Traffic& traffic);

/// One message for each (token, other domain), to the sender's counterpart there.
std::vector<Flow> per_domain(const reference::Traffic& traffic, const Domains& domains);

/// One message for each (token, rank), from the sender's counterpart in the rank's domain. In the
/// sender's own domain, that is the sender.
std::vector<Flow> per_rank_from_counterpart(const reference::Traffic& traffic,
                                            const Domains& domains);

/// Each rank reads or writes `bytes` of its own memory for each of its `rows`.
template <class Count>
Leg touching(const std::vector<Count>& rows, Bytes bytes) {
  Leg leg;
  for (Index rank = 0; rank < std::ssize(rows); ++rank) {
    leg.work.push_back({rank, ResourceKind::hbm, static_cast<double>(rows[rank]) * bytes.value});
  }
  return leg;
}

/// A pass over a row for each token and one for each of its slots: to copy them out, or to sum
/// them.
Leg tokens_and_slots(const Exchange& exchange, Bytes row);

/// NCCL's fastest way to gather or scatter so many bytes for each rank.
Schedule by_nccl(const Exchange& exchange, Collective::Kind kind, Bytes per_rank);

/// The host reads a result over PCIe, and only then launches the next kernel.
Stage host_waits(Index count);

}  // namespace tokenyard::sim
