#include <nlohmann/json.hpp>
#include <sstream>

#include "app/reports/simulation.h"
#include "sim/planning/simulation.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::plan_test {
namespace {

Json plan_of(const std::string& yaml, const Words& settings = {},
             const TempFolder& folder = TempFolder()) {
  std::ostringstream log;
  return Json::parse(plan_report(folder.write("a.yaml", yaml), settings, log).json);
}

Json search(const std::string& block, const Words& settings = {}) {
  return plan_of("base: deepseek-v3-decode\nsearch:\n" + block, settings);
}

/// The best one's choice, which must be no tie.
std::string winner(const Json& found, const std::string& key) {
  CHECK(found.at("ranking").at(1).at("place") == 2);
  return found["ranking"][0].at("choices").at(key);
}

TEST_CASE("low-latency mode wins at small batches and normal mode at large ones") {
  const std::string block = R"(
    exchange.protocol: [deepep-normal, deepep-low-latency]
    workload.tokens_per_rank: [448, 16, 128])";
  const auto at = [&](const std::string& tokens) {
    const Json found =
        search(block, {"workload.tokens_per_rank=" + tokens, "workload.routing=group-limited"});
    CHECK(found.at("rejected").empty());
    return found.at("candidates").at(0).at("protocol");
  };
  CHECK(at("16") == "deepep-low-latency");
  CHECK(at("448") == "deepep-normal");
  const Json crossovers = search(block, {"workload.routing=group-limited"}).at("crossovers");
  REQUIRE(crossovers.size() == 1);
  CHECK(crossovers[0].at("before") == "deepep-low-latency");
  CHECK(crossovers[0].at("after") == "deepep-normal");
  CHECK(crossovers[0].at("to") == 448);
  CHECK(crossovers[0].at("forced") == false);
}

TEST_CASE("an NVL72 rack beats InfiniBand at 64 ranks, with the same GPUs") {
  const Json found = search(R"(
    cluster.topology: [{base: gb200, nvlink: {domain: 4}}, gb200-nvl72])",
                            {"cluster.nodes=16"});
  CHECK(found.at("candidates").at(1).at("ranks") == 64);
  CHECK(winner(found, "cluster.topology") == "gb200-nvl72");
}

TEST_CASE("replicas help under skew, and not without it") {
  const std::string block = "  placement.redundant: [0, 64]";
  CHECK(winner(search(block, {"cluster.nodes=8", "workload.routing={kind: zipf, exponent: 0.7}"}),
               "placement.redundant") == "64");
  CHECK(search(block, {"cluster.nodes=8"})["ranking"][0]["choices"]["placement.redundant"] == "0");
}

TEST_CASE("replicas help under real skew, and less if they were fitted on other loads" *
          needs_shared()) {
  const std::string loads = shared("inputs/loads/deepseek-v3-");
  const auto time = [&](Words settings) {
    settings.insert(settings.end(), {"cluster.nodes=8", "step.draws=1",
                                     "workload.routing=" + loads + "prefill-in1024.json"});
    return simulate_source("decode-step", settings).time().value;
  };
  const double stale =
      time({"placement={redundant: 64, fitted_on: " + loads + "decode-in2000-out100.json}"});
  CHECK(time({"placement={redundant: 64, drift: 0}"}) < 0.95 * stale);
  // The default drift costs about what another dump does.
  CHECK(time({"placement.redundant=64"}) == near(stale, 0.08));
  CHECK(time({"placement.redundant=64"}) < 0.8 * time({}));
}

TEST_CASE("a placement is fitted on one file and judged on another, both beside the scenario") {
  const TempFolder folder;
  folder.write("today.json", R"({"logical_count": [[5000, 1000, 1000, 1000]]})");
  folder.write("monday.json", R"({"logical_count": [[1000, 1000, 1000, 5000]]})");
  const Json found = plan_of(R"(
model: {hidden: 1024, experts: 4, top_k: 1, expert_intermediate: 512}
cluster: {topology: h100, nodes: 1}
placement: {redundant: 4}
workload: {tokens_per_rank: 8000, routing: today.json}
exchange: {protocol: alltoall}
search: {placement.fitted_on: [monday.json, today.json]})",
                             {}, folder);
  // Five copies share 5/8 of the tokens, or else one rank of eight has them all.
  CHECK(found["candidates"][0]["imbalance"]["ranks"]["max_over_mean"] == near(1, 0.04));
  CHECK(found["candidates"][1]["imbalance"]["ranks"]["max_over_mean"] == near(5, 0.04));
}

