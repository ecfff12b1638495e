#include "sim/layer.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/circumstances.h"
#include "sim/groups.h"

namespace tokenyard {
namespace {

std::string bottleneck_of(const Timeline& timeline) {
  Seconds latency;
  for (const StageTime& stage : timeline.stages) latency += stage.latency;
  if (latency > timeline.busy) {
    return fmt::format("startup and latency, {:.0f}% of the time",
                       100 * (latency / timeline.duration));
  }
  return fmt::format("{}, {:.0f}% busy", timeline.busiest,
                     100 * (timeline.busy / timeline.duration));
}

Imbalance imbalance_of(const std::vector<Index>& loads) {
  const auto busiest = std::ranges::max_element(loads);
  const Index total = std::accumulate(loads.begin(), loads.end(), Index{0});
  return {busiest - loads.begin(),
          static_cast<double>(*busiest * std::ssize(loads)) / static_cast<double>(total)};
}

/// With links beyond NVLink that are all but infinitely fast, and no waits for them.
Speeds without_network(Speeds speeds, const Constants& constants) {
  using enum ResourceKind;
  for (const ResourceKind kind : {pcie, nic, spine, core, messages}) speeds.nominal[kind] *= 1e9;
  for (ConstantId id = 0; id < constants.size(); ++id) {
    const std::string& name = constants[id].name;
    if (constants[id].unit == Constant::Unit::seconds &&
        (name.starts_with("nic.") || name.find("network") != std::string::npos)) {
      speeds.constants[id] = 0;
    }
  }
  return speeds;
}

Trust trust_of(const Scenario& call, const Site& site, Part part) {
  Trust trust = trust_in(circumstances_of(call, part), *call.cluster.topology.calibration);
  if (site.fabric.has_faults()) {
    trust.basis = std::max(trust.basis, Trust::Basis::extrapolated);
    trust.reasons.emplace_back("no cluster with a fault has been measured");
  }
  return trust;
}

}  // namespace

Trust LayerResult::trust() const {
  TimeSum sum;
  for (const Phase* phase : {&dispatch, &experts, &combine}) {
    sum.add(phase->timeline.duration, phase->trust);
  }
  return sum.trust;
}

LayerResult LayerResult::on_faster(std::size_t which) const {
  LayerResult faster;
  for (const auto phase : {&LayerResult::dispatch, &LayerResult::experts, &LayerResult::combine}) {
    std::tie((faster.*phase).timeline.duration, (faster.*phase).without_network) =
        (this->*phase).on_faster[which];
  }
  if (fused) faster.overlap = faster.time() - fused->on_faster[which].first;
  return faster;
}

Site::Pace pace_of(const Topology& topology, std::string_view arithmetic) {
  const Speeds speeds = speeds_of(topology, arithmetic);
  return {speeds, without_network(speeds, topology.constants)};
}

Speeds speeds_of(const Scenario& scenario) {
  const Topology& topology = scenario.cluster.topology;
  return speeds_of(topology, arithmetic_for(topology.gpu, scenario.model.expert_format));
}

Solver solver_for(const Scenario& scenario, const Fabric& fabric, Index most_ranks) {
  if (scenario.solver) return *scenario.solver;
  // On a full core the bound is within about 1% of fair sharing, and far cheaper.
  if (fabric.has_full_core() || fabric.ranks() > most_ranks) return Solver::bound;
  return fabric.ranks() <= usual_ranks_for_max_min ? Solver::max_min : Solver::stepped;
}

Schedule schedule_of(const Exchange& exchange, Part part) {
  const Protocol& protocol = exchange.protocol;
  switch (part) {
    case Part::prepare:
      if (protocol.prepare == nullptr || exchange.scenario.backward) return {};
      return protocol.prepare(exchange);
    case Part::dispatch:
      return protocol.dispatch(exchange);
    case Part::experts:
      return protocol.experts != nullptr ? protocol.experts(exchange)
                                         : exchange.experts().schedule();
    case Part::combine:
      return protocol.combine(exchange);
    case Part::round_trip:
      return in_sequence(protocol.dispatch(exchange), protocol.combine(exchange));
    case Part::layer:
      break;
  }
  return protocol.fused(exchange);
}

Phase phase_of(Schedule schedule, const Site& site, const Constants& constants) {
  LoadedSchedule loaded = reduce_to_loads(std::move(schedule), site.fabric, constants, site.solver);
  const Site::Pace& own = site.paces.front();
  settle_sharing(loaded, own.speeds);
  Phase phase{run(loaded, own.speeds), "", loaded.link_bytes};
  phase.bottleneck = bottleneck_of(phase.timeline);
  const std::span faster = std::span(site.paces).subspan(1);
  for (const Site::Pace& pace : faster)
    phase.on_faster.emplace_back(duration_of(loaded, pace.speeds), Seconds{});

  // With no link of the network in the way, there is nothing to share out.
  for (LoadedStage& stage : loaded.stages) {
    stage.all_legs.sharing_loss = 0;
    for (Demand& leg : stage.legs) leg.sharing_loss = 0;
  }
  phase.without_network = duration_of(loaded, own.without_network);
  for (std::size_t i = 0; i < faster.size(); ++i)
    phase.on_faster[i].second = duration_of(loaded, faster[i].without_network);
  return phase;
}

Layer::Layer(const Scenario& call, const Site& site)
    : call_(call),
      site_(site),
      protocol_(protocol_of(call)),
      own_(call.cluster.ranks() == site.fabric.ranks() ? site.fabric : Fabric(call.cluster, 0)),
      dispatch_trust_(trust_of(call, site, Part::dispatch)),
      experts_trust_(trust_of(call, site, Part::experts)),
      combine_trust_(trust_of(call, site, Part::combine)) {}

Schedule Layer::schedule(const Traffic& traffic, Part part) const {
  return in_every_group(schedule_of({protocol_, call_, traffic, own_}, part),
                        {call_.cluster.ranks()}, site_.fabric.ranks());
}

LayerResult Layer::simulate(const Traffic& traffic) const {
  LayerResult result;
  result.expert_kernel =
      protocol_.experts != nullptr ? protocol_.name : expert_kernel_for(protocol_, call_).name;
  result.solver = site_.solver;
  result.rank_imbalance = imbalance_of(traffic.rank_loads());
  result.expert_imbalance = imbalance_of(traffic.expert_loads());

  const auto time = [&](Schedule before, Part part, const Trust& trust) {
    Phase phase = phase_of(in_sequence(std::move(before), schedule(traffic, part)), site_,
                           call_.cluster.topology.constants);
    phase.trust = trust;
    return phase;
  };
  const Schedule prepare = schedule(traffic, Part::prepare);
  result.dispatch = time(prepare, Part::dispatch, dispatch_trust_);
  result.prepare = result.dispatch.timeline.stages[prepare.size()].start;
  result.experts = time({}, Part::experts, experts_trust_);
  result.combine = time({}, Part::combine, combine_trust_);
  if (protocol_.fused != nullptr) {
    const Phase& fused = result.fused.emplace(time(prepare, Part::layer, {}));
    result.overlap = result.time() - fused.timeline.duration;
  }
  return result;
}

}  // namespace tokenyard
