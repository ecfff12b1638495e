// What is assumed where a scenario is silent.
#include <fmt/format.h>

#include "reference/routing/draw.h"
#include "sim/planning/simulation.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::defaults_test {
namespace {

Simulation decode_on_64(Words settings) {
  settings.insert(
      settings.begin(),
      {"cluster={topology: h200, nodes: 8}", "workload={tokens_per_rank: 64}", "placement=blocks",
       "exchange={protocol: deepep-low-latency, dispatch_dtype: fp8}",
       "step={kind: decode, context: 4500, price_per_gpu_hour: 3, kv_dtype: fp8, draws: 1}"});
  return simulate_source("decode-step", settings);
}

Metric time_of(const Words& settings) {
  return metrics_of(decode_on_64(settings)).at("step.time_us");
}

double mean_skew(reference::RoutingRule rule, Index experts, Index top_k, Index ranks) {
  double sum = 0;
  for (rule.seed = 1; rule.seed <= 200; ++rule.seed) {
    const reference::RecordedLayer layer{.counts = natural_loads(rule, experts, top_k)};
    CHECK(layer.total() == near(real(top_k)));
    CHECK(std::ranges::max(layer.counts) <= 1);
    sum += layer.skew(ranks) / 200;
  }
  return sum;
}

TEST_CASE("natural loads are as uneven as the published ones, at any count of ranks") {
  using enum reference::RoutingKind;
  // The means of SGLang's three dumps of DeepSeek-V3, and of OLMoE's two; and Mixtral's.
  for (const auto& [ranks, skew] : {std::pair{8, 1.87}, {32, 2.65}, {64, 3.27}, {256, 6.91}})
    CHECK(mean_skew({.kind = natural, .groups = 8, .top_groups = 4}, 256, 8, ranks) ==
          near(skew, 0.15));
  for (const auto& [ranks, skew] : {std::pair{8, 1.62}, {32, 3.28}})
    CHECK(mean_skew({.kind = natural}, 64, 8, ranks) == near(skew, 0.15));
  CHECK(mean_skew({.kind = natural}, 8, 2, 8) == near(1.29, 0.15));
  CHECK(mean_skew({.kind = natural, .exponent = 4}, 64, 60, 8) < 64.0 / 60 + 1e-9);
}

TEST_CASE("a step without a routing takes as long as under published loads" * needs_shared()) {
  const std::string loads =
      "workload.routing=" + shared("inputs/loads/deepseek-v3-decode-in2000-out100.json");
  CHECK(time_of({}).value == near(time_of({loads}).value, 0.1));
  CHECK(time_of({"placement={redundant: 64}"}).value ==
        near(time_of({loads, "placement={redundant: 64}"}).value, 0.1));
  CHECK(time_of({}).value > 1.4 * time_of({"workload.routing=uniform"}).value);
}

TEST_CASE("a lone layer stays uniform, and under skew its range holds other seeds") {
  const auto layer = [](const std::string& workload) {
    return metrics_of(simulate_source("deepseek-v3-decode",
                                      {"workload={tokens_per_rank: 128" + workload + "}"}))
        .at("layer.time_us");
  };
  CHECK(layer("").value == layer(", routing: uniform").value);
  const Metric first = layer(", routing: natural");
  CHECK(first.error > 1.1 * layer("").error);
  Index held = 0;
  for (Index seed = 2; seed < 12; ++seed) {
    const double ratio =
        layer(", routing: natural, seed: " + std::to_string(seed)).value / first.value;
    held += std::max(ratio, 1 / ratio) <= 1 + first.error ? 1 : 0;
  }
  CHECK(held >= 8);
}

TEST_CASE("EPLB has the faster policy, works without replicas, and loses by drift") {
  for (const std::string redundant : {"0", "64", "256"}) {
    const auto under = [&](const std::string& more) {
      return time_of({fmt::format("placement={{redundant: {}{}}}", redundant, more)}).value;
    };
    CHECK(under("") == std::min(under(", policy: global"), under(", policy: hierarchical")));
    CHECK(under("") < 0.95 * time_of({}).value);
    CHECK(under(", drift: 0") < under(""));
  }
}

TEST_CASE("losing a GPU never helps") {
  for (const auto& [whole, less] :
       {std::pair{"{redundant: 256}", "{redundant: 311}"},
        {"{redundant: 64, policy: hierarchical}", "{redundant: 122, policy: hierarchical}"},
        {"blocks", "blocks"}}) {
    const Metrics before = metrics_of(decode_on_64({std::string("placement=") + whole}));
    const Metrics after = metrics_of(
        decode_on_64({std::string("placement=") + less, "cluster.faults={gpu: 0, speed: 0}"}));
    CHECK(after.at("step.time_us").value >= before.at("step.time_us").value);
    CHECK(after.at("step.cost_per_million_tokens").value >
          before.at("step.cost_per_million_tokens").value);
  }
}

TEST_CASE("a thin spine costs a small job what it costs one that fills its leaves") {
  const std::string thin = "cluster.topology.network.oversubscription=2";
  const std::string even = "workload.routing=uniform";
  CHECK(time_of({thin}).value ==
        time_of({thin, "cluster.topology.network.nodes_per_leaf=8"}).value);
  CHECK(time_of({thin, even}).value / time_of({even}).value == near(1.21, 0.05));
  CHECK(time_of({thin, even, "cluster.topology.network.neighbours=idle"}).value ==
        near(time_of({even}).value, 0.01));
}

TEST_CASE("a large step on a thin spine shares its links fairly") {
  const Words large = {"cluster.nodes=24", "model.experts=384", "model.moe_layers=2",
                       "cluster.topology.network.oversubscription=4"};
  const auto under = [&](const std::string& solver) {
    Words own = large;
    own.push_back("simulation.solver=" + solver);
    return time_of(own).value;
  };
  CHECK(time_of(large).value == under("stepped"));
  CHECK(time_of(large).value > under("bound"));
}

TEST_CASE("a ratio's range has only the errors that its sides do not share") {
  const std::string even = "workload.routing=uniform";
  const Metric fast = time_of({even});
  const Metric slow = time_of({even, "cluster.topology.nic.bandwidth=200 Gb/s"});
  CHECK(ratio_of(fast, slow).value == near(1.33, 0.1));
  CHECK(ratio_of(fast, slow).error < fast.error / 2);
  CHECK_FALSE(is_tie(fast, slow));
  CHECK(is_tie(fast, time_of({even, "workload.seed=2"})));
  CHECK(ratio_of(fast, time_of({even, "cluster.topology=b200"})).error > fast.error);
}

}  // namespace
}  // namespace tokenyard::test::defaults_test
