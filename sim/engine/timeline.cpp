#include "sim/engine/timeline.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace tokenyard {
namespace {

Seconds time_of(const Costs& costs, const Speeds& speeds) {
  Seconds time;
  for (const Cost& cost : costs) {
    const double value = speeds.constants[cost.constant];
    const double stretch = cost.stretch ? speeds.constants[*cost.stretch] : 1;
    time += {(cost.is_rate ? cost.amount / value : cost.amount * value) * stretch};
  }
  return time;
}

ByKind<double> rates_in(const LoadedStage& stage, const Speeds& speeds) {
  ByKind<double> rates = speeds.nominal;
  for (std::size_t kind = 0; kind < resource_kinds; ++kind) {
    for (const ConstantId id : stage.efficiencies[kind]) rates[kind] *= speeds.constants[id];
  }
  return rates;
}

/// How long things take that go on at once: their p-norm with p = 1 / (1 - overlap). That is their
/// sum at an overlap of 0 and the longest at 1; in between, near ties get in each other's way.
double together(std::span<const double> times, double overlap) {
  const double longest = std::ranges::max(times);
  if (overlap >= 1 || longest == 0) return longest;
  double sum = 0;
  for (const double time : times) {
    if (time > 0) sum += time == longest ? 1 : std::pow(time / longest, 1 / (1 - overlap));
  }
  return longest * std::pow(sum, 1 - overlap);
}

Seconds busiest_link(const Demand& demand, const ByKind<double>& rates) {
  Seconds bound;
  for (std::size_t kind = 0; kind < link_kinds; ++kind) {
    bound = std::max(bound, {demand.peaks[kind].load / rates[kind]});
  }
  return bound;
}

double sharing_loss(const Demand& demand, const Fabric& fabric, const ByKind<double>& rates) {
  if (demand.flows.count() == 0) return demand.sharing_loss;
  const Seconds bound = busiest_link(demand, rates);
  if (bound == Seconds{0}) return 0;
  std::vector<BytesPerSecond> capacities;
  for (const Resource& resource : fabric.resources()) {
    capacities.push_back({rates[resource.kind] * resource.width});
  }
  return std::max(
      std::ranges::max(max_min_finish_times(demand.flows, capacities, demand.step)) / bound - 1,
      0.0);
}

bool is_pipelined(const LoadedStage& loaded) {
  return loaded.stage.chunks > 1 && loaded.legs.size() > 1;
}

/// The stage as if it started at 0 and had the cluster to itself.
StageTime time_alone(const LoadedStage& loaded, const Fabric& fabric, const Speeds& speeds) {
  const ByKind<double> rates = rates_in(loaded, speeds);
  const auto time_to_move = [&](const Demand& demand) {
    using enum ResourceKind;
    const auto busy = [&](ResourceKind kind) { return demand.peaks[kind].load / rates[kind]; };
    // A message passes through all of the network's resources, so they count as one.
    boost::container::small_vector<double, 8> times = {
        busy(nvlink), busy(hbm), busy(arithmetic),
        std::max({busy(pcie), busy(nic), busy(spine), busy(core), busy(messages)})};
    for (const LoadedChain& chain : demand.chains) {
      times.push_back(time_of(chain.costs, speeds).value);
    }
    return Seconds{together({times.data(), times.size()},
                            loaded.overlap ? speeds.constants[*loaded.overlap] : 1)} +
           busiest_link(demand, rates) * sharing_loss(demand, fabric, rates);
  };

  const Stage& stage = loaded.stage;
  Seconds latency;
  Seconds moving;
  for (const Demand& leg : loaded.legs) {
    Seconds longest;
    for (const Costs& path : leg.paths) longest = std::max(longest, time_of(path, speeds));
    latency += longest;
    moving += time_to_move(leg);
  }
  // The first chunk goes through the legs in turn; the others follow at the pace of all at once.
  if (is_pipelined(loaded)) {
    moving = moving / stage.chunks + time_to_move(loaded.all_legs) * (1 - 1 / stage.chunks);
  }
  const auto repeat = static_cast<double>(stage.repeat);
  latency = latency * repeat + time_of(loaded.delays, speeds);
  return {stage.name, {}, latency + moving * repeat, latency};
}

void name_the_busiest(const LoadedSchedule& schedule, const Speeds& speeds, Timeline& timeline) {
  const std::vector<Resource>& resources = schedule.fabric.resources();
  std::vector<Seconds> by_resource(resources.size());
  std::map<std::string_view, Seconds> by_chain;
  std::string_view busiest;
  const auto consider = [&](std::string_view name, Seconds busy) {
    if (busy <= timeline.busy) return;
    timeline.busy = busy;
    busiest = name;
  };
  for (const LoadedStage& loaded : schedule.stages) {
    const std::vector<Seconds> busy = busy_times(loaded, schedule.fabric, speeds);
    for (std::size_t id = 0; id < resources.size(); ++id)
      consider(resources[id].name, by_resource[id] += busy[id]);
    for (const LoadedChain& chain : loaded.all_legs.chains) {
      consider(chain.name,
               by_chain[chain.name] += time_of(chain.costs, speeds) * real(loaded.stage.repeat));
    }
  }
  timeline.busiest = busiest;
}

Timeline order_in_time(const LoadedSchedule& schedule, const Speeds& speeds) {
  Timeline timeline;
  for (const LoadedStage& loaded : schedule.stages) {
    auto& own = timeline.stages.emplace_back(time_alone(loaded, schedule.fabric, speeds));
    own.start = timeline.duration;
    own.end = timeline.duration += own.end;
  }
  return timeline;
}

}  // namespace

