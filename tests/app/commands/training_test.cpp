// Training as a user meets it: its result, its trace, and tables of runs.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/quantile.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::training_commands_test {
namespace {

const std::string small =
    "model: qwen3-30b-a3b\ncluster: {topology: h100, gpus: 16}\n"
    "parallel: {pipeline: 2, virtual_stages: 2, expert: 8}\nexchange: {protocol: deepep}\n"
    "step: {kind: training, context: 4096, global_batch: 64, recompute: moe_act}\n";
const std::string headings =
    "id,model,gpu,gpus,seq_len,global_batch,pp,vp,ep,dispatcher,recompute,tokens_per_s_per_gpu\n";

nlohmann::json result_of(const std::string& scenario, const Words& settings = {}) {
  return nlohmann::json::parse(simulation_report(scenario, settings).json);
}

double rate_in(const nlohmann::json& result) { return result["step"]["tokens_per_second_per_gpu"]; }

TEST_CASE("a batch in sequences and the same one in tokens give the same step") {
  const TempFolder folder;
  const std::string scenario = folder.write("own.yaml", small);
  const nlohmann::json result = result_of(scenario);
  CHECK(result["tokens_per_rank"] == 4096);
  CHECK(result["step"]["accumulation"] == 8);
  CHECK(result["memory"]["stage_bytes"][0] == result["memory"]["total_bytes"]);
  CHECK(result_of(scenario, {"workload.tokens_per_rank=4096"}) == result);
  CHECK(
      result_of(scenario,
                {"workload.tokens_per_rank=4096",
                 "step={kind: training, context: 4096, accumulation: 8, recompute: [moe_act]}"}) ==
      result);
  CHECK(text(error_of([&] { result_of(scenario, {"workload.tokens_per_rank=5000"}); })) ==
        has("whole sequences"));
}

TEST_CASE("each number of a training step that a search may rank is a field of its JSON") {
  const nlohmann::json result = result_of("qwen3-training");
  for (const auto& [name, metric] : metrics_of(simulate_source("qwen3-training", {}))) {
    std::string path = "/" + name;
    std::ranges::replace(path, '.', '/');
    INFO(name);
    CHECK(result.at(nlohmann::json::json_pointer(path)).get<double>() == near(metric.value));
  }
}

TEST_CASE("the trace has a track for each stage, with each pass through each chunk") {
  const TempFolder folder;
  const auto trace =
      nlohmann::json::parse(simulation_report(folder.write("own.yaml", small), {}).trace());
  Named<Index> counts;
  for (const auto& event : trace["traceEvents"])
    ++counts[(event["ph"] == "M" ? event["args"] : event)["name"].get<std::string>()];
  CHECK(counts["forward"] == 8 * 4);
  CHECK(counts["backward"] == 8 * 4);
  CHECK(counts["stage 1"] == 1);
}

TEST_CASE("route takes one layer of a pipelined job") {
  const TempFolder folder;
  const Outcome outcome =
      run_program({"route", folder.write("own.yaml", small), "--gate", "none", "--steps", "1"});
  CHECK(text(outcome.out) == has("4096 tokens per rank"));
  CHECK(text(outcome.out) == has("deepep-normal"));
}

TEST_CASE(
    "validate predicts a run of training as simulate does, and goes on past one that it cannot") {
  const TempFolder folder;
  const std::string table =
      folder.write("runs.csv", headings +
                                   "odd,qwen3-30b-a3b,h100,16,4096,64,3,,8,deepep,moe_act,\n"
                                   "=sum,qwen3-30b-a3b,h100,16,4096,64,2,2,8,deepep,moe_act,\n"
                                   "large,qwen3-30b-a3b,h100,16,32768,64,2,2,8,deepep,none,\n"
                                   "unsaid,qwen3-30b-a3b,h100,16,32768,64,2,2,8,,,\n");
  const Outcome outcome = run_program({"validate", table, "--format", "csv"});
  const auto rows = read_csv(folder.write("out.csv", outcome.out));
  REQUIRE(rows.size() == 4);
  CHECK(rows[0].at("predicted_tokens_per_s_per_gpu").empty());
  CHECK(text(outcome.err) == has("runs.csv:2:"));
  CHECK(rows[1].at("id") == "'=sum");
  const nlohmann::json same = result_of(folder.write("own.yaml", small));
  CHECK(std::stod(rows[1].at("predicted_tokens_per_s_per_gpu")) == near(rate_in(same), 1e-5));
  const nlohmann::json& memory = same["memory"];
  CHECK(std::stod(rows[1].at("predicted_peak_memory_gib")) * 0x1p30 ==
        near(memory["total_bytes"].get<double>() - 4e9 -
                 memory["bytes"]["library_buffers"].get<double>(),
             1e-5));
  CHECK(rows[2].at("fits") == "false");
  CHECK(rows[3].at("fits") == "true");
  CHECK(text(run_program({"inspect", table}).out) == has("training"));
}

TEST_CASE("one run of training pulls the prediction for another batch toward it") {
  const TempFolder folder;
  const std::string scenario = folder.write("own.yaml", small);
  const std::string ours = folder.path() + "/ours.yaml";
  const std::string table = folder.write(
      "runs.csv", fmt::format("{}a,qwen3-30b-a3b,h100,16,4096,64,2,2,8,deepep,moe_act,{}\n",
                              headings, rate_in(result_of(scenario)) / 1.3));
  REQUIRE(run_program({"calibrate", table, "-o", ours}).status == 0);
  CHECK(rate_in(result_of(scenario, {"step.global_batch=512"})) /
            rate_in(result_of(scenario, {"step.global_batch=512", "cluster.topology=" + ours})) ==
        near(1.3, 0.1));
  // Serving keeps its own constants.
  CHECK(result_of("decode-step", {"cluster.topology=" + ours})["step"] ==
        result_of("decode-step", {"cluster.topology=h100"})["step"]);
}

TEST_CASE(
    "the published runs of training give the shipped constants, and meet the targets when left "
    "out" *
    doctest::skip(is_sanitized || needs_shared().data)) {
  const TempFolder folder;
  const std::string fitted = folder.path() + "/fitted.yaml";
  const std::string left_out = folder.path() + "/left-out.csv";
  REQUIRE(run_program({"calibrate", shared("measurements/end-to-end/training.csv"), "-o", fitted,
                       "--left-out", left_out})
              .status == 0);
  for (const std::string system : {"h100", "gb300"}) {
    Node document = parse_document(read_file(fitted), fitted, "");
    document.child("base", {}).text = system;
    const Constants own = topology_from(document).constants;
    const Constants shipped = topology_from({{"test"}, "", system}).constants;
    for (std::size_t id = 0; id < own.size(); ++id)
      CHECK_MESSAGE(shipped[id].value == near(own[id].value, 0.02), own[id].name);
  }
  Named<std::vector<double>> errors;
  std::set<std::string> too_large;
  for (const auto& row : read_csv(left_out)) {
    const auto error_in = [&](const std::string& column) {
      return std::abs(std::stod(row.at("predicted_" + column)) / std::stod(row.at(column)) - 1);
    };
    errors[row.at("left_out_by")].push_back(error_in("tokens_per_s_per_gpu"));
    if (!row.at("peak_memory_gib").empty()) CHECK(error_in("peak_memory_gib") < 0.08);
    if (row.at("fits") != "true") too_large.insert(row.at("id"));
  }
  // One run kept its activations on the host, which is not modelled.
  CHECK(too_large.size() == 1);
  for (const char* way : {"model", "gpu", "layout"}) {
    INFO(way);
    CHECK(errors[way].size() == 75);
    CHECK(quantile(errors[way], 0.5) <= 0.12);
    CHECK(quantile(errors[way], 0.9) <= 0.3);
  }
}

}  // namespace
}  // namespace tokenyard::test::training_commands_test