TEST_CASE("each candidate and each what-if is what simulate gives, and the best is first") {
  const TempFolder folder;
  const Json found = plan_of(R"(
base: decode-step
model: {base: deepseek-v3, moe_layers: 2}
step: {draws: 2, price_per_gpu_hour: 2}
search:
  minimize: step.cost_per_million_tokens
  cluster.nodes: [1, 2]
  workload.routing: [uniform, {kind: zipf, exponent: 0.5}]
  workload.seed: [1, 2]
  variants:
    - {step.micro_batches: 2, exchange.protocol: deepep-normal}
    - {cluster.topology: gb200, workload: {tokens_per_rank: 64}}
    - {placement.redundant: 16}
    - {})",
                             {}, folder);
  const auto check_equal = [&](const Json& entry, const Json& result) {
    CHECK(simulation_json(simulate_source(folder.path() + "/a.yaml", entry.at("settings"))) ==
          result);
  };
  REQUIRE(found.at("candidates").size() == 32);
  double last = 0;
  for (std::size_t i = 0; i < 32; ++i) {
    check_equal(found["ranking"][i], found["candidates"][i]);
    const double cost = found["candidates"][i]["step"]["cost_per_million_tokens"];
    CHECK(cost >= std::exchange(last, cost));
  }
  CHECK(found.at("what_if").size() >= 5);
  for (const Json& entry : found["what_if"]) {
    if (!entry["result"].is_null()) check_equal(entry, entry["result"]);
  }
}

TEST_CASE("each rejected candidate says why, and the closest comes first") {
  const Json found = plan_of(R"(
base: decode-step
step: {draws: 1}
search:
  at_most: {step.time_us: 1 ms}
  variants:
    - {cluster.nodes: 3}
    - {cluster.nodes: 1, cluster.topology: h100}
    - {workload.tokens_per_rank: 64}
    - {workload.tokens_per_rank: 8}
    - {parallel.expert: 24})");
  CHECK(found.at("candidates").empty());
  const Json& rejected = found.at("rejected");
  REQUIRE(rejected.size() == 5);
  CHECK(rejected[0]["choices"]["workload.tokens_per_rank"] == "8");
  const Words causes = {"over the limit of 1", "over the limit of 1", "GB", "24", "a.yaml:11:"};
  for (std::size_t i = 0; i < causes.size(); ++i)
    CHECK(text(rejected[i].at("reasons").at(0)) == has(causes[i]));
}

TEST_CASE("limits hold from both sides, and a thin margin is marked and not recommended") {
  const double time = simulate_source("deepseek-v3-decode", {}).time().value;
  const Json found = search(R"(
    maximize: tokens_per_rank
    at_least: {tokens_per_rank: 32}
    workload.tokens_per_rank: [16, 32, 128, 256])",
                            {"search.at_most.layer.time_us=" + std::to_string(1.01 * time) + " s"});
  REQUIRE(found.at("candidates").size() == 2);
  CHECK(found["candidates"][0]["tokens_per_rank"] == 128);
  CHECK(found["ranking"][0]["sure"] == false);
  CHECK(found["ranking"][1]["sure"] == true);
  CHECK(found["ranking"][1]["pareto"] == true);
  std::map<std::string, Json> holds;
  for (const Json& entry : found.at("what_if")) holds[entry["name"]] = entry["holds"];
  // The mishaps are those of the one with a margin.
  CHECK(found["recommended"] == 1);
  CHECK(holds.at("one NIC is lost") == true);
  CHECK(holds.at("one GPU's NVLink at half speed") == true);
}

TEST_CASE("seeds differ by less than the model's error, and so tie") {
  const Json found = search("  workload.seed: [1, 2, 3]");
  CHECK(found["candidates"][0]["layer"]["time_us"] < found["candidates"][2]["layer"]["time_us"]);
  CHECK(found["ranking"][2]["place"] == 1);
}

