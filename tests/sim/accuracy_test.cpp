// Predictions against published times. These print the tables of docs/accuracy.md.
#include <fmt/format.h>

#include <cmath>

#include "app/simulate.h"
#include "tests/support/support.h"

namespace tokenyard::test {
namespace {

using Row = std::map<std::string, std::string>;

/// Relative errors by the name of a set of rows.
class Errors {
 public:
  void add(const std::string& set, const Phase& phase, double measured_us) {
    sets_[set].push_back(std::abs(microseconds(phase.timeline.duration) / measured_us - 1));
  }

  void check(std::size_t sets, double most_median) {
    CHECK(sets_.size() == sets);
    for (auto& [name, errors] : sets_) {
      std::ranges::sort(errors);
      const double median = (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2;
      fmt::print("{}: {} rows, median error {:.1f}%, worst {:.0f}%\n", name, errors.size(),
                 100 * median, 100 * errors.back());
      CHECK(median <= most_median);
    }
  }

 private:
  std::map<std::string, std::vector<double>> sets_;
};

const Row presets = {{"h800", "h800-ib"}, {"h100", "h100-ib"}, {"gb200", "gb200-nvl72"}};

LayerResult predict(const Row& row, Words settings) {
  const Index ranks = std::stoi(row.at("ranks"));
  const Index per_node = std::min<Index>(ranks, row.at("system") == "gb200" ? 4 : 8);
  settings.push_back(fmt::format("cluster={{topology: {}, nodes: {}, gpus_per_node: {}}}",
                                 presets.at(row.at("system")), ranks / per_node, per_node));
  if (row.contains("nic_gbps") && row.at("nic_gbps") != "0") {
    settings.push_back("cluster.topology.nic.bandwidth=" + row.at("nic_gbps") + " Gb/s");
  }
  if (row.contains("routing")) {
    const std::string routing = row.at("routing").substr(0, row.at("routing").find(':'));
    settings.push_back("workload.routing=" + routing);
    settings.push_back("workload.tokens_per_rank=" + row.at("tokens_per_rank"));
    for (const std::string key : {"hidden", "experts", "top_k"})
      settings.push_back("model." + key + "=" + row.at(key));
  }
  return simulate("deepseek-v3-decode", settings).result;
}

Phase predict_exchange(const Row& row, Words settings) {
  settings.push_back("exchange.protocol=" + row.at("protocol"));
  settings.push_back("exchange." + row.at("phase") + "_dtype=" + row.at("dtype"));
  // DeepEP's tests use 24 SMs unless told otherwise.
  settings.push_back("exchange.sms=" + (row.at("sms").empty() ? "24" : row.at("sms")));
  const LayerResult result = predict(row, settings);
  return row.at("phase") == "dispatch" ? result.dispatch : result.combine;
}

TEST_SUITE("accuracy") {
  TEST_CASE("the shipped scenarios meet DeepEP's published H800 times") {
    // deepseek-ai/DeepEP@dd758ca, docs/legacy.md. The normal mode's are its bandwidths as times.
    struct Published {
      std::string scenario;
      int nodes;
      double dispatch_us;
      double combine_us;
    };
    const std::vector<Published> published = {
        {"decode", 1, 77, 114},     {"decode", 2, 118, 195},    {"decode", 4, 155, 273},
        {"decode", 8, 173, 314},    {"decode", 16, 192, 369},   {"decode", 32, 194, 360},
        {"prefill", 1, 1048, 1968}, {"prefill", 2, 1403, 2722}, {"prefill", 4, 1887, 3723},
        {"prefill", 8, 2365, 4678}};
    Errors errors;
    for (const Published& row : published) {
      Words settings = {fmt::format("cluster.nodes={}", row.nodes)};
      // The benchmark keeps a token to 4 nodes, which limits nothing on fewer than 8.
      if (row.nodes < 8) settings.emplace_back("workload.routing=uniform");
      const LayerResult result = simulate("deepseek-v3-" + row.scenario, settings).result;
      fmt::print("{}, {} ranks: dispatch {:.0f} us, combine {:.0f} us\n", row.scenario,
                 8 * row.nodes, microseconds(result.dispatch.timeline.duration),
                 microseconds(result.combine.timeline.duration));
      errors.add(row.scenario, result.dispatch, row.dispatch_us);
      errors.add(row.scenario, result.combine, row.combine_us);
    }
    errors.check(2, 0.15);
  }

  TEST_CASE("so does DeepSeek-V3's own config.json" * needs_shared()) {
    Errors errors;
    for (const Row& row : read_csv(shared("measurements/exchange.csv"))) {
      if (row.at("source") != "deepep-v1") continue;
      errors.add(row.at("protocol"),
                 predict_exchange(row, {"model=" + shared("inputs/models/deepseek-v3.json")}),
                 std::stod(row.at("time_us")));
    }
    errors.check(2, 0.15);
  }

  TEST_CASE("the median error of DeepEP on the other presets is within a fifth" * needs_shared()) {
    Errors errors;
    for (const Row& row : read_csv(shared("measurements/exchange.csv"))) {
      if (!row.at("source").starts_with("aic-deepep") || !presets.contains(row.at("system")))
        continue;
      errors.add(fmt::format("{} on {}, {}", row.at("protocol"), row.at("system"),
                             row.at("nodes") == "1" ? "one node" : "several nodes"),
                 predict_exchange(row, {}), std::stod(row.at("time_us")));
    }
    errors.check(5, 0.2);
  }

  TEST_CASE("the median error of alltoall is within a fifth" * needs_shared()) {
    Errors errors;
    for (const Row& row : read_csv(shared("measurements/collectives.csv"))) {
      if (row.at("collective") != "all_to_all" || row.at("library") != "nccl" ||
          !presets.contains(row.at("system"))) {
        continue;
      }
      // Balanced top-1 routing with one expert for each rank is an even all-to-all.
      const Index tokens =
          std::max<Index>(std::stoi(row.at("ranks")), std::stoll(row.at("bytes")) >> 20);
      const Words settings = {
          fmt::format("model={{hidden: {}, experts: {}, top_k: 1, expert_intermediate: 1}}",
                      std::stoll(row.at("bytes")) / tokens / 2, row.at("ranks")),
          fmt::format("workload={{tokens_per_rank: {}, routing: balanced}}", tokens),
          "exchange={protocol: alltoall}"};
      errors.add("alltoall on " + row.at("system"), predict(row, settings).dispatch,
                 std::stod(row.at("time_us")));
    }
    errors.check(2, 0.2);
  }

  TEST_CASE("the median error of the experts is within a fifth" * needs_shared()) {
    Errors errors;
    for (const Row& row : read_csv(shared("measurements/experts.csv"))) {
      if (!row.at("kernel").starts_with("deepgemm") || !presets.contains(row.at("system")) ||
          row.at("routing").starts_with("power-law")) {
        continue;
      }
      const Words settings = {"model.expert_intermediate=" + row.at("intermediate"),
                              "model.expert_dtype=" + row.at("dtype")};
      errors.add(row.at("kernel") + " on " + row.at("system"), predict(row, settings).experts,
                 std::stod(row.at("time_us")));
    }
    errors.check(4, 0.2);
  }
}

}  // namespace
}  // namespace tokenyard::test
