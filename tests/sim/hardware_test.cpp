// Which libraries run on which hardware, and what the hardware costs them all.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "app/formats/scenario.h"
#include "sim/planning/feasibility.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::hardware_test {
namespace {

using Names = std::set<std::string>;

Scenario on(const std::string& topology, Index nodes) {
  Words warnings;
  return read_scenario("deepseek-v3-decode",
                       {"cluster.topology=" + topology, fmt::format("cluster.nodes={}", nodes),
                        "workload={tokens_per_rank: 8, routing: uniform}"},
                       warnings);
}

/// But for those that only call NCCL, or its like on other hardware.
Names that_run_on(const std::string& topology, Index nodes) {
  const Names anywhere = {"alltoall", "allgather-reducescatter", "mindspeed"};
  Scenario scenario = on(topology, nodes);
  Names names;
  for (const Protocol& protocol : protocols()) {
    scenario.exchange.protocol = protocol.name;
    const bool runs =
        std::ranges::none_of(violated_constraints(scenario), [](const std::string& cause) {
          return std::ranges::any_of(
              Words{"generation", "NICs", "NVLink", "xGMI"},
              [&](const auto& part) { return cause.find(part) != std::string::npos; });
        });
    if (anywhere.contains(scenario.exchange.protocol)) {
      CHECK(runs);
    } else if (runs) {
      names.insert(scenario.exchange.protocol);
    }
  }
  return names;
}

TEST_CASE("a library runs only on the GPUs, links and NICs that it is written for") {
  const Names mori = {"mori-low-latency", "mori-normal"};
  CHECK(that_run_on("mi300x", 1) == mori);
  CHECK(that_run_on("mi355x", 2) == mori);
  CHECK(that_run_on("{base: mi300x, nic: {kind: efa}}", 2).empty());
  CHECK(that_run_on("ascend-910c", 1) == Names{"mindspeed-mc2"});
  CHECK(that_run_on("rtx-pro-6000", 1) == Names{"pplx"});
  CHECK(that_run_on("a100", 1) == Names{"deepep-normal", "mnnvl-one-sided", "mnnvl-two-sided"});
  CHECK(that_run_on("a100", 2).empty());
  CHECK(that_run_on("h100", 2) == Names{"deepep-low-latency", "deepep-normal", "deepep-v2",
                                        "hybridep", "nccl-ep-high-throughput",
                                        "nccl-ep-low-latency", "pplx"});
  CHECK(that_run_on("h200-efa", 2) == Names{"nccl-ep-high-throughput", "nccl-ep-low-latency",
                                            "pplx", "pplx-efa", "uccl-efa-low-latency",
                                            "uccl-efa-normal"});
  CHECK(that_run_on("{base: b200, nic: none}", 1) ==
        Names{"deepep-normal", "deepep-v2", "hybridep", "mega-moe", "mnnvl-one-sided",
              "mnnvl-two-sided", "nccl-ep-high-throughput", "nccl-ep-low-latency",
              "uccl-efa-normal"});
}

TEST_CASE("DeepEP's low-latency mode does not start without NVLink and a NIC, and says so") {
  const Scenario scenario = on("{base: h100, nvlink: none, nic: none}", 1);
  const std::string causes = fmt::to_string(fmt::join(violated_constraints(scenario), "; "));
  CHECK(text(causes) == has("to be NVLink, not PCIe"));
  CHECK(text(causes) == has("the NICs to be infiniband or roce, not absent"));
  CHECK(text(violated_constraints(on("mi300x", 1)).at(0)) == has("with CUDA, not cdna"));
}

TEST_CASE("EFA delays a small exchange, whatever the protocol") {
  Scenario infiniband = on("h200", 2);
  Scenario efa = on("h200-efa", 2);
  for (const Protocol& protocol : protocols()) {
    // Its kernel waits for the other ranks only once, before dispatch.
    const auto phase = protocol.name == "mega-moe" ? &LayerResult::dispatch : &LayerResult::combine;
    CAPTURE(protocol.name);
    infiniband.exchange.protocol = efa.exchange.protocol = protocol.name;
    const double delay = microseconds((simulate(efa).layer.*phase).timeline.duration -
                                      (simulate(infiniband).layer.*phase).timeline.duration);
    // pplx-garden's exchanges take 56 to 105 us longer there. NCCL's LL sends no flag after its
    // data.
    CHECK(delay > (protocol.name == "allgather-reducescatter" ? 30 : 50));
    CHECK(delay < 105);
  }
}

}  // namespace
}  // namespace tokenyard::test::hardware_test