Speeds speeds_of(const Topology& topology, std::string_view arithmetic) {
  Speeds speeds;
  for (const Constant& constant : topology.constants) speeds.constants.push_back(constant.value);
  // What the topology leaves out is no limit.
  speeds.nominal.fill(std::numeric_limits<double>::infinity());
  speeds.nominal[ResourceKind::hbm] = topology.gpu.hbm.value;
  speeds.nominal[ResourceKind::arithmetic] = required(topology.gpu.peak_flops, arithmetic).value;
  if (topology.nvlink) speeds.nominal[ResourceKind::nvlink] = topology.nvlink->bandwidth.value;
  if (topology.pcie) speeds.nominal[ResourceKind::pcie] = topology.pcie->value;
  if (topology.nic) {
    const double above_leaf = topology.nic->bandwidth.value / topology.network.oversubscription;
    speeds.nominal[ResourceKind::nic] = topology.nic->bandwidth.value;
    speeds.nominal[ResourceKind::spine] = above_leaf;
    speeds.nominal[ResourceKind::core] = above_leaf / topology.network.core_oversubscription;
    speeds.nominal[ResourceKind::messages] = 1e6;
  }
  return speeds;
}

std::vector<Seconds> busy_times(const LoadedStage& stage, const Fabric& fabric,
                                const Speeds& speeds) {
  const ByKind<double> rates = rates_in(stage, speeds);
  const std::vector<Resource>& resources = fabric.resources();
  std::vector<Seconds> busy(resources.size());
  for (std::size_t id = 0; id < resources.size(); ++id) {
    if (stage.loads[id] > 0)
      busy[id] = {stage.loads[id] * real(stage.stage.repeat) / rates[resources[id].kind]};
  }
  return busy;
}

void settle_sharing(LoadedSchedule& schedule, const Speeds& speeds) {
  for (LoadedStage& stage : schedule.stages) {
    if (!is_pipelined(stage)) stage.all_legs.flows = {};
    const auto settle = [&](Demand& demand) {
      if (demand.flows.count() == 0) return;
      demand.sharing_loss = sharing_loss(demand, schedule.fabric, rates_in(stage, speeds));
      demand.flows = {};
    };
    settle(stage.all_legs);
    std::ranges::for_each(stage.legs, settle);
  }
}

Timeline run(const LoadedSchedule& schedule, const Speeds& speeds) {
  Timeline timeline = order_in_time(schedule, speeds);
  name_the_busiest(schedule, speeds, timeline);
  return timeline;
}

Seconds duration_of(const LoadedSchedule& schedule, const Speeds& speeds) {
  return order_in_time(schedule, speeds).duration;
}

}  // namespace tokenyard
