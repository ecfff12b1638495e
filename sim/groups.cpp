#include "sim/groups.h"

#include <algorithm>
#include <utility>

#include "core/require.h"

namespace tokenyard {

void validate_runs(Index size, const Cluster& cluster) {
  const Index ranks = cluster.ranks();
  require(ranks % size == 0, "{} ranks do not divide into groups of {}", ranks, size);
  const auto lies_alike_on = [&](Index run) {
    return size == ranks || run % size == 0 || size % run == 0;
  };
  require(lies_alike_on(cluster.ranks_per_node),
          "a group of {} ranks is neither whole nodes of {} nor an equal part of one", size,
          cluster.ranks_per_node);
  require(lies_alike_on(cluster.nvlink_domain_size()),
          "a group of {} ranks is neither whole NVLink domains of {} nor an equal part of one",
          size, cluster.nvlink_domain_size());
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
  if (std::optional<Nvlink>& nvlink = cluster.topology.nvlink) {
    const Index nodes = in_domain / cluster.ranks_per_node;
    nvlink->domain = nodes == 0 ? in_domain : nodes * cluster.topology.gpus_per_node;
  }
  return cluster;
}

Schedule in_every_group(Schedule schedule, Groups groups, Index ranks) {
  if (groups.size == ranks) return schedule;
  for (Stage& stage : schedule) {
    for (Leg& leg : stage.legs) {
      const std::vector<Flow> flows = std::exchange(leg.flows, {});
      const std::vector<Work> work = std::exchange(leg.work, {});
      for (Index group = 0; group < ranks / groups.size; ++group) {
        const Index place = group % groups.stride;
        const auto rank_of = [&](Index member) {
          return static_cast<std::int32_t>((group - place) * groups.size + place +
                                           member * groups.stride);
        };
        for (const Flow& flow : flows) {
          leg.flows.push_back({rank_of(flow.source), rank_of(flow.target), flow.messages});
        }
        for (const Work& own : work) leg.work.push_back({rank_of(own.rank), own.kind, own.amount});
      }
    }
  }
  return schedule;
}

}  // namespace tokenyard
