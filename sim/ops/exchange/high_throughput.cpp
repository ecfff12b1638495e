// The high-throughput kind: a token crosses the network once for each node, on its rail, and is
// forwarded over NVLink once for each rank. Combine goes back the same way, summing on each node.
#include <algorithm>

#include "sim/ops/exchange/flows.h"
#include "sim/ops/exchange/kinds.h"

namespace tokenyard::sim {
namespace {

Schedule relay(const Relay& library, bool is_out, const Exchange& exchange) {
  // DeepEP V1's defaults give 10 channels, which each put 8 tokens at a time on 3 to 8 nodes.
  constexpr double tokens_per_chunk = 10 * 8;
  const Domains domains(exchange.cluster());
  const Bytes row = is_out ? exchange.dispatch_row() : exchange.combine_row();
  const Bytes extra =
      Bytes{real(library.metadata(exchange, is_out, static_cast<Index>(row.value)))};
  Leg network{row, extra, per_domain(exchange.traffic, domains)};
  Leg nvlink{row, extra, per_rank_from_counterpart(exchange.traffic, domains)};
  Stage stage{.name = "send",
              .kernel = exchange.kernel(is_out ? "dispatch" : "combine"),
              .delays = exchange.startup(),
              .chunks = std::max(exchange.tokens() / tokens_per_chunk, 1.0)};
  if (library.add_chains != nullptr) {
    library.add_chains(stage, exchange, is_out, nvlink, network);
  } else {
    // Rows are moved by the SMs' copy units, many at a time.
    const double bytes = most_at_a_rank(nvlink.flows, exchange.ranks()) * row.value;
    nvlink.chains = {{"copying SMs", {{"sm_bulk_copy", bytes / real(exchange.sms())}}}};
  }
  stage.legs.push_back(std::move(network));
  stage.legs.push_back(std::move(nvlink));
  if (!is_out) {
    std::ranges::reverse(stage.legs);
    for (Leg& leg : stage.legs) leg.flows = reversed(std::move(leg.flows));
  }
  return in_sequence(std::move(stage));
}

}  // namespace

Protocol high_throughput(const Relay& library, Protocol protocol) {
  protocol.like = "deepep-normal";
  protocol.dispatch = std::bind_front(relay, library, true);
  protocol.combine = std::bind_front(relay, library, false);
  protocol.has_backward = true;
  return protocol;
}

}  // namespace tokenyard::sim
