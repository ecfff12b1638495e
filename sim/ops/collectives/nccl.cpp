// NCCL's rings, trees, NVLS, and sends and receives. Each is a pipeline, so it takes about the
// longest of a chunk's way through it, its SMs' copying, and its links.
#include <cmath>

#include "core/require.h"
#include "sim/ops/collectives/nccl_choice.h"
#include "sim/ops/collectives/patterns.h"

namespace tokenyard::sim {
namespace {

using nccl::Method;

struct Wire {
  const char* kernel;
  double bytes_per_byte;  ///< With the flags that LL and LL128 send among the data.
};

// In the order of Method::Protocol.
constexpr std::array<Wire, 3> wires = {
    {{"nccl.ll", 2}, {"nccl.ll128", 128.0 / 120}, {"nccl.simple", 1}}};

/// What a method asks of one rank.
struct Pipeline {
  Bytes inside;         ///< Sent over NVLink.
  Bytes across;         ///< Sent to other domains.
  Bytes copied;         ///< By its SMs.
  double hops;          ///< That one chunk makes.
  double network_hops;  ///< Of those.
};

/// There is a ring through each NIC, so each rank's leaves its domain for a part of the data.
Pipeline ring_pipeline(const Collective& collective, const Domains& domains) {
  const double steps = real(nccl::ring_steps(collective.kind, domains.ranks));
  const Bytes slice = collective.size / real(domains.ranks);
  const double leaving = domains.count() == 1 ? 0 : 1 / real(domains.size);
  return {slice * steps * (1 - leaving), slice * steps * leaving, slice * (steps + 1), steps,
          steps * leaving};
}

/// Between domains, two binary trees each carry half, up and then down. With two, one hop is all.
Bytes across_trees(Bytes size, const Domains& domains) {
  return size / real(domains.size) * std::min(real(domains.count() - 1), 2.0);
}
double tree_hops(const Domains& domains) { return 2 * std::ceil(std::log2(real(domains.count()))); }

/// Within a domain a tree is a chain.
Pipeline tree(const Collective& collective, const Domains& domains) {
  const double chain = 2 * real(domains.size - 1);
  return {collective.size * (chain / real(domains.size)), across_trees(collective.size, domains),
          collective.size * 2, chain + tree_hops(domains), tree_hops(domains)};
}

/// The Simple protocol hands on a chunk only when it is whole, so the first overlaps nothing.
Term first_chunk(Bytes size, double channels) {
  constexpr double chunk = 512 << 10;
  return {"chunk_fill", std::min(size.value / channels, chunk)};
}

Stage through_pipeline(const Method& method, const Collective& collective, const Cluster& cluster) {
  const Domains domains(cluster);
  const Wire wire = wires.at(static_cast<std::size_t>(method.protocol));
  const Pipeline way =
      (method.algorithm == Method::Algorithm::ring ? ring_pipeline : tree)(collective, domains);
  const double channels = nccl::assumptions_for(cluster.topology.gpu.generation).channels;
  Leg leg =
      to_neighbours(cluster, way.inside * wire.bytes_per_byte, way.across * wire.bytes_per_byte);
  // A hop takes longer with its size until that fills one channel's threads: 512 of 8 bytes each.
  const double first_bytes = std::min(collective.size.value / real(domains.ranks), 4096.0);
  // A proxy thread posts every step of a ring to the NIC, and only one of a tree.
  const bool posts_each = method.algorithm == Method::Algorithm::ring && domains.count() > 1;
  leg.chains = {{"hops from rank to rank",
                 {{"hop", way.hops},
                  {"warp_copy", way.hops * first_bytes},
                  {"network_hop", way.network_hops},
                  {"network_post", posts_each ? way.hops : 0}}},
                {"copying SMs", {{"sm_copy", way.copied.value / channels}}}};
  const Bytes slice = collective.size / real(domains.ranks);
  return with_leg(
      {method.name,
       {wire.kernel, "nccl"},
       {{"startup"},
        skew_of(domains.ranks),
        first_chunk(method.protocol == Method::Protocol::simple ? slice : Bytes{}, channels)}},
      std::move(leg));
}

/// The switch reads all of each rank's buffer to add it, and multicasts each rank's slice.
Stage through_switch(const Collective& collective, const Cluster& cluster) {
  constexpr Bytes chunk{128 << 10};
  const Domains domains(cluster);
  const double channels = nccl::assumptions_for(cluster.topology.gpu.generation).nvls_channels;
  const bool reduces_all = collective.kind == Collective::Kind::all_reduce;
  // The pipeline fills with a chunk for each rank and channel. Small calls get smaller chunks.
  const Bytes fill = std::min(chunk * (channels * real(domains.ranks)), collective.size / 4);
  const Bytes inside = (collective.size + fill) * (reduces_all ? 1 + 1 / real(domains.size) : 1);
  return with_leg(
      {"nvls",
       {"nccl.nvls", "nccl.simple", "nccl"},
       {{"startup"}, skew_of(domains.ranks), {"hop"}, {"network_hop", tree_hops(domains)}}},
      to_neighbours(cluster, inside, across_trees(collective.size, domains)));
}

}  // namespace

Stage nccl_send_receive(const Cluster& cluster, Leg leg) {
  // A peer gets a second channel only past an eighth of NCCL_P2P_NVL_CHUNKSIZE.
  constexpr double one_channel_bytes = 64 << 10;
  const double channels = nccl::assumptions_for(cluster.topology.gpu.generation).channels;
  const double message = (leg.payload + leg.metadata).value;
  const double most = most_at_a_rank(leg.flows, cluster.ranks()) * message;
  const Terms delays = {
      {"startup"},
      first_chunk({most}, channels),
      {"peer", real(cluster.ranks() - 1)},
      {"warp_copy", std::min(most_in_a_flow(leg.flows) * message, one_channel_bytes)},
      {"network_hop", cluster.needs_network() ? 1.0 : 0}};
  leg.chains.push_back({"copying SMs", {{"sm_copy", most / channels}}});
  leg.batch = std::max(one_channel_bytes / message, 1.0);
  return with_leg({"send", {"nccl.send", "nccl.simple", "nccl"}, delays}, std::move(leg));
}

std::vector<Schedule> nccl_schedules(const Collective& collective, const Cluster& cluster) {
  const Index ranks = cluster.ranks();
  if (collective.kind == Collective::Kind::all_to_all || ranks == 1) {
    require(ranks == 1 || collective.algorithm == "auto",
            "NCCL's all-to-all has only the algorithm \"auto\", not {}",
            quote(collective.algorithm));
    Leg leg{.payload = collective.size / real(ranks), .flows = all_pairs(ranks)};
    for (Index rank = 0; rank < ranks; ++rank) add_flow(leg.flows, rank, rank, 1);
    std::vector<Schedule> only;
    only.push_back(in_sequence(nccl_send_receive(cluster, std::move(leg))));
    return only;
  }
  std::vector<Schedule> schedules;
  for (const Method& method : nccl::methods_for(collective, cluster)) {
    schedules.push_back({method.algorithm == Method::Algorithm::nvls
                             ? through_switch(collective, cluster)
                             : through_pipeline(method, collective, cluster)});
  }
  return schedules;
}

}  // namespace tokenyard::sim
