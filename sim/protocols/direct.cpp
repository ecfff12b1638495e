// The low-latency kind: each copy goes straight to its rank, and no kernel is held back by the
// host. A receiver starts on its buffer once the counts or flags that follow the data have arrived.
#include <algorithm>
#include <limits>

#include "reference/contracts/deepep/deepep.h"
#include "reference/contracts/nccl_ep/nccl_ep.h"
#include "registry/protocols.h"
#include "sim/protocols/flows.h"

namespace tokenyard {
namespace {

enum class Sending : std::uint8_t {
  each_slot,  ///< A message for each (token, expert).
  each_rank,  ///< In dispatch, one for each (token, rank), which the receiver copies to each
              ///< expert.
  packed,     ///< The rows for a rank in another domain are gathered first, and written as one.
};

/// Whole experts are dealt out to the SMs, so a model with few experts leaves most SMs idle.
double busy_sms(const Exchange& exchange, Sending sending) {
  const Index experts = exchange.scenario.expert_copies();
  if (sending == Sending::packed) return real(exchange.sms());
  return real(divide_up(experts, divide_up(experts, exchange.sms())));
}

Schedule send(const Exchange& exchange, std::string_view phase, Sending sending, Leg leg) {
  Stage start{"start", exchange.kernel(phase), exchange.startup()};
  // Each expert's count or flag is written, awaited and cleared, even if it has no token.
  start.delays.push_back({"expert", real(exchange.scenario.expert_copies())});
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

template <Sending How>
Schedule dispatch(const Exchange& exchange) {
  constexpr Bytes header{16};
  const Traffic& traffic = exchange.traffic;
  const double sms = busy_sms(exchange, How);
  const Bytes row = exchange.dispatch_row();
  // One SM reads and casts a token, and then sends its copies.
  const double per_token =
      2 * real(exchange.scenario.model.hidden) + row.value * real(exchange.scenario.model.top_k);
  Leg out{row, header, How == Sending::each_rank ? per_rank(traffic) : per_slot(traffic)};
  out.chains = {
      {"copying SMs",
       {{"per_token", exchange.tokens() / sms}, {"sm_copy", exchange.tokens() / sms * per_token}}}};

  const std::vector<Index> rows = traffic.rank_loads();
  Leg unpack = touching(rows, row * 2);
  unpack.chains = {{"copying SMs", {{"sm_copy", real(std::ranges::max(rows)) * row.value / sms}}}};
  return in_sequence(send(exchange, "dispatch", How, std::move(out)),
                     with_leg({"unpack", exchange.kernel("dispatch")}, std::move(unpack)));
}

template <Sending How>
Schedule combine(const Exchange& exchange) {
  const Bytes row = exchange.combine_row();
  const double most_rows = real(std::ranges::max(exchange.traffic.rank_loads()));
  Leg back{
      .payload = row,
      .flows = reversed(per_slot(exchange.traffic)),
      .chains = {{"copying SMs", {{"sm_copy", most_rows * row.value / busy_sms(exchange, How)}}}}};
  Stage sum{
      "sum", exchange.kernel("combine"), {{"per_token", exchange.tokens() / real(exchange.sms())}}};
  return in_sequence(send(exchange, "combine", How, std::move(back)),
                     with_leg(std::move(sum), tokens_and_slots(exchange, row)));
}

template <Sending How>
Protocol direct(std::string_view name, Needs (*needs)(const ExchangeShape&)) {
  return {.name = name,
          .like = "deepep-low-latency",
          .dispatch = dispatch<How>,
          .combine = combine<How>,
          .needs = needs,
          .delivery = Protocol::Delivery::rows_by_expert,
          .pads_rows = true};
}

Needs nccl_ep_needs(const ExchangeShape& shape) { return nccl_ep::low_latency_needs(shape, true); }

}  // namespace

std::vector<Protocol> direct_protocols() {
  using enum Sending;
  Protocol deepep = direct<each_slot>("deepep-low-latency", deepep::low_latency_needs);
  deepep.hardware = nvshmem_limits;
  Protocol nccl_ep = direct<each_rank>("nccl-ep-low-latency", nccl_ep_needs);
  nccl_ep.sms = 0;
  Protocol pplx_efa = direct<packed>("pplx-efa", nullptr);
  pplx_efa.like = "pplx";
  return {deepep, nccl_ep, direct<each_slot>("uccl-efa-low-latency", nullptr),
          direct<packed>("pplx", nullptr), pplx_efa};
}

}  // namespace tokenyard
