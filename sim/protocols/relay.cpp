// The high-throughput kind: a token crosses the network once for each node, on its rail, and is
// forwarded over NVLink once for each rank. Combine goes back the same way, summing on each node.
#include <algorithm>

#include "reference/contracts/deepep/deepep.h"
#include "reference/contracts/nccl_ep/nccl_ep.h"
#include "registry/protocols.h"
#include "sim/collectives/collective.h"
#include "sim/protocols/flows.h"

namespace tokenyard {
namespace {

enum class Library : std::uint8_t { deepep_v1, deepep_v2, nccl_ep };
enum class Way : std::uint8_t { out, back };

/// What travels with a row: its source's index, ids, weights and padding.
Bytes metadata(const Exchange& exchange, Library library, Way way, Bytes row) {
  const auto bytes = static_cast<Index>(row.value);
  const Index top_k = exchange.scenario.model.top_k;
  const Index domains = exchange.traffic.domains();
  const bool is_out = way == Way::out;
  if (library == Library::nccl_ep) {
    return {is_out ? 4 * real(divide_up(exchange.scenario.expert_copies(), domains)) : 0};
  }
  if (library == Library::deepep_v2) {
    return {real(round_up(bytes, 32) + round_up(is_out ? 12 * top_k + 4 : 8 * top_k, 32) - bytes)};
  }
  if (domains == 1) return {real(4 + (is_out ? 12 : 4) * top_k)};
  return {real(round_up(bytes + 8 + (is_out ? 8 : 4) * top_k, 16) - bytes)};
}

/// In DeepEP V1 two SMs make a channel, whose warps take its tokens through queues one at a time.
/// So the time goes with the tokens as well as the bytes, and the first ones wait for a single
/// warp.
void add_channels(Stage& stage, const Exchange& exchange, Way way, Leg& nvlink,
                  const Leg& network) {
  constexpr double warps = 24;
  const double channels = real(exchange.sms()) / 2;
  const double row = nvlink.payload.value;
  const double copies = most_at_a_rank(nvlink.flows, exchange.ranks());
  const double relayed = most_at_a_rank(network.flows, exchange.ranks());
  const double tokens = exchange.tokens() + relayed;
  const double sums = way == Way::back ? 1 : 0;
  const double queued = std::min(exchange.tokens() / channels, warps) * row;
  const double reach =
      real(std::min(exchange.scenario.model.top_k, exchange.traffic.domain_size()));

  nvlink.chains = {{"copying SMs",
                    {{"per_token", tokens / channels},
                     {"per_message", copies / channels},
                     {"sm_copy", copies * row / channels},
                     {"sm_sum", sums * tokens * row / channels}}}};
  stage.delays.insert(stage.delays.end(), {{"warp_copy", row}, {"warp_sum", sums * reach * row}});
  if (network.flows.empty()) {
    stage.delays.insert(stage.delays.end(), {{"queue_fill", queued}, {"barrier"}});
    return;
  }
  nvlink.chains.push_back({"forwarding SMs", {{"sm_forward", copies * row / channels}}});
  stage.delays.push_back({"relay_fill", queued});
}

template <Library Which, Way Where>
Schedule relay(const Exchange& exchange) {
  // DeepEP V1's defaults give 10 channels, which each put 8 tokens at a time on 3 to 8 nodes.
  constexpr double tokens_per_put = 8;
  constexpr double tokens_per_chunk = 10 * tokens_per_put;
  const bool is_out = Where == Way::out;
  const Domains domains(exchange.cluster());
  const Bytes row = is_out ? exchange.dispatch_row() : exchange.combine_row();
  const Bytes extra = metadata(exchange, Which, Where, row);
  Leg network{row, extra, per_domain(exchange.traffic, domains)};
  Leg nvlink{row, extra, per_rank_from_counterpart(exchange.traffic, domains)};
  Stage stage{.name = "send",
              .kernel = exchange.kernel(is_out ? "dispatch" : "combine"),
              .delays = exchange.startup(),
              .chunks = std::max(exchange.tokens() / tokens_per_chunk, 1.0)};
  if (Which == Library::deepep_v1) {
    network.batch = tokens_per_put;
    add_channels(stage, exchange, Where, nvlink, network);
  } else {
    // The others move rows with the SMs' copy units, many at a time.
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

/// V1's counts go along the rails and through the nodes between barriers, and the host waits for
/// them. They are a few hundred bytes, so each is taken as a single word.
Schedule exchange_counts(const Exchange& exchange) {
  constexpr Bytes word{4};
  const Domains domains(exchange.cluster());
  // Across nodes the barrier kernels before dispatch and combine are counted here, as published
  // times are without them. Within a node they are part of each call.
  return in_sequence(Stage{.name = "counts",
                           .kernel = exchange.kernel("prepare"),
                           .delays = {{"barrier", domains.count() > 1 ? 2.0 : 0}},
                           .legs = {{.metadata = word, .flows = between_domains(domains)},
                                    {.metadata = word, .flows = in_domains(domains)}},
                           .repeat = 2},
                     host_waits(1));
}

/// Every rank gets every token's experts as a bit map, and works out all row numbers itself.
Schedule gather_routing(const Exchange& exchange) {
  const Bytes bit_map{real(divide_up(exchange.scenario.expert_copies(), 8))};
  return in_sequence(by_nccl(exchange, Collective::Kind::all_gather, bit_map * exchange.tokens()),
                     host_waits(1));
}

template <Library Which>
Protocol relayed(Protocol protocol) {
  protocol.like = "deepep-normal";
  protocol.dispatch = relay<Which, Way::out>;
  protocol.combine = relay<Which, Way::back>;
  protocol.has_backward = true;
  return protocol;
}

Protocol like_deepep_v1(std::string_view name, Needs (*needs)(const ExchangeShape&)) {
  return relayed<Library::deepep_v1>({.name = name,
                                      .prepare = exchange_counts,
                                      .needs = needs,
                                      .sms = deepep::default_normal_sms,
                                      .benchmark_sms = 24,
                                      .leaves_out = "the layout kernel"});
}

}  // namespace

std::vector<Protocol> relay_protocols() {
  const auto v2_needs = [](const ExchangeShape& shape) {
    return deepep::v2_needs(shape, true, true);
  };
  const auto nccl_ep_needs = [](const ExchangeShape& shape) {
    return nccl_ep::high_throughput_needs(shape, false);
  };
  Protocol deepep = like_deepep_v1("deepep-normal", deepep::normal_needs);
  deepep.hardware = [](const Cluster& cluster) {
    return cluster.needs_network() ? nvshmem_limits(cluster) : std::vector<Limit>{};
  };
  return {deepep, like_deepep_v1("uccl-efa-normal", nullptr),
          // V2 works out its own count, which is 12 for DeepSeek-V3 on one or two nodes of H100s.
          relayed<Library::deepep_v2>({.name = "deepep-v2",
                                       .needs = v2_needs,
                                       .sms = 12,
                                       .leaves_out = "the copy or sum that ends each call"}),
          relayed<Library::nccl_ep>(
              {.name = "nccl-ep-high-throughput",
               .prepare = gather_routing,
               .needs = nccl_ep_needs,
               .sms = 16,
               .leaves_out = "copies to and from memory that is not an NCCL window"})};
}

}  // namespace tokenyard
