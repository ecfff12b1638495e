#include "sim/engine/paths.h"

#include <algorithm>

namespace tokenyard::sim {
namespace {

Bytes size_of(const Leg& leg, const Flow& flow) {
  return (leg.payload + leg.metadata) * flow.messages;
}
double posts_of(const Leg& leg, const Flow& flow) {
  return std::max(flow.messages / leg.batch, 1.0);
}

}  // namespace

void PathLoader::load(std::span<const ResourceId> links, Bytes size) {
  for (const ResourceId link : links) loads_[link] += size.value;
}

LinkKinds PathLoader::kinds_in_path() const {
  LinkKinds kinds;
  const std::vector<Resource>& resources = fabric_.resources();
  for (const ResourceId link : path_) kinds[static_cast<std::size_t>(resources[link].kind)] = true;
  return kinds;
}

void PathLoader::add_flow(const Leg& leg, const Flow& flow) {
  const Bytes size = size_of(leg, flow);
  loads_[fabric_.gpu_resource(flow.source, ResourceKind::hbm)] += size.value;
  loads_[fabric_.gpu_resource(flow.target, ResourceKind::hbm)] += size.value;
  fabric_.route(flow.source, flow.target, path_);
  load(path_, size);
  const LinkKinds kinds = kinds_in_path();
  bytes_.at(kinds.to_ulong()) += size;
  if (kinds[static_cast<std::size_t>(ResourceKind::nic)]) {
    loads_[fabric_.gpu_resource(flow.source, ResourceKind::messages)] += posts_of(leg, flow);
  }
}

void PathLoader::add_each(const Leg& leg, const std::vector<FlowSet*>& sets) {
  for (const Flow& flow : leg.flows) {
    add_flow(leg, flow);
    for (FlowSet* set : sets) set->add(size_of(leg, flow), path_);
  }
}

// There may be a flow for every pair of ranks. Those through the network are summed by source, by
// target and by pair of leaf switches, and only the sums are routed.
void PathLoader::add(const Leg& leg) {
  const std::vector<Fabric::Port>& ports = fabric_.ports();
  const Index leaves =
      ports.empty() ? 0 : std::ranges::max(ports, {}, &Fabric::Port::leaf).leaf + 1;
  if (leaves == 0 || fabric_.has_hashed_paths() || leaves * leaves > std::ssize(leg.flows)) {
    add_each(leg, {});
    return;
  }
  struct AtRank {
    Index domain = 0;
    Bytes sent = {};
    Bytes received = {};
    double posts = 0;
  };
  std::vector<AtRank> ranks(ports.size());
  for (Index rank = 0; rank < std::ssize(ranks); ++rank)
    ranks[rank].domain = rank / fabric_.domain_size();
  std::vector<std::pair<Bytes, const Flow*>> between(leaves * leaves);
  for (const Flow& flow : leg.flows) {
    if (ranks[flow.source].domain == ranks[flow.target].domain) {
      add_flow(leg, flow);
      continue;
    }
    const Bytes size = size_of(leg, flow);
    ranks[flow.source].sent += size;
    ranks[flow.source].posts += posts_of(leg, flow);
    ranks[flow.target].received += size;
    auto& [sum, example] = between[ports[flow.source].leaf * leaves + ports[flow.target].leaf];
    sum += size;
    example = &flow;
  }
  for (Index rank = 0; rank < std::ssize(ranks); ++rank) {
    const AtRank& own = ranks[rank];
    load(ports[rank].up, own.sent);
    load(ports[rank].down, own.received);
    loads_[fabric_.gpu_resource(rank, ResourceKind::hbm)] += (own.sent + own.received).value;
    loads_[fabric_.gpu_resource(rank, ResourceKind::messages)] += own.posts;
  }
  for (const auto& [sum, example] : between) {
    if (example == nullptr) continue;
    fabric_.route(example->source, example->target, path_);
    bytes_.at(kinds_in_path().to_ulong()) += sum;
    load(std::span(path_)
             .first(path_.size() - ports[example->target].down.size())
             .subspan(ports[example->source].up.size()),
         sum);
  }
}

}  // namespace tokenyard::sim
