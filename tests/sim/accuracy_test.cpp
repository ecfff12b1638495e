// Predictions against published times.
#include <fmt/format.h>

#include <cmath>

#include "sim/calibration/cross_validation.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::accuracy_test {
namespace {

TEST_CASE("the shipped scenarios meet DeepEP's published H800 times") {
  // deepseek-ai/DeepEP@dd758ca, docs/legacy.md. The normal mode's are its bandwidths as times.
  struct Published {
    std::string scenario;
    int nodes;
    double dispatch_us;
    double combine_us;
  };
  const std::vector<Published> published = {{"decode", 1, 77, 114},     {"decode", 2, 118, 195},
                                            {"decode", 4, 155, 273},    {"decode", 8, 173, 314},
                                            {"decode", 16, 192, 369},   {"decode", 32, 194, 360},
                                            {"prefill", 1, 1048, 1968}, {"prefill", 2, 1403, 2722},
                                            {"prefill", 4, 1887, 3723}, {"prefill", 8, 2365, 4678}};
  std::vector<double> errors;
  for (const Published& row : published) {
    Words settings = {fmt::format("cluster.nodes={}", row.nodes)};
    // The benchmark keeps a token to 4 nodes, which limits nothing on fewer than 8.
    if (row.nodes < 8) settings.emplace_back("workload.routing=uniform");
    const LayerResult result = simulate_source("deepseek-v3-" + row.scenario, settings).layer;
    errors.push_back(std::abs(
        microseconds(result.dispatch.timeline.duration - result.prepare) / row.dispatch_us - 1));
    errors.push_back(std::abs(microseconds(result.combine.timeline.duration) / row.combine_us - 1));
  }
  CHECK(quantile(errors, 0.5) < 0.06);
  CHECK(quantile(errors, 1) < 0.25);
}

TEST_CASE("the published times give the shipped constants, and meet the targets when left out" *
          needs_shared()) {
  const TempFolder folder;
  const std::string topology = folder.path() + "/fitted.yaml";
  const std::string left_out = folder.path() + "/left-out.csv";
  REQUIRE(run_command({PROGRAM, "calibrate", shared("measurements/exchange.csv"),
                       shared("measurements/collectives.csv"), shared("measurements/experts.csv"),
                       "-o", topology, "--left-out", left_out})
              .status == 0);

  for (const std::string system : {"a100", "h200-efa", "gb300"}) {
    Node document = parse_document(read_file(topology), topology, "");
    document.child("base", {}).text = system;
    const Constants fitted = topology_from(document).constants;
    const Constants shipped = topology_from({{"test"}, "", system}).constants;
    for (std::size_t id = 0; id < fitted.size(); ++id) {
      INFO(fitted[id].name);
      CHECK(shipped[id].value == near(fitted[id].value, 0.02));
    }
  }

  std::map<std::string, std::vector<double>> errors;
  std::map<std::string, double> held;
  for (const auto& row : read_csv(left_out)) {
    const double measured = std::stod(row.at("time_us"));
    errors[row.at("table")].push_back(std::abs(std::stod(row.at("predicted_us")) / measured - 1));
    if (measured >= std::stod(row.at("low_us")) && measured <= std::stod(row.at("high_us")))
      ++held[row.at("table")];
  }
  for (const auto& [table, median, ninetieth] :
       {std::tuple{"exchange", 0.06, 0.2}, {"collectives", 0.09, 0.28}, {"experts", 0.06, 0.18}}) {
    REQUIRE(errors[table].size() > 500);
    CHECK(quantile(errors[table], 0.5) <= median);
    CHECK(quantile(errors[table], 0.9) <= ninetieth);
    CHECK(held[table] >= 0.8 * real(std::ssize(errors[table])));
  }
}

}  // namespace
}  // namespace tokenyard::test::accuracy_test
