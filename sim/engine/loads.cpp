#include "sim/engine/loads.h"

#include <stdexcept>
#include <utility>

namespace tokenyard {
namespace {

ByKind<Peak> peaks_of(const std::vector<double>& loads, const Fabric& fabric) {
  ByKind<Peak> peaks = {};
  for (ResourceId id = 0; id < std::ssize(loads); ++id) {
    Peak& peak = peaks[fabric.resources()[id].kind];
    if (loads[id] > peak.load) peak = {id, loads[id]};
  }
  return peaks;
}

void add_leg(const Leg& leg, Solver solver, LoadedStage& stage, LoadedSchedule& schedule) {
  const Fabric& fabric = schedule.fabric;
  const std::vector<Resource>& resources = fabric.resources();
  Demand& demand = stage.legs.emplace_back();
  std::vector<double> loads(resources.size());
  std::vector<ResourceId> path;

  for (const Flow& flow : leg.flows) {
    const Bytes size = (leg.payload + leg.metadata) * flow.messages;
    loads[fabric.gpu_resource(flow.source, ResourceKind::hbm)] += size.value;
    loads[fabric.gpu_resource(flow.target, ResourceKind::hbm)] += size.value;
    fabric.route(flow.source, flow.target, path);
    std::bitset<link_kinds> crossed;
    for (const ResourceId link : path) {
      loads[link] += size.value;
      crossed.set(static_cast<std::size_t>(resources[link].kind));
    }
    demand.path_kinds.set(crossed.to_ulong());
    for (std::size_t kind = 0; kind < link_kinds; ++kind) {
      if (crossed[kind])
        schedule.link_bytes[kind] += size * static_cast<double>(stage.stage.repeat);
    }
    if (solver == Solver::max_min) {
      demand.flows.add(size, path);
      stage.all_legs.flows.add(size, path);
    }
  }
  for (const Work& work : leg.work) loads[fabric.gpu_resource(work.rank, work.kind)] += work.amount;

  for (std::size_t id = 0; id < loads.size(); ++id) {
    loads[id] /= resources[id].width;
    stage.loads[id] += loads[id];
  }
  demand.peaks = peaks_of(loads, fabric);
}

}  // namespace

LoadedSchedule reduce_to_loads(Schedule schedule, const Fabric& fabric, Solver solver) {
  LoadedSchedule loaded{fabric, {}};
  std::vector<double> total(fabric.resources().size());
  for (Stage& stage : schedule) {
    for (const std::size_t earlier : stage.after) {
      if (earlier >= loaded.stages.size()) throw std::logic_error("a stage waits for a later one");
    }
    const std::vector<Leg> legs = std::exchange(stage.legs, {});
    LoadedStage reduced{std::move(stage), {}, {}, std::vector<double>(fabric.resources().size())};
    for (const Leg& leg : legs) add_leg(leg, solver, reduced, loaded);
    reduced.all_legs.peaks = peaks_of(reduced.loads, fabric);
    for (std::size_t id = 0; id < total.size(); ++id) {
      total[id] += reduced.loads[id] * static_cast<double>(reduced.stage.repeat);
    }
    loaded.stages.push_back(std::move(reduced));
  }
  loaded.peaks = peaks_of(total, fabric);
  return loaded;
}

}  // namespace tokenyard
