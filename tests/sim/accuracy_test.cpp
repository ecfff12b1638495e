// Predictions against published times.
#include <fmt/format.h>

#include <cmath>

#include "app/formats/calibration.h"
#include "app/formats/measured_runs.h"
#include "core/quantile.h"
#include "sim/calibration/run_fit.h"
#include "sim/serving/engine_limits.h"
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

struct Target {
  std::string table;
  double median;
  double ninetieth;
};

const std::vector<Target> targets = {{"exchange", 0.08, 0.23},
                                     {"collectives", 0.07, 0.25},
                                     {"experts", 0.06, 0.18},
                                     {"operators/moe_local", 0.08, 0.26},
                                     {"operators/gemm", 0.07, 0.24},
                                     {"operators/attention", 0.07, 0.24},
                                     {"operators/attention_block", 0.09, 0.3},
                                     {"operators/quantize", 0.1, 0.3}};

TEST_CASE("the published times give the shipped constants, and meet the targets when left out" *
          doctest::skip(is_sanitized || needs_shared().data)) {
  const TempFolder folder;
  const std::string topology = folder.path() + "/fitted.yaml";
  const std::string left_out = folder.path() + "/left-out.csv";
  Words command = {PROGRAM, "calibrate", "-o", topology, "--left-out", left_out};
  for (const Target& target : targets)
    command.push_back(shared("measurements/" + target.table + ".csv"));
  const auto outcome = run_command(command);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.err.find("is not read") == std::string::npos);
  CHECK(outcome.err.find("not predicted") == std::string::npos);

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
  for (const auto& [path, median, ninetieth] : targets) {
    const std::string table = path.substr(path.find('/') + 1);
    INFO(table);
    // Every row is left out in at least two ways.
    CHECK(errors[table].size() >= 2 * read_csv(shared("measurements/" + path + ".csv")).size());
    CHECK(quantile(errors[table], 0.5) <= median);
    CHECK(quantile(errors[table], 0.9) <= ninetieth);
    CHECK(held[table] >= 0.8 * real(std::ssize(errors[table])));
  }
}

TextFile published_runs() {
  const std::string path = shared("measurements/end-to-end/serving.csv");
  return {path, read_file(path)};
}

void check_run_errors(const std::vector<MeasuredRun>& runs,
                      const std::vector<RunOutcome>& outcomes) {
  const auto error = [&](RunFigures::Figure figure, double level) {
    std::vector<double> errors;
    for (const RunOutcome& own : outcomes) {
      if (const auto ratio = ratio_to_measured(runs[own.row], own.figures, figure))
        errors.push_back(std::abs(*ratio - 1));
    }
    REQUIRE(errors.size() > outcomes.size() / 2);
    return quantile(errors, level);
  };
  for (const auto figure : {RunFigures::tpot_mean, RunFigures::throughput}) {
    CHECK(error(figure, 0.5) < 0.12);
    CHECK(error(figure, 0.9) < 0.35);
  }
  CHECK(error(RunFigures::ttft_median, 0.5) < 0.3);
}

TEST_CASE("no published run breaks a limit of its engine" * needs_shared()) {
  std::set<std::string> warnings;
  for (const MeasuredRun& run :
       read_runs({published_runs()}, {std::make_shared<InputFiles>()}, warnings)) {
    for (const Pool& pool : run.deployment.pools) {
      const SchedulerRules rules{.max_batch_tokens = pool.max_batch_tokens.value_or(1),
                                 .speculation = run.deployment.speculation};
      for (const std::string& line : broken_engine_limits(pool, rules, 1))
        FAIL_CHECK(run.id << ": " << line);
    }
  }
}

TEST_CASE("the published runs give the shipped constants, and meet the targets when left out" *
          doctest::skip(std::getenv("TOKENYARD_LONG_TESTS") == nullptr || needs_shared().data)) {
  std::set<std::string> warnings;
  const auto inputs = std::make_shared<InputFiles>();
  std::vector<MeasuredRun> runs = read_runs({published_runs()}, {inputs}, warnings);
  std::erase_if(runs, [](const MeasuredRun& run) { return !run.is_measured(); });
  const Topology& topology = runs[0].topology();
  const RunFit fit = calibrate(runs, *topology.calibration, default_calibration(), [](Index) {});
  Topology fitted = topology;
  apply(std::make_shared<const Calibration>(fit.calibration), fitted);
  for (std::size_t id = 0; id < fitted.constants.size(); ++id) {
    INFO(fitted.constants[id].name);
    CHECK(topology.constants[id].value == near(fitted.constants[id].value, 0.25));
  }
  check_run_errors(runs, fit.left_out);
}

TEST_CASE("every twelfth published run is predicted as well as the targets ask" *
          doctest::skip(is_sanitized || needs_shared().data)) {
  std::set<std::string> warnings;
  const auto inputs = std::make_shared<InputFiles>();
  std::vector<MeasuredRun> runs;
  Index number = 0;
  for (MeasuredRun& run : read_runs({published_runs()}, {inputs}, warnings)) {
    CHECK_FALSE(run.fault.has_value());
    if (number++ % 12 == 0) runs.push_back(std::move(run));
  }
  std::vector<std::optional<InputError>> failures;
  check_run_errors(runs, predict(runs, failures));
  CHECK(std::ranges::none_of(failures, [](const auto& own) { return own.has_value(); }));
}

}  // namespace
}  // namespace tokenyard::test::accuracy_test
