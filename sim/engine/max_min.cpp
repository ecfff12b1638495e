// Each flow belongs to the link that limits it, and all members of a link move at one rate. So
// when a flow ends, rates are found again by filling over links, and no other flow is touched
// unless its bottleneck moves.
#include "sim/engine/max_min.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <queue>
#include <utility>

#include "sim/engine/filling.h"

namespace tokenyard::sim {
namespace {

using FlowId = std::int32_t;
using Keyed = std::pair<double, std::int32_t>;
using LeastFirst = std::priority_queue<Keyed, std::vector<Keyed>, std::greater<>>;

/// Solves flows whose links are all tied together.
class Sharing {
 public:
  Sharing(const FlowSet& flows, std::vector<double> capacities)
      : flows_(flows),
        links_(capacities.size()),
        capacities_(std::move(capacities)),
        unfinished_(Filling::padded(std::ssize(links_))),
        crossing_(links_.size() * unfinished_.size()),
        owners_(flows.count(), unowned()),
        ends_at_(flows.count()),
        times_(flows.count()) {
    capacities_.resize(unfinished_.size());
    for (FlowId flow = 0; flow < std::ssize(owners_); ++flow) {
      ends_at_[flow] = flows.size(flow).value;
      for (const ResourceId link : flows.path(flow)) {
        links_[link].flows.push_back(flow);
        ++unfinished_[link];
      }
    }
  }

  std::vector<double> finish_times(double share_of_time) {
    const double min_step = share_of_time * early_time();
    for (share_links(); !bottlenecks_.empty(); share_links()) {
      double step = std::numeric_limits<double>::infinity();
      for (const ResourceId link : bottlenecks_)
        step = std::min(step, bytes_to_next_end(link) / links_[link].rate);
      const bool is_exact = step >= std::max(share_of_time * now_, min_step);
      if (!is_exact) step = std::max(share_of_time * now_, min_step);
      for (const ResourceId link : bottlenecks_)
        is_exact ? advance(link, step) : advance_as_one(link, step);
      now_ += step;
    }
    return std::move(times_);
  }

 private:
  struct Link {
    double size = 0;    ///< How many flows are its members.
    double rate = 0;    ///< Of each member.
    double served = 0;  ///< Bytes that a member from the start would have sent.
    /// The least `ends_at_` of its members, if that is known, and else NaN.
    double next_end = NAN;
    LeastFirst ends;  ///< Members by `ends_at_`. Those that left are dropped when they surface.
    std::vector<FlowId> flows;  ///< All that cross it.
  };

  // The owners of flows before the first round, and after their end.
  ResourceId unowned() const { return static_cast<ResourceId>(links_.size()); }
  ResourceId ended() const { return unowned() + 1; }

  /// For each link, how many members of `owner` cross it.
  float* crossing(ResourceId owner) { return &crossing_[owner * unfinished_.size()]; }

  /// Half of what the least loaded eighth of the links need for their own flows. Few ranks are
  /// done before that.
  double early_time() const {
    std::vector<double> times(links_.size());
    for (FlowId flow = 0; flow < std::ssize(owners_); ++flow) {
      for (const ResourceId link : flows_.path(flow))
        times[link] += flows_.size(flow).value / capacities_[link];
    }
    std::ranges::nth_element(times, times.begin() + std::ssize(times) / 8);
    return times[times.size() / 8] / 2;
  }

  void join(FlowId flow, ResourceId id, double bytes_left) {
    Link& owner = links_[id];
    owners_[flow] = id;
    owner.ends.emplace(ends_at_[flow] = owner.served + bytes_left, flow);
    owner.next_end = NAN;
    ++owner.size;
    for (const ResourceId link : flows_.path(flow)) ++crossing(id)[link];
  }

