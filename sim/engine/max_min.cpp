// Each flow belongs to the link that limits it, and all members of a link move at one rate. So
// when a flow ends, rates are found again by filling over links, and no other flow is touched
// unless its bottleneck moves.
#include "sim/engine/max_min.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <queue>
#include <utility>

namespace tokenyard {
namespace {

using FlowId = std::int32_t;
using Keyed = std::pair<double, std::int32_t>;
using LeastFirst = std::priority_queue<Keyed, std::vector<Keyed>, std::greater<>>;

/// Solves flows whose links are all tied together.
class Sharing {
 public:
  Sharing(const FlowSet& flows, std::vector<double> capacities)
      : flows_(flows),
        capacities_(std::move(capacities)),
        links_(capacities_.size()),
        unfinished_(capacities_.size()),
        members_(flows.count()) {
    for (Link& link : links_) link.members_crossing.resize(links_.size());
    for (FlowId flow = 0; flow < std::ssize(members_); ++flow) {
      for (const ResourceId link : flows.path(flow)) {
        links_[link].flows.push_back(flow);
        ++unfinished_[link];
      }
      join(flow, flows.path(flow).front(), flows.size(flow).value);
    }
  }

  std::vector<double> finish_times() {
    std::vector<double> times(members_.size());
    double now = 0;
    for (std::size_t left = times.size(); left > 0;) {
      share_links();
      double step = std::numeric_limits<double>::infinity();
      for (const ResourceId link : bottlenecks_) step = std::min(step, time_to_next_end(link));
      now += step;
      for (const ResourceId id : bottlenecks_) {
        // Flows that end within rounding error of each other end in one event.
        while (links_[id].size > 0 && time_to_next_end(id) <= step + now * 1e-13) {
          const FlowId flow = links_[id].ends.top().second;
          leave(flow);
          for (const ResourceId link : flows_.path(flow)) --unfinished_[link];
          times[flow] = now;
          --left;
        }
        links_[id].served += links_[id].rate * step;
      }
    }
    return times;
  }

 private:
  static constexpr ResourceId no_link = -1;

  struct Link {
    std::vector<FlowId> flows;  ///< All that cross it.
    double size = 0;            ///< How many are its members.
    double rate = 0;            ///< Of each member.
    double served = 0;          ///< Bytes that a member from the start would have sent.
    bool settled = false;
    LeastFirst ends;  ///< Members by `ends_at`. Those that left are dropped when they surface.
    std::vector<double> members_crossing;  ///< For each link, how many members cross it.
  };

  struct Member {
    ResourceId owner = no_link;
    double ends_at = 0;  ///< On the owner's scale of `served`.
  };

  void join(FlowId flow, ResourceId id, double bytes_left) {
    Link& owner = links_[id];
    members_[flow] = {id, owner.served + bytes_left};
    owner.ends.emplace(members_[flow].ends_at, flow);
    ++owner.size;
    for (const ResourceId link : flows_.path(flow)) ++owner.members_crossing[link];
  }

  /// Returns the bytes that the flow has left.
  double leave(FlowId flow) {
    Link& owner = links_[std::exchange(members_[flow].owner, no_link)];
    for (const ResourceId link : flows_.path(flow)) --owner.members_crossing[link];
    if (--owner.size == 0) owner.ends = {};
    return members_[flow].ends_at - owner.served;
  }

  double time_to_next_end(ResourceId id) {
    Link& link = links_[id];
    for (;; link.ends.pop()) {
      const auto [ends_at, flow] = link.ends.top();
      if (members_[flow].owner == id && members_[flow].ends_at == ends_at) {
        return std::max(ends_at - link.served, 0.0) / link.rate;
      }
    }
  }

  void adopt_unsettled_flows(ResourceId id) {
    std::erase_if(links_[id].flows, [&](FlowId flow) { return members_[flow].owner == no_link; });
    for (const FlowId flow : links_[id].flows) {
      const ResourceId owner = members_[flow].owner;
      if (owner != id && !links_[owner].settled) join(flow, id, leave(flow));
    }
  }