TEST_CASE("a setting pins a searched key, and can change the search") {
  const std::string block = "  cluster.nodes: [1, 2, 2]\n  workload.seed: [1, 2, 3]";
  const auto count = [&](const Words& settings) {
    return search(block, settings)["ranking"].size();
  };
  CHECK(count({}) == 6);
  CHECK(count({"search.workload.seed=none"}) == 2);
  CHECK(count({"search.cluster.nodes=[1, 2, 4]"}) == 9);
  const Json pinned = search(block, {"cluster.nodes=8"});
  CHECK(pinned["candidates"].size() == 3);
  CHECK(pinned["candidates"][2]["nodes"] == 8);
}

TEST_CASE("a mistake in a search is an error with its place, and no rejected candidate") {
  std::string hundred = "[1";
  for (int i = 2; i <= 101; ++i) hundred += ", " + std::to_string(i);
  hundred += "]";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "nothing to search"},
      {"  cluster.nodes: 4", "a.yaml:3:18: search.cluster.nodes must be a list"},
      {"  cluster.nodes: []", "must be a list"},
      {"  cluster.nodes: [4, -1]", "a.yaml:3:22: cluster.nodes must be from 1"},
      {"  cluster.node: [4]", R"(did you mean "nodes"?)"},
      {"  minimise: layer.time_us", R"(did you mean "minimize"?)"},
      {"  exchange.protocol: [pplx, pplz]", R"(a.yaml:3:29: unknown protocol "pplz")"},
      {"  minimize: layer.time", R"(did you mean "layer.time_us"?)"},
      {"  minimize: step.time_us", "needs a whole step"},
      {"  minimize: ranks\n  maximize: ranks", "one goal"},
      {"  at_most: {layer.time_us: 50 GB}", "a.yaml:3:28"},
      {"  at_most: 50 ms", "must hold figures"},
      {"  cluster.nodes: [1]\n  variants: [{cluster.nodes: 2}]", "in variants too"},
      {"  workload.seed: " + hundred + "\n  cluster.nodes: " + hundred, "10201 candidates"},
      {"  cluster.nodes: [1024]\n  workload.tokens_per_rank: [15000, 16000, 16384]\n  "
       "workload.seed: " +
           hundred + "\n  model.top_k: [5, 6, 7, 8]",
       "1212 candidates of this search would take"},
      {"  cluster.nodes: [32]\n  model.top_k: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]\n  "
       "simulation.solver: [max-min]\n  model.hidden: [2048, 2560, 4096, 5120, 7168]\n  "
       "workload.seed: " +
           hundred,
       "simulation.solver: bound"},
  };
  for (const auto& one : cases)
    CHECK(text(error_of([&] { search(one.first); })) == has(one.second));
}

void add_numbers(const Json& json, const std::string& prefix, Named<double>& numbers) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_object()) add_numbers(value, prefix + key + ".", numbers);
    if (value.is_number()) numbers[prefix + key] = value;
  }
}

TEST_CASE("a search can aim at every number of the JSON result, and at no other") {
  const Words step = {"step.draws=2", "model.moe_layers=2", "step.price_per_gpu_hour=2",
                      "model.latent=2048"};
  const Words recorded = {"model=" SOURCE_ROOT "/examples/inputs/config.json",
                          "workload.routing=" SOURCE_ROOT "/examples/inputs/loads.json"};
  for (const Simulation& result :
       {simulate_source("decode-step", step), simulate_source("deepseek-v3-decode", recorded)}) {
    Named<double> printed;
    add_numbers(simulation_json(result), "", printed);
    const Metrics metrics = metrics_of(result);
    CHECK(metrics.size() == printed.size());
    for (const auto& [name, value] : printed) CHECK(metrics.at(name).value == value);
    CHECK(metrics.at("ranks").error == 0);
    CHECK(metrics.at("layer.time_us").error ==
          near(printed["layer.high_us"] / printed["layer.time_us"] - 1));
  }
}

}  // namespace
}  // namespace tokenyard::test::plan_test
