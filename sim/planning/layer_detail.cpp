#include "sim/planning/layer_detail.h"

namespace tokenyard::sim {
namespace {

void add_sent(LayerDetail& detail, const Schedule& dispatch) {
  constexpr Index max_bins = 128;
  const Index ranks = detail.fabric.ranks();
  while (divide_up(ranks, detail.ranks_per_bin) > max_bins) detail.ranks_per_bin *= 2;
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

LayerDetail detail_of(const Simulation& simulation) {
  const Scenario& scenario = simulation.scenario;
  const ClusterModel cluster_model = cluster_model_of(scenario);
  const ExchangeCall call(scenario);
  const Layer layer(call, cluster_model);
  LayerDetail detail{cluster_model.fabric, simulation.traffic};
  const auto schedule = [&](LayerPart part) { return layer.schedule(*detail.traffic, part); };
  Seconds now;
  const auto add = [&](std::string_view name, Schedule stages) {
    const Rates& rates = cluster_model.rates;
    LoadedSchedule loaded = reduce_to_loads(std::move(stages), cluster_model.fabric,
                                            call.cluster.topology.constants, cluster_model.solver);
    settle_sharing(loaded, rates);
    LayerDetail::Part part{name, now, run(loaded, rates), {}};
    for (const LoadedStage& stage : loaded.stages)
      part.busy.push_back(busy_times(stage, cluster_model.fabric, rates));
    now += part.timeline.duration;
    detail.parts.push_back(std::move(part));
  };
  Schedule dispatch = in_sequence(schedule(LayerPart::prepare), schedule(LayerPart::dispatch));
  add_sent(detail, dispatch);
  if (protocol_of(call.config).fused != nullptr) {
    add("layer", in_sequence(schedule(LayerPart::prepare), schedule(LayerPart::layer)));
  } else {
    add("dispatch", std::move(dispatch));
    add("experts", schedule(LayerPart::experts));
    add("combine", schedule(LayerPart::combine));
  }
  return detail;
}

}  // namespace tokenyard::sim
