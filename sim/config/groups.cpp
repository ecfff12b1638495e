#include "sim/config/groups.h"

#include <fmt/format.h>

#include <algorithm>

namespace tokenyard::sim {

std::string fault_of_runs(Index size, const Cluster& cluster) {
  const Index ranks = cluster.ranks();
  if (ranks % size != 0)
    return fmt::format("{} ranks do not divide into groups of {}", ranks, size);
  for (const auto& [name, run] : {std::pair{"nodes", cluster.ranks_per_node},
                                  {"NVLink domains", cluster.nvlink_domain_size()}}) {
    if (size != ranks && run % size != 0 && size % run != 0)
      return fmt::format("a group of {} ranks is neither whole {} of {} nor an equal part of one",
                         size, name, run);
  }
  return "";
}

std::vector<Index> sums_of_runs(const std::vector<Index>& by_rank, Index size) {
  std::vector<Index> sums(divide_up(std::ssize(by_rank), size));
  for (Index rank = 0; rank < std::ssize(by_rank); ++rank) sums[rank / size] += by_rank[rank];
  return sums;
}

Cluster cluster_of(Groups groups, Cluster cluster) {
  if (groups.size == cluster.ranks()) return cluster;
  cluster.faults.clear();  // They come in when the schedules of all groups are timed.
  const auto members_in = [&](Index run) {
    return std::clamp<Index>(run / groups.stride, 1, groups.size);
  };
  const Index in_domain = members_in(cluster.nvlink_domain_size());
  cluster.ranks_per_node = members_in(cluster.ranks_per_node);
  cluster.nodes = groups.size / cluster.ranks_per_node;
  cluster.segment.reset();
  if (std::optional<Nvlink>& nvlink = cluster.topology.nvlink) {
    const Index nodes = in_domain / cluster.ranks_per_node;
    nvlink->domain = nodes == 0 ? in_domain : nodes * cluster.topology.gpus_per_node;
  }
  return cluster;
}

}  // namespace tokenyard::sim
