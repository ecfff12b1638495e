#include "sim/engine/timeline.h"

#include "sim/ops/exchange/protocol.h"
#include "sim/routing/placement.h"
#include "sim/step/layer.h"
#include "tests/sim/plain_cluster.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::timeline_test {
namespace {

Timeline timed(const Schedule& schedule, const Words& settings = {}) {
  const Scenario scenario = plain_scenario(settings);
  return run(reduce_to_loads(schedule, {scenario.cluster, 1}, scenario.cluster.topology.constants,
                             Solver::bound),
             rates_of(scenario));
}

/// So many gigabytes. Within a node 1 takes 0.1 s, and between nodes 1 s.
Leg send(std::int32_t source, std::int32_t target, std::int32_t gigabytes) {
  return {.payload = {1e9}, .flows = {{source, target, gigabytes}}};
}

TEST_CASE("a stage takes its startup, its longest path's latency and its busiest resource's time") {
  const Words delays = {".kernels.nccl.startup=100 ms", ".nic.latency=20 ms",
                        ".network.level_latency=3 ms"};
  const auto time = [&](const Leg& leg, Index repeat) {
    return timed({{.name = "",
                   .kernel = {"nccl.ll", "nccl"},
                   .delays = {{"startup"}},
                   .legs = {leg},
                   .repeat = repeat}},
                 delays)
        .duration.value;
  };
  CHECK(time(send(0, 4, 2), 1) == near(2.12));
  CHECK(time(send(0, 5, 2), 1) == near(2.123));
  CHECK(time(send(0, 4, 2), 10) == near(20.3));
}

TEST_CASE("legs in chunks take the slower one's time, and one chunk of the faster") {
  const auto time = [](double chunks) {
    return timed({{.name = "", .legs = {send(0, 4, 4), send(4, 5, 10)}, .chunks = chunks}})
        .duration.value;
  };
  CHECK(time(1) == near(5));
  CHECK(time(8) == near(4 + 1.0 / 8));
}

TEST_CASE("what goes on at once takes from the sum of its times to the longest, by the overlap") {
  Leg leg = send(0, 4, 3);
  leg.chains = {{"SMs", {{"skew", 1}, {"warp_copy", 3e9}}}};
  const auto time = [&](const std::string& overlap) {
    return timed({{.name = "", .kernel = {"nccl"}, .legs = {leg}}},
                 {".kernels.nccl={skew: 1 s, warp_copy: 1 GB/s, overlap: " + overlap + "}",
                  ".gpu.hbm.bandwidth=1000 PB/s"});
  };
  CHECK(time("0").duration.value == near(7, 1e-6));
  CHECK(time("0.5").duration.value == near(5));
  CHECK(time("1").duration.value == near(4));
  CHECK(time("1").busiest == "SMs");
}

TEST_CASE("a stage waits for the one before") {
  const Timeline timeline =
      timed({{.name = "", .legs = {send(0, 4, 1)}}, {.name = "", .legs = {send(1, 5, 3)}}});
  CHECK(timeline.stages[1].start.value == near(1));
  CHECK(timeline.duration.value == near(4));
}

TEST_CASE("flows summed by leaf switch load each resource as they do one by one") {
  const Scenario scenario =
      plain_scenario({"cluster.nodes=13", "model.experts=104", "workload.routing=zipf",
                      ".nvlink.domain=12", ".nic.per_node=2", ".pcie={bandwidth: 1 GB/s}",
                      ".network={nodes_per_leaf: 3, levels: 3, nodes_per_pod: 6}"});
  const Fabric fabric(scenario.cluster, 1);
  const Protocol protocol = protocol_of(scenario.exchange);
  const Schedule schedule = protocol.dispatch(
      {protocol, ExchangeCall(scenario), traffic_of(traffic_spec(scenario)), fabric});
  const Constants& constants = scenario.cluster.topology.constants;
  const LoadedSchedule summed = reduce_to_loads(schedule, fabric, constants, Solver::bound);
  const LoadedSchedule each = reduce_to_loads(schedule, fabric, constants, Solver::max_min);
  CHECK(summed.link_bytes[ResourceKind::core].value > 0);
  CHECK(summed.link_bytes == each.link_bytes);
  for (std::size_t id = 0; id < fabric.resources().size(); ++id) {
    REQUIRE(summed.stages[0].loads[id] == near(each.stages[0].loads[id]));
  }
}

TEST_CASE("loads timed under other constants give what a fresh simulation does") {
  for (const Protocol& protocol : protocols()) {
    for (const Solver solver : {Solver::bound, Solver::max_min}) {
      Words settings = {"cluster.nodes=4", "model.experts=64", "workload.routing=zipf",
                        ".network.nodes_per_leaf=2",
                        "exchange.protocol=" + std::string(protocol.name)};
      const Scenario before = plain_scenario(settings);
      const Traffic traffic = traffic_of(traffic_spec(before));
      const Fabric fabric(before.cluster, 1);
      const LoadedSchedule loads =
          reduce_to_loads(protocol.combine({protocol, ExchangeCall(before), traffic, fabric}),
                          fabric, before.cluster.topology.constants, solver);

      settings.insert(settings.end(), {".nic.bandwidth=3 GB/s", ".nvlink.efficiency=0.2",
                                       ".nic.latency=9 us", ".network.oversubscription=8"});
      Scenario after = plain_scenario(settings);
      after.simulation.solver = solver;
      const Seconds fresh = simulate(after).layer.combine.timeline.duration;
      CHECK(run(loads, rates_of(after)).duration.value == near(fresh.value));
      CHECK(run(loads, rates_of(before)).duration.value != near(fresh.value));
    }
  }
}

}  // namespace
}  // namespace tokenyard::test::timeline_test