  /// Progressive filling: the link with the least to give each unsettled flow settles them all.
  void share_links() {
    spare_ = capacities_;
    unsettled_ = unfinished_;
    bottlenecks_.clear();
    std::vector<Keyed> shares;
    for (ResourceId id = 0; id < std::ssize(links_); ++id) {
      links_[id].settled = false;
      if (unsettled_[id] > 0) shares.emplace_back(spare_[id] / unsettled_[id], id);
    }

    // A link's share only grows as others settle, so it is brought up to date when it surfaces.
    LeastFirst queue(std::greater<>(), std::move(shares));
    while (!queue.empty()) {
      const auto [earlier_share, id] = queue.top();
      queue.pop();
      if (unsettled_[id] == 0) continue;
      const double share = std::max(spare_[id] / unsettled_[id], earlier_share);
      if (!queue.empty() && share > queue.top().first) {
        queue.emplace(share, id);
        continue;
      }
      Link& link = links_[id];
      if (link.size != unsettled_[id]) adopt_unsettled_flows(id);
      link.settled = true;
      link.rate = share;
      bottlenecks_.push_back(id);
      for (std::size_t other = 0; other < spare_.size(); ++other) {
        spare_[other] -= share * link.members_crossing[other];
        unsettled_[other] -= link.members_crossing[other];
      }
    }
  }

  // Counts are doubles, which hold them exactly, so that the loop above runs on vectors.
  const FlowSet& flows_;
  std::vector<double> capacities_;
  std::vector<Link> links_;
  std::vector<double> unfinished_;
  std::vector<Member> members_;
  std::vector<double> spare_;
  std::vector<double> unsettled_;
  std::vector<ResourceId> bottlenecks_;
};

/// Drops each link whose flows all cross another that is no faster, such as the PCIe before a NIC:
/// it can never be the limit. Flows with no bytes lose all their links.
FlowSet without_slack_links(const FlowSet& flows, std::span<const BytesPerSecond> capacities) {
  std::vector<bool> seen(capacities.size());
  std::vector<std::vector<ResourceId>> tighter(capacities.size());
  for (std::size_t flow = 0; flow < flows.count(); ++flow) {
    const std::span<const ResourceId> path = flows.path(flow);
    for (const ResourceId link : path) {
      if (!seen[link]) tighter[link].assign(path.begin(), path.end());
      seen[link] = true;
      std::erase_if(tighter[link], [&](ResourceId other) {
        return std::pair(capacities[other].value, other) >=
                   std::pair(capacities[link].value, link) ||
               std::ranges::find(path, other) == path.end();
      });
    }
  }
  FlowSet kept;
  std::vector<ResourceId> path;
  for (std::size_t flow = 0; flow < flows.count(); ++flow) {
    path.clear();
    for (const ResourceId link : flows.path(flow)) {
      if (tighter[link].empty() && flows.size(flow) > Bytes{0}) path.push_back(link);
    }
    kept.add(flows.size(flow), path);
  }
  return kept;
}

/// Flows that affect each other, with their links numbered afresh.
struct Component {
  std::vector<std::size_t> original_flows;
  FlowSet flows;
  std::vector<double> capacities;
};

std::map<std::size_t, Component> split(const FlowSet& flows,
                                       std::span<const BytesPerSecond> capacities) {
  boost::disjoint_sets_with_storage<> tied(capacities.size());
  for (std::size_t flow = 0; flow < flows.count(); ++flow) {
    for (const std::size_t link : flows.path(flow)) {
      tied.union_set<std::size_t>(link, flows.path(flow).front());
    }
  }
  std::map<std::size_t, Component> components;
  std::vector<ResourceId> renumbered(capacities.size(), -1);
  std::vector<ResourceId> path;
  for (std::size_t flow = 0; flow < flows.count(); ++flow) {
    if (flows.path(flow).empty()) continue;
    Component& component = components[tied.find_set<std::size_t>(flows.path(flow).front())];
    path.clear();
    for (const ResourceId link : flows.path(flow)) {
      if (renumbered[link] < 0) {
        renumbered[link] = static_cast<ResourceId>(component.capacities.size());
        component.capacities.push_back(capacities[link].value);
      }
      path.push_back(renumbered[link]);
    }
    component.original_flows.push_back(flow);
    component.flows.add(flows.size(flow), path);
  }
  return components;
}

}  // namespace

std::vector<Seconds> max_min_finish_times(const FlowSet& flows,
                                          std::span<const BytesPerSecond> capacities,
                                          double /*step*/) {
  std::vector<Seconds> times(flows.count());
  for (const auto& [root, component] : split(without_slack_links(flows, capacities), capacities)) {
    const std::vector<double> ends = Sharing(component.flows, component.capacities).finish_times();
    for (std::size_t flow = 0; flow < ends.size(); ++flow) {
      times[component.original_flows[flow]] = {ends[flow]};
    }
  }
  return times;
}

}  // namespace tokenyard
