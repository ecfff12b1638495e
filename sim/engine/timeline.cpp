#include "sim/engine/timeline.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

namespace tokenyard {
namespace {

std::pair<Seconds, ResourceId> busiest(const ByKind<Peak>& peaks, const Constants& constants) {
  std::pair<Seconds, ResourceId> most = {};
  for (std::size_t kind = 0; kind < resource_kinds; ++kind) {
    const Peak& peak = peaks[kind];
    const Seconds busy{peak.load / constants.rate[kind]};
    if (busy > most.first) most = {busy, peak.resource};
  }
  return most;
}

Seconds transfer_time(const Demand& demand, const Fabric& fabric, const Constants& constants) {
  Seconds time = busiest(demand.peaks, constants).first;
  if (demand.flows.count() == 0) return time;
  std::vector<BytesPerSecond> capacities;
  for (const Resource& resource : fabric.resources()) {
    capacities.push_back({constants.rate[resource.kind] * resource.width});
  }
  for (const Seconds end : max_min_finish_times(demand.flows, capacities))
    time = std::max(time, end);
  return time;
}

Seconds longest_path_latency(const Demand& demand, const Constants& constants) {
  Seconds longest;
  for (std::size_t kinds = 0; kinds < demand.path_kinds.size(); ++kinds) {
    if (!demand.path_kinds[kinds]) continue;
    Seconds latency;
    for (std::size_t kind = 0; kind < link_kinds; ++kind) {
      if ((kinds >> kind) % 2 == 1) latency += constants.latency[kind];
    }
    longest = std::max(longest, latency);
  }
  return longest;
}

/// The stage as if it started at 0 and had the cluster to itself.
StageTime time_alone(const LoadedStage& loaded, const Fabric& fabric, const Constants& constants) {
  const Stage& stage = loaded.stage;
  Seconds latency;
  Seconds in_turn;
  for (const Demand& leg : loaded.legs) {
    latency += longest_path_latency(leg, constants);
    in_turn += transfer_time(leg, fabric, constants);
  }
  // The first chunk goes through the legs in turn; the others follow at the pace of all at once.
  Seconds moving = in_turn;
  if (stage.chunks > 1 && loaded.legs.size() > 1) {
    moving = in_turn / stage.chunks +
             transfer_time(loaded.all_legs, fabric, constants) * (1 - 1 / stage.chunks);
  }

  const auto repeat = static_cast<double>(stage.repeat);
  latency = latency * repeat;
  if (stage.startup == Startup::exchange) latency += constants.exchange_startup;
  if (stage.startup == Startup::experts) latency += constants.expert_startup;
  return {stage.name, {}, latency + moving * repeat, latency};
}

/// A stage that has started and not ended.
struct Running {
  std::size_t stage;
  Seconds left;  ///< If it were alone.
  double speed = 0;
};

/// Slows stages that want the same resources, max-min fairly. A stage is taken to use each of its
/// resources evenly over its time.
void share_resources(std::vector<Running>& running, const LoadedSchedule& schedule,
                     const std::vector<Seconds>& alone, const Constants& constants) {
  const std::vector<Resource>& resources = schedule.fabric.resources();
  const auto use = [&](const Running& one, std::size_t id) {
    const LoadedStage& loaded = schedule.stages[one.stage];
    if (alone[one.stage] == Seconds{0}) return 0.0;
    return loaded.loads[id] * static_cast<double>(loaded.stage.repeat) /
           constants.rate[resources[id].kind] / alone[one.stage].value;
  };
  for (Running& one : running) one.speed = 0;

  while (std::ranges::any_of(running, [](const Running& one) { return one.speed == 0; })) {
    double speed = 1;
    std::optional<std::size_t> full;
    for (std::size_t id = 0; id < resources.size(); ++id) {
      double spare = 1;
      double wanted = 0;
      for (const Running& one : running) {
        spare -= one.speed * use(one, id);
        if (one.speed == 0) wanted += use(one, id);
      }
      if (wanted > 0 && spare / wanted < speed) {
        speed = std::max(spare / wanted, std::numeric_limits<double>::epsilon());
        full = id;
      }
    }
    for (Running& one : running) {
      if (one.speed == 0 && (!full || use(one, *full) > 0)) one.speed = speed;
    }
  }
}

}  // namespace

Timeline run(const LoadedSchedule& schedule, const Constants& constants) {
  Timeline timeline;
  std::tie(timeline.busy, timeline.busiest) = busiest(schedule.peaks, constants);
  std::vector<Seconds> alone;
  std::vector<Running> running;
  std::vector<std::size_t> waits_for;
  for (const LoadedStage& loaded : schedule.stages) {
    timeline.stages.push_back(time_alone(loaded, schedule.fabric, constants));
    if (loaded.stage.after.empty()) running.push_back({alone.size(), timeline.stages.back().end});
    alone.push_back(timeline.stages.back().end);
    waits_for.push_back(loaded.stage.after.size());
  }

  while (!running.empty()) {
    if (running.size() == 1) {
      running.front().speed = 1;
    } else {
      share_resources(running, schedule, alone, constants);
    }
    const auto time_left = [](const Running& one) { return one.left / one.speed; };
    const auto first = std::ranges::min_element(running, {}, time_left);
    const Seconds step = time_left(*first);
    const std::size_t ended = first->stage;
    running.erase(first);
    for (Running& one : running) one.left = std::max(one.left - step * one.speed, Seconds{0});
    timeline.duration += step;
    timeline.stages[ended].end = timeline.duration;

    for (std::size_t next = ended + 1; next < alone.size(); ++next) {
      const auto waits = std::ranges::count(schedule.stages[next].stage.after, ended);
      if (waits == 0) continue;
      waits_for[next] -= waits;
      if (waits_for[next] > 0) continue;
      timeline.stages[next].start = timeline.duration;
      running.push_back({next, alone[next]});
    }
  }
  return timeline;
}

}  // namespace tokenyard