  /// Returns the bytes that the flow has left.
  double leave(FlowId flow) {
    const ResourceId id = std::exchange(owners_[flow], ended());
    if (id == unowned()) return ends_at_[flow];
    Link& owner = links_[id];
    for (const ResourceId link : flows_.path(flow)) --crossing(id)[link];
    if (--owner.size == 0) owner.ends = {};
    owner.next_end = NAN;
    return ends_at_[flow] - owner.served;
  }

  /// Brings that member to the top of the link's `ends`.
  double bytes_to_next_end(ResourceId id) {
    Link& link = links_[id];
    while (std::isnan(link.next_end)) {
      const auto [ends_at, flow] = link.ends.top();
      if (owners_[flow] == id && ends_at_[flow] == ends_at) {
        link.next_end = ends_at;
      } else {
        link.ends.pop();
      }
    }
    return std::max(link.next_end - link.served, 0.0);
  }

  void end_next(ResourceId id, double time) {
    const FlowId flow = links_[id].ends.top().second;
    leave(flow);
    for (const ResourceId link : flows_.path(flow)) --unfinished_[link];
    times_[flow] = time;
  }

  /// Flows that end within rounding error of each other end in one event.
  void advance(ResourceId id, double step) {
    Link& link = links_[id];
    while (link.size > 0 && bytes_to_next_end(id) <= link.rate * (step + (now_ + step) * 1e-13))
      end_next(id, now_ + step);
    link.served += link.rate * step;
  }

  /// Over many ends. The members keep their total rate, so what one frees goes to the others.
  void advance_as_one(ResourceId id, double step) {
    Link& link = links_[id];
    const double total_rate = link.rate * link.size;
    for (double time = 0; link.size > 0;) {
      const double rate = total_rate / link.size;
      const double bytes = bytes_to_next_end(id);
      if (bytes > rate * (step - time)) {
        link.served += rate * (step - time);
        return;
      }
      link.served += bytes;
      time += bytes / rate;
      end_next(id, now_ + time);
    }
  }

  void adopt_unsettled_flows(ResourceId id) {
    Link& link = links_[id];
    if (real(std::ssize(link.flows)) > 1.25 * unfinished_[id])
      std::erase_if(link.flows, [&](FlowId flow) { return owners_[flow] == ended(); });
    for (const FlowId flow : link.flows) {
      if (is_settled_[owners_[flow]] != 0) continue;
      join(flow, id, leave(flow));
      if (link.size == filling_.unsettled(id)) return;
    }
  }

  void share_links() {
    is_settled_.assign(ended() + 1, 0);
    is_settled_[ended()] = 1;
    bottlenecks_.clear();
    double share = 0;
    for (ResourceId id = filling_.start(capacities_, unfinished_); id != Filling::no_link;
         id = filling_.settle(id, share, crossing(id))) {
      Link& link = links_[id];
      is_settled_[id] = 1;
      if (link.size != filling_.unsettled(id)) adopt_unsettled_flows(id);
      // Shares only grow, but for rounding.
      link.rate = share = std::max(share, filling_.share(id));
      bottlenecks_.push_back(id);
    }
  }

  const FlowSet& flows_;
  std::vector<Link> links_;
  std::vector<double> capacities_;
  std::vector<float> unfinished_;
  std::vector<float> crossing_;
  std::vector<ResourceId> owners_;
  std::vector<double> ends_at_;  ///< On the owner's scale of `served`.
  std::vector<double> times_;
  Filling filling_;
  std::vector<ResourceId> bottlenecks_;
  std::vector<char> is_settled_;  ///< By owner.
  double now_ = 0;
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
                                          std::span<const BytesPerSecond> capacities, double step) {
  std::vector<Seconds> times(flows.count());
  for (const auto& [root, component] : split(without_slack_links(flows, capacities), capacities)) {
    const std::vector<double> ends =
        Sharing(component.flows, component.capacities).finish_times(step);
    for (std::size_t flow = 0; flow < ends.size(); ++flow) {
      times[component.original_flows[flow]] = {ends[flow]};
    }
  }
  return times;
}

}  // namespace tokenyard::sim
