// What the modes of several libraries share. Each function fills in the rest of a protocol.
#pragma once

#include "sim/ops/exchange/protocol.h"

namespace tokenyard::sim {

enum class Sending : std::uint8_t {
  each_slot,  ///< A message for each (token, expert).
  each_rank,  ///< In dispatch, one for each (token, rank), which the receiver copies to each
              ///< expert.
  packed,     ///< The rows for a rank in another domain are gathered first, and written as one.
};

Protocol low_latency(Sending sending, Protocol protocol);

/// In what the libraries differ that forward a token within a node.
struct Relay {
  /// The bytes that travel with a row of so many: its source's index, ids, weights and padding.
  Index (*metadata)(const Exchange& exchange, bool is_dispatch, Index row);
  /// The SMs' work, if they move rows one at a time.
  void (*add_chains)(Stage& stage, const Exchange& exchange, bool is_dispatch, Leg& nvlink,
                     Leg& network) = nullptr;
};

Protocol high_throughput(const Relay& library, Protocol protocol);

}  // namespace tokenyard::sim
