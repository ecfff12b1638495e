#include "sim/engine/timeline.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <limits>
#include <map>

namespace tokenyard::sim {
namespace {

Seconds time_of(const Costs& costs, const Rates& rates) {
  Seconds time;
  for (const Cost& cost : costs) {
    const double value = rates.constants[cost.constant];
    const double stretch = cost.stretch ? rates.constants[*cost.stretch] : 1;
    time += {(cost.is_rate ? cost.amount / value : cost.amount * value) * stretch};
  }
  return time;
}

ByKind<double> achieved_rates(const LoadedStage& stage, const Rates& rates) {
  ByKind<double> achieved = rates.nominal;
  for (std::size_t kind = 0; kind < resource_kinds; ++kind) {
    for (const ConstantId id : stage.efficiencies[kind]) achieved[kind] *= rates.constants[id];
  }
  return achieved;
}

Seconds time_of(const LoadedChain& chain, const Rates& rates, const ByKind<double>& achieved) {
  return time_of(chain.costs, rates) +
         Seconds{chain.operations / achieved[ResourceKind::arithmetic] +
                 chain.bytes / achieved[ResourceKind::hbm]};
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

Seconds busiest_link(const Demand& demand, const ByKind<double>& achieved) {
  Seconds bound;
  for (std::size_t kind = 0; kind < link_kinds; ++kind) {
    bound = std::max(bound, {demand.peaks[kind].load / achieved[kind]});
  }
  return bound;
}

double sharing_loss(const Demand& demand, const Fabric& fabric, const ByKind<double>& achieved) {
  if (demand.flows.count() == 0) return demand.sharing_loss;
  const Seconds bound = busiest_link(demand, achieved);
  if (bound == Seconds{0}) return 0;
  std::vector<BytesPerSecond> capacities;
  for (const Resource& resource : fabric.resources()) {
    capacities.push_back({achieved[resource.kind] * resource.width});
  }
  return std::max(
      std::ranges::max(max_min_finish_times(demand.flows, capacities, demand.step)) / bound - 1,
      0.0);
}

bool is_pipelined(const LoadedStage& loaded) {
  return loaded.stage.chunks > 1 && loaded.legs.size() > 1;
}

/// The stage as if it started at 0 and had the cluster to itself.
StageTime time_alone(const LoadedStage& loaded, const Fabric& fabric, const Rates& rates) {
  const ByKind<double> achieved = achieved_rates(loaded, rates);
  const auto time_to_move = [&](const Demand& demand) {
    using enum ResourceKind;
    const auto busy = [&](ResourceKind kind) { return demand.peaks[kind].load / achieved[kind]; };
    // A message passes through all of the network's resources, so they count as one.
    boost::container::small_vector<double, 8> times = {
        busy(nvlink), busy(hbm), busy(arithmetic),
        std::max({busy(pcie), busy(nic), busy(spine), busy(core), busy(messages)})};
    for (const LoadedChain& chain : demand.chains) {
      times.push_back(time_of(chain, rates, achieved).value);
    }
    return Seconds{together({times.data(), times.size()},
                            loaded.overlap ? rates.constants[*loaded.overlap] : 1)} +
           busiest_link(demand, achieved) *
               (rates.has_contention ? sharing_loss(demand, fabric, achieved) : 0);
  };

  const Stage& stage = loaded.stage;
  Seconds latency;
  Seconds moving;
  for (const Demand& leg : loaded.legs) {
    Seconds longest;
    for (const Costs& path : leg.paths) longest = std::max(longest, time_of(path, rates));
    latency += longest;
    moving += time_to_move(leg);
  }
  // The first chunk goes through the legs in turn; the others follow at the pace of all at once.
  if (is_pipelined(loaded)) {
    moving = moving / stage.chunks + time_to_move(loaded.all_legs) * (1 - 1 / stage.chunks);
  }
  const auto repeat = static_cast<double>(stage.repeat);
  latency = latency * repeat + time_of(loaded.delays, rates);
  return {stage.name, {}, latency + moving * repeat, latency};
}

void name_the_busiest(const LoadedSchedule& schedule, const Rates& rates, Timeline& timeline) {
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
    const std::vector<Seconds> busy = busy_times(loaded, schedule.fabric, rates);
    for (std::size_t id = 0; id < resources.size(); ++id)
      consider(resources[id].name, by_resource[id] += busy[id]);
    for (const LoadedChain& chain : loaded.all_legs.chains) {
      consider(chain.name,
               by_chain[chain.name] +=
               time_of(chain, rates, achieved_rates(loaded, rates)) * real(loaded.stage.repeat));
    }
  }
  timeline.busiest = busiest;
}

}  // namespace

Rates rates_of(const Topology& topology, std::string_view arithmetic) {
  Rates rates;
  rates.constants.reserve(topology.constants.size());
  for (const Constant& constant : topology.constants) rates.constants.push_back(constant.value);
  // What the topology leaves out is no limit.
  rates.nominal.fill(std::numeric_limits<double>::infinity());
  rates.nominal[ResourceKind::hbm] = topology.gpu.hbm.value;
  rates.nominal[ResourceKind::arithmetic] = required(topology.gpu.peak_flops, arithmetic).value;
  if (topology.nvlink) rates.nominal[ResourceKind::nvlink] = topology.nvlink->bandwidth.value;
  if (topology.pcie) rates.nominal[ResourceKind::pcie] = topology.pcie->value;
  if (topology.nic) {
    const double above_leaf = topology.nic->bandwidth.value / topology.network.oversubscription;
    rates.nominal[ResourceKind::nic] = topology.nic->bandwidth.value;
    rates.nominal[ResourceKind::spine] = above_leaf;
    rates.nominal[ResourceKind::core] = above_leaf / topology.network.core_oversubscription;
    rates.nominal[ResourceKind::messages] = 1e6;
  }
  return rates;
}

Rates without_network(Rates rates, const Constants& constants) {
  using enum ResourceKind;
  for (const ResourceKind kind : {pcie, nic, spine, core, messages}) rates.nominal[kind] *= 1e9;
  for (ConstantId id = 0; id < constants.size(); ++id) {
    if (constants[id].kind->scales_with == ConstantKind::Scaling::network) rates.constants[id] = 0;
  }
  rates.has_contention = false;
  return rates;
}

std::vector<Seconds> busy_times(const LoadedStage& stage, const Fabric& fabric,
                                const Rates& rates) {
  const ByKind<double> achieved = achieved_rates(stage, rates);
  const std::vector<Resource>& resources = fabric.resources();
  std::vector<Seconds> busy(resources.size());
  for (std::size_t id = 0; id < resources.size(); ++id) {
    if (stage.loads[id] > 0)
      busy[id] = {stage.loads[id] * real(stage.stage.repeat) / achieved[resources[id].kind]};
  }
  return busy;
}

void settle_sharing(LoadedSchedule& schedule, const Rates& rates) {
  for (LoadedStage& stage : schedule.stages) {
    if (!is_pipelined(stage)) stage.all_legs.flows = {};
    const auto settle = [&](Demand& demand) {
      if (demand.flows.count() == 0) return;
      demand.sharing_loss = sharing_loss(demand, schedule.fabric, achieved_rates(stage, rates));
      demand.flows = {};
    };
    settle(stage.all_legs);
    std::ranges::for_each(stage.legs, settle);
  }
}

Timeline order_in_time(const LoadedSchedule& schedule, const Rates& rates) {
  Timeline timeline;
  for (const LoadedStage& loaded : schedule.stages) {
    auto& own = timeline.stages.emplace_back(time_alone(loaded, schedule.fabric, rates));
    own.start = timeline.duration;
    own.end = timeline.duration += own.end;
    timeline.latency += own.latency;
    timeline.arithmetic += {loaded.all_legs.peaks[ResourceKind::arithmetic].load *
                            real(loaded.stage.repeat) / rates.nominal[ResourceKind::arithmetic]};
  }
  return timeline;
}

Timeline run(const LoadedSchedule& schedule, const Rates& rates) {
  Timeline timeline = order_in_time(schedule, rates);
  name_the_busiest(schedule, rates, timeline);
  return timeline;
}

Seconds duration_of(const LoadedSchedule& schedule, const Rates& rates) {
  Seconds sum;
  for (const LoadedStage& stage : schedule.stages)
    sum += duration_of(stage, schedule.fabric, rates);
  return sum;
}

Seconds duration_of(const LoadedStage& stage, const Fabric& fabric, const Rates& rates) {
  return time_alone(stage, fabric, rates).end;
}

}  // namespace tokenyard::sim
