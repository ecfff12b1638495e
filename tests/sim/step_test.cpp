// Whole steps: on the plain cluster by closed forms, and on real ones by what must hold.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/sim/plain_cluster.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::step_test {
namespace {

/// Three MoE layers, whose attention takes 1 ms each.
Simulation plain_step(Words settings = {}) {
  settings.insert(settings.begin(),
                  {"model.moe_layers=3", "step={kind: decode, attention: 1 ms, draws: 1}"});
  return simulate(plain_scenario(settings));
}

StepResult step_of(const Simulation& simulation) { return simulation.step.value_or(StepResult{}); }

using test::ms;
double ms(const Simulation& simulation, std::string_view part) {
  return find_named(step_of(simulation).parts, part, "part").sum.time.value * 1e3;
}

double bytes(const Simulation& simulation, std::string_view part) {
  return find_named(simulation.feasibility.memory.value_or(Memory{}).parts, part, "part")
      .size.value;
}

TEST_CASE("a step is the sum of its layers, and gives the rate and the cost") {
  const Simulation result =
      plain_step({"model.dense_layers=2", "model.dense_intermediate=10000",
                  "model.shared_experts=2", "model.shared_intermediate=5000"});
  CHECK(ms(result, "attention") == near(5));
  CHECK(ms(result, "dispatch") == near(3 * 4));
  CHECK(ms(result, "combine") == near(3 * 4));
  // 1000 tokens through three matrices of 500 x 10000 at 100 TFLOPS, and 60 MB to activate.
  CHECK(ms(result, "dense_layers") == near(2 * 0.36));
  CHECK(ms(result, "shared_experts") == near(3 * 0.36));
  // A norm reads and writes a row and its residual, and a sum of two rows moves three.
  CHECK(ms(result, "elementwise") == near(10 * 0.004 + 3 * 0.003));
  const StepResult step = step_of(result);
  // The shared experts run while dispatch waits for the network.
  CHECK(step.overlap.value * 1e3 == near(3 * 0.36));
  CHECK(step.time.value * 1e3 == near(29.769 + ms(result, "gate") + 3 * ms(result.layer.experts)));
  CHECK(step.tokens_per_second_per_gpu({0.5}) == 2000);
  CHECK(step.cost_per_million_tokens({0.5}, 7.2) == near(1));
  CHECK(text(step.bottleneck) == has("NIC of rank 0"));
}

TEST_CASE("an expert group inside a node keeps off the network") {
  const Simulation result = plain_step({"parallel.expert=4"});
  // Each rank sends 2 MB to each of 3 peers, at 10 GB/s.
  CHECK(ms(result, "dispatch") == near(3 * 0.6));
  CHECK(result.layer.dispatch.link_bytes[ResourceKind::nic].value == 0);
  CHECK(result.layer.dispatch.link_bytes[ResourceKind::nvlink].value == 8 * 6e6);
  CHECK(bytes(result, "expert_weights") == 3 * 2 * 3 * 500 * 100 * 2);
}

TEST_CASE("expert groups share the uplinks of their leaf switches") {
  // Three groups of two nodes under two leaves of three: only the middle one crosses.
  const Words thin = {".network={wiring: plain, nodes_per_leaf: 3, oversubscription: 12}",
                      "cluster.nodes=6", "parallel.expert=8"};
  CHECK(ms(layer(thin).dispatch) == near(16));
  // With 4 groups on leaves of one node, all do.
  CHECK(
      layer({".network={wiring: plain, nodes_per_leaf: 1}", "cluster.nodes=8", "parallel.expert=8"})
          .dispatch.link_bytes[ResourceKind::spine]
          .value == 32 * 4e6);
}

TEST_CASE("a tensor group gathers and scatters its rows around attention") {
  // Twice in each layer, a rank gets or gives 1 MB for each of 3 peers, at 10 GB/s.
  CHECK(ms(plain_step({"parallel.tensor=4"}), "tensor_parallel") == near(3 * 2 * 0.3, 0.01));
  CHECK(plain_scenario({"parallel.data=2"}).parallel.tensor == 4);
}

TEST_CASE("uneven batches take the time of the fullest rank, and count all tokens") {
  const Simulation result = plain_step({"workload.tokens_per_rank=[1000, 0, 0, 200]"});
  CHECK(ms(result, "dispatch") == near(3 * 4));
  CHECK(step_of(result).tokens_per_gpu == 300);
}

TEST_CASE("decode reads the cache, and prefill counts half of the pairs") {
  const auto attention = [](const std::string& shape, const std::string& step) {
    return simulate(
        plain_scenario({"model.moe_layers=1", "model.attention=" + shape, "step=" + step}));
  };
  const std::string gqa = "{heads: 8, kv_heads: 2, head_dim: 100";
  // 1000 requests keep 10000 keys and values of 2 x 100, in 2 bytes: 8 GB at 1000 GB/s.
  const Simulation decode = attention("{gqa: " + gqa + "}}", "{kind: decode, context: 10000}");
  CHECK(bytes(decode, "kv_cache") == 8e9);
  CHECK(ms(decode, "attention") == near(8, 0.001));
  CHECK(bytes(attention("{sliding: " + gqa + ", window: 100}}", "{kind: decode, context: 10000}"),
              "kv_cache") == 8e7);
  // Two products of 8 x 100 for each of 100000 x 50000 pairs, at 100 TFLOPS.
  CHECK(ms(attention("{gqa: " + gqa + "}}", "{kind: prefill, context: 100000}"), "attention") ==
        near(160, 0.01));
  // All 100 heads multiply with a row of 500 + 50, and then with one of 500.
  const Simulation mla =
      attention("{mla: {heads: 100, kv_rank: 500, rope_dim: 50}}", "{kind: decode, context: 1000}");
  CHECK(bytes(mla, "kv_cache") == 1000 * 1000 * 550 * 2.0);
  CHECK(ms(mla, "attention") == near(2.1));
}

TEST_CASE("DeepSeek-V3 keeps 70,272 bytes for a token, as its makers say") {
  CHECK(bytes(simulate_source("decode-step", {"step.draws=1"}), "kv_cache") ==
        128 * 4096 * 70272.0);
}

TEST_CASE("two micro-batches hide the exchange of a large batch, and slow a small one") {
  const auto gain = [](const std::string& scenario, int tokens) {
    const auto time = [&](int parts) {
      return step_of(simulate_source(scenario,
                                     {"step.draws=1", "model.moe_layers=4", "model.dense_layers=0",
                                      fmt::format("workload.tokens_per_rank={}", tokens),
                                      fmt::format("step.micro_batches={}", parts)}))
          .time;
    };
    return time(1) / time(2);
  };
  CHECK(gain("prefill-step", 16384) > 1.1);
  CHECK(gain("decode-step", 256) > 1.05);
  CHECK(gain("decode-step", 8) < 1);
}

TEST_CASE("each layer has its own loads, and replicas even them out") {
  const TempFolder folder;
  const std::string loads = folder.write(
      "loads.json",
      R"({"logical_count": [[0,0,0,0,0,0,0,0], [1,1,1,1,1,1,1,1], [9,1,1,1,1,1,1,1]]})");
  Words settings = {"model.moe_layers=2", "model.top_k=1", "workload.routing=" + loads,
                    "workload.tokens_per_rank=20000", "step.draws=5"};
  const StepResult skewed = step_of(plain_step(settings));
  CHECK(skewed.worst_imbalance == near(4.5, 0.01));
  CHECK(skewed.mean_imbalance == near(2.75, 0.01));
  CHECK(skewed.worst_time > skewed.time);

  settings.emplace_back("placement={redundant: 8, drift: 0}");
  const Simulation even = plain_step(settings);
  CHECK(step_of(even).worst_imbalance < 1.05);
  CHECK(step_of(even).time < skewed.time / 2);
  CHECK(bytes(even, "replicas") == 2 * 3 * 500 * 100 * 2);
}

TEST_CASE("what would not start says why, and its nearest shape does start") {
  const std::vector<std::tuple<Words, std::string, std::string>> cases = {
      {{"step.context=32768"}, "of memory", "workload.tokens_per_rank="},
      {{"cluster.topology=h100", "cluster.nodes=1"}, "of memory", "cluster.nodes="},
      {{"cluster={topology: h100, gpus: 4}"}, "of memory", "cluster.gpus="},
      {{"cluster.nodes=3", "placement=blocks"}, "multiple of", "placement.redundant=8"},
      {{"step.context=32768", "workload.tokens_per_rank=[128, 64]"},
       "of memory",
       "workload.tokens_per_rank=["},
      {{"cluster.topology=h100", "cluster.nodes=1", "parallel={expert: 8, data: 8}"},
       "of memory",
       "parallel.data="},
      {{"model=kimi-k2", "cluster.topology=h100", "cluster.nodes=1", "step.context=131072"},
       "of memory",
       "cluster.nodes="},
      {{"cluster.nodes=3", "cluster.gpus_per_node=6", "parallel={expert: 2, tensor: 3}",
        "model=gpt-oss-120b", "exchange.protocol=alltoall"},
       "heads",
       "parallel.tensor="},
      {{"cluster.topology=h200-efa", "exchange.protocol=deepep-v2"},
       "infiniband or roce",
       "cluster.nodes=1"},
      {{"model.hidden=7000"}, "hidden size", "model.hidden=7168"},
      {{"model.top_k=22"}, "top-k", "model.top_k="}};
  for (auto [settings, violation, advice] : cases) {
    settings.insert(settings.end(), {"step.draws=1"});
    const Simulation result = simulate_source("decode-step", settings);
    const Words nearest = nearest_of(result);
    CHECK(text(result.feasibility.violations.at(0)) == has(violation));
    CHECK(text(fmt::to_string(fmt::join(nearest, " "))) == has(advice));
    settings.insert(settings.end(), nearest.begin(), nearest.end());
    CHECK(simulate_source("decode-step", settings).feasibility.violations.empty());
  }
}

TEST_CASE("the model is never shrunk to save memory, and protocols that take a shape are named") {
  CHECK_FALSE(
      simulate_source("decode-step", {"step.draws=1", "step.reserve=149 GB"}).feasibility.nearest);
  const Feasibility start =
      simulate_source("deepseek-v3-decode", {"exchange.protocol=mega-moe"}).feasibility;
  CHECK(std::ranges::count(start.other_protocols, "deepep-low-latency") == 1);
  CHECK(std::ranges::count(start.other_protocols, "pplx") == 0);
}

TEST_CASE("a start is not promised while the cache or a library's limits are unknown") {
  CHECK(plain_step().feasibility.unchecked.back() == "the memory that attention takes");
  CHECK(simulate_source("deepseek-v3-decode", {"exchange.protocol=pplx"}).feasibility.unchecked ==
        Words{"the limits of pplx"});
  CHECK(simulate_source("deepseek-v3-decode", {}).feasibility.unchecked.empty());
}

TEST_CASE(
    "inference needs room for its worst layer, and training for each rank's sum over layers") {
  const TempFolder folder;
  const std::string loads =
      folder.write("loads.json", R"({"logical_count": [[9,1,1,1,1,1,1,1], [1,1,1,1,1,1,1,9]]})");
  const auto load_in = [&](const std::string& kind) {
    const Scenario scenario = plain_scenario(
        {"model.moe_layers=2", "model.top_k=1", "workload.routing=" + loads,
         "workload.tokens_per_rank=20000", "step={attention: 1 ms, kind: " + kind + "}"});
    return peak_load(scenario, TrafficCache(traffic_spec(scenario)));
  };
  CHECK(load_in("prefill") == near(4.5, 0.01));
  CHECK(load_in("training") == near(2.5, 0.01));
}

TEST_CASE("a few even layers stand for all, to within half a percent") {
  const auto time = [](const std::string& routing) {
    return step_of(simulate_source("decode-step", {"cluster.nodes=8", "step.draws=1",
                                                   "workload.routing=" + routing}))
        .time;
  };
  // With an exponent of 0 all experts are as likely too, but every layer is drawn.
  CHECK(time("uniform") / time("{kind: zipf, exponent: 0}") == near(1, 0.005));
}

TEST_CASE("steps with neighbouring seeds share no layer's draw") {
  CHECK(in_layer(traffic_spec(plain_scenario({"workload.seed=1"})), 1, 0).workload.routing.seed !=
        in_layer(traffic_spec(plain_scenario({"workload.seed=2"})), 0, 0).workload.routing.seed);
}

TEST_CASE("a step that cannot be costed is refused with what it lacks") {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"step=decode"}, "needs model.moe_layers"},
      {{"model.moe_layers=2", "step=decode"}, "give one layer's time"},
      {{"model.moe_layers=64", "cluster.nodes=1024", "step={kind: decode, attention: 1 ms}"},
       "set step.draws to 4 or fewer"},
      {{"model.moe_layers=2", "workload.tokens_per_rank=1",
        "step={kind: decode, attention: 1 ms, micro_batches: 2}"},
       "one token does not split"},
      {{"parallel.expert=3"}, "8 ranks do not divide into groups of 3"},
      {{"parallel={tensor: 2, data: 2}"}, "must be the cluster's 8 ranks"},
      {{"placement.redundant=3"}, "set placement.redundant to 8"},
      {{"workload.tokens_per_rank=[1, 2, 3]"}, "does not repeat evenly"},
      {{"workload.tokens_per_rank=[0]"}, "gives no rank a token"}};
  for (const auto& entry : cases)
    CHECK(text(error_of([&] { plain_scenario(entry.first); })) == has(entry.second));
}

}  // namespace
}  // namespace tokenyard::test::step_test
