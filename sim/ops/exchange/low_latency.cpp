// The low-latency kind: each copy goes straight to its rank, and no kernel is held back by the
// host. A receiver starts on its buffer once the counts or flags that follow the data have arrived.
#include <algorithm>
#include <limits>

#include "sim/ops/exchange/flows.h"
#include "sim/ops/exchange/kinds.h"

namespace tokenyard::sim {
namespace {

/// Whole experts are dealt out to the SMs, so a model with few experts leaves most SMs idle.
double busy_sms(const Exchange& exchange, Sending sending) {
  const Index experts = exchange.call.physical_experts;
  if (sending == Sending::packed) return real(exchange.sms());
  return real(divide_up(experts, divide_up(experts, exchange.sms())));
}

Schedule send(const Exchange& exchange, std::string_view phase, Sending sending, Leg leg) {
  Stage start{"start", exchange.kernel(phase), exchange.startup()};
  // Each expert's count or flag is written, awaited and cleared, even if it has no token.
  start.delays.push_back({"expert", real(exchange.call.physical_experts)});
  if (sending == Sending::packed) {
    // A thread of the host is told of the rows, and posts the writes.
    start.delays.push_back({"network_proxy", exchange.cluster().needs_network() ? 1.0 : 0});
    leg.batch = std::numeric_limits<double>::infinity();
    std::vector<Index> packed(exchange.ranks());
    const Index size = exchange.traffic.domain_size();
    for (const Flow& flow : leg.flows) {
      if (flow.source / size != flow.target / size) packed[flow.source] += flow.messages;
    }
    start.legs = {touching(packed, leg.payload * 2)};
  }
  return in_sequence(start, with_leg({"send", start.kernel}, std::move(leg)));
}

Schedule dispatch_directly(Sending sending, const Exchange& exchange) {
  constexpr Bytes header{16};
  const reference::Traffic& traffic = exchange.traffic;
  const double sms = busy_sms(exchange, sending);
  const Bytes row = exchange.dispatch_row();
  // One SM reads and casts a token, and then sends its copies.
  const double per_token =
      2 * real(exchange.call.model.moe_latent_size) + row.value * real(exchange.call.model.top_k);
  Leg out{row, header, sending == Sending::each_rank ? per_rank(traffic) : per_slot(traffic)};
  out.chains = {
      {"copying SMs",
       {{"per_token", exchange.tokens() / sms}, {"sm_copy", exchange.tokens() / sms * per_token}}}};

  const std::vector<Index> rows = traffic.rank_loads();
  Leg unpack = touching(rows, row * 2);
  unpack.chains = {{"copying SMs", {{"sm_copy", real(std::ranges::max(rows)) * row.value / sms}}}};
  return in_sequence(send(exchange, "dispatch", sending, std::move(out)),
                     with_leg({"unpack", exchange.kernel("dispatch")}, std::move(unpack)));
}

Schedule combine_directly(Sending sending, const Exchange& exchange) {
  const Bytes row = exchange.combine_row();
  const double max_rows = real(std::ranges::max(exchange.traffic.rank_loads()));
  Leg back{.payload = row,
           .flows = reversed(per_slot(exchange.traffic)),
           .chains = {
               {"copying SMs", {{"sm_copy", max_rows * row.value / busy_sms(exchange, sending)}}}}};
  Stage sum{
      "sum", exchange.kernel("combine"), {{"per_token", exchange.tokens() / real(exchange.sms())}}};
  return in_sequence(send(exchange, "combine", sending, std::move(back)),
                     with_leg(std::move(sum), tokens_and_slots(exchange, row)));
}

}  // namespace

Protocol low_latency(Sending sending, Protocol protocol) {
  if (protocol.like.empty()) protocol.like = "deepep-low-latency";
  protocol.dispatch = std::bind_front(dispatch_directly, sending);
  protocol.combine = std::bind_front(combine_directly, sending);
  protocol.delivery = Protocol::Delivery::rows_by_expert;
  protocol.pads_rows = true;
  return protocol;
}

}  // namespace tokenyard::sim
