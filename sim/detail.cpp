#include "sim/detail.h"

namespace tokenyard {
namespace {

void add_sent(Detail& detail, const Schedule& dispatch) {
  constexpr Index most_bins = 128;
  const Index ranks = detail.fabric.ranks();
  while (divide_up(ranks, detail.ranks_per_bin) > most_bins) detail.ranks_per_bin *= 2;
  const Index bins = divide_up(ranks, detail.ranks_per_bin);
  detail.sent.assign(bins, std::vector<Bytes>(bins));
  for (const Stage& stage : dispatch) {
    for (const Leg& leg : stage.legs) {
      const Bytes size = (leg.payload + leg.metadata) * real(stage.repeat);
      for (const Flow& flow : leg.flows) {
        if (flow.source == flow.target) continue;
        detail.sent[flow.source / detail.ranks_per_bin][flow.target / detail.ranks_per_bin] +=
            size * flow.messages;
      }
    }
  }
}

}  // namespace

Detail detail_of(const Simulation& simulation) {
  const Scenario& scenario = simulation.scenario;
  const Site site = site_of(scenario);
  const Scenario call = one_call(scenario);
  const Layer layer(call, site);
  Detail detail{site.fabric, simulation.traffic};
  const auto schedule = [&](Part part) { return layer.schedule(*detail.traffic, part); };
  Seconds now;
  const auto add = [&](std::string_view name, Schedule stages) {
    const Speeds& speeds = site.paces[0].speeds;
    LoadedSchedule loaded = reduce_to_loads(std::move(stages), site.fabric,
                                            call.cluster.topology.constants, site.solver);
    settle_sharing(loaded, speeds);
    Detail::Part part{name, now, run(loaded, speeds), {}};
    for (const LoadedStage& stage : loaded.stages)
      part.busy.push_back(busy_times(stage, site.fabric, speeds));
    now += part.timeline.duration;
    detail.parts.push_back(std::move(part));
  };
  Schedule dispatch = in_sequence(schedule(Part::prepare), schedule(Part::dispatch));
  add_sent(detail, dispatch);
  if (protocol_of(call).fused != nullptr) {
    add("layer", in_sequence(schedule(Part::prepare), schedule(Part::layer)));
  } else {
    add("dispatch", std::move(dispatch));
    add("experts", schedule(Part::experts));
    add("combine", schedule(Part::combine));
  }
  return detail;
}

}  // namespace tokenyard
