// Serving as a user meets it: traces, benchmarks' results, tables and reports.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/importers/request_trace.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::serving_commands_test {
namespace {

const std::string small =
    "model: gpt-oss-20b\ncluster: {topology: h100, gpus: 1}\nserving:\n  engine: vllm\n"
    "  requests: {input_tokens: 1000, output_tokens: 100, spread: 0.2, concurrency: 8}\n";

nlohmann::json served(const std::string& scenario, const Words& settings = {}) {
  return nlohmann::json::parse(simulation_report(scenario, settings).json)["serving"];
}

std::string trace_in(const std::string& contents) {
  Warnings warnings;
  std::string all;
  for (const sim::Request& own : read_request_trace({"trace", contents}, warnings))
    all += fmt::format("{:.3f}:{}>{} ", own.arrival.value, own.input_tokens, own.output_tokens);
  return all;
}

TEST_CASE("each publisher's trace gives the same requests") {
  for (const char* contents :
       {"{\"timestamp\": 1000, \"input_length\": 70, \"output_length\": 5, \"hash_ids\": "
        "[0]}\r\n\r\n"
        "{\"timestamp\": 2500, \"input_length\": 9, \"output_length\": 1, \"hash_ids\": []}",
        "timestamp,input_length,output_length\n2500,9,1\n1000,70,5\n",
        "arrival_s;input_tokens;output_tokens\n0;70;5\n1,5;9;1\n",
        "TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 23:59:59.0000000,70,5\n2023-11-17 "
        "01:00:00.5+01:00,9,1\n",
        "Timestamp,Model,Request tokens,Response tokens\n5,a,70,5\n6,a,33,0\n6.5,a,9,1\n"}) {
    CHECK(trace_in(contents) == "0.000:70>5 1.500:9>1 ");
  }
}

TEST_CASE("a bad line of a trace is named") {
  const std::string good = "{\"timestamp\": 0, \"input_length\": 70, \"output_length\": 5}\n";
  for (const auto& [contents, cause] : std::vector<std::pair<std::string, std::string>>{
           {good + R"({"timestamp": 1, "input_len)", "trace:2:1: this line is not valid JSON"},
           {good + R"({"timestamp": 1, "input_length": 7})",
            "trace:2:1: this row has no output_length"},
           {good + R"({"timestamp": 1, "input_length": -7, "output_length": 5})",
            "trace:2:1: input_length must be from 0"},
           {R"({"timestamp": null, "input_length": 7, "output_length": 5})",
            "trace:1:1: this row has no timestamp"},
           {"arrival_s,input_tokens,output_tokens\n0,70,5\n1,x,5\n", "trace:3:3"},
           {"timestamp,input_tokens,output_tokens\n0,70,5\n", "needs arrival_s or arrival_ms"},
           {"arrival_s,input_tokens,output_tokens\n", "has no request"}}) {
    CHECK(text(error_of([&own = contents] { trace_in(own); })) == has(cause));
  }
}

TEST_CASE("a trace is found beside its scenario, and a rate scales its times") {
  const TempFolder folder;
  folder.write("load.csv", "arrival_s,input_tokens,output_tokens\n0,70,5\n50,70,5\n100,70,5\n");
  const std::string scenario =
      folder.write("own.yaml", small.substr(0, small.find("  requests")) +
                                   "  max_running_requests: 4\n  requests: {trace: load.csv}\n");
  CHECK(served(scenario)["duration_us"].get<double>() == near(100e6, 0.01));
  CHECK(served(scenario, {"serving.requests.rate=0.1"})["duration_us"].get<double>() ==
        near(20e6, 0.01));
}

TEST_CASE("equal seeds give equal bytes on any number of cores, and another seed does not") {
  const TempFolder folder;
  const Words command = {"simulate", folder.write("own.yaml", small), "--format", "json"};
  const std::string first = run_program(command).out;
  Words on_one_core = {"taskset", "1", PROGRAM};
  on_one_core.insert(on_one_core.end(), command.begin(), command.end());
  CHECK(text(first) == has("\"tpot_us\""));
  CHECK(run_command(on_one_core).out == first);
  CHECK(served(command[1], {"workload.seed=2"})["tpot_us"] !=
        nlohmann::json::parse(first)["serving"]["tpot_us"]);
}

TEST_CASE("goodput counts the requests that keep both limits") {
  const TempFolder folder;
  const std::string scenario = folder.write("own.yaml", small);
  const nlohmann::json plain = served(scenario);
  const nlohmann::json half =
      served(scenario, {fmt::format("serving.slo={{tpot: {} us, ttft: 100 s}}",
                                    plain["tpot_us"]["p50"].get<double>())});
  CHECK(plain["goodput_requests_per_second"].is_null());
  CHECK(half["goodput_requests_per_second"].get<double>() ==
        near(plain["requests_per_second"].get<double>() / 2, 0.03));
}

TEST_CASE("the trace has a slice for each part of a request, and the queue") {
  const TempFolder folder;
  const auto trace =
      nlohmann::json::parse(simulation_report(folder.write("own.yaml", small), {}).trace());
  Named<Index> counts;
  double most_running = 0;
  for (const auto& event : trace["traceEvents"]) {
    ++counts[event["name"].get<std::string>()];
    if (event["ph"] == "C")
      most_running = std::max(most_running, event["args"]["running"].get<double>());
  }
  CHECK(counts["until the first token"] == 80);
  CHECK(counts["decode"] == 80);
  CHECK(most_running == near(8));
}

TEST_CASE("compare sets deployments side by side, but not beside a step") {
  const TempFolder folder;
  const std::string scenario = folder.write("own.yaml", small);
  const Outcome outcome =
      run_program({"compare", scenario, "--with", "cluster.topology=h200", "--format", "json"});
  CHECK(nlohmann::json::parse(outcome.out)["scenarios"][1]["time_ratio"].get<double>() < 0.95);
  CHECK(text(run_program({"compare", scenario, "deepseek-v3-decode"}).err) == has("has serving"));
}

TEST_CASE("validate predicts a row as simulate does, and goes on past one that it cannot") {
  const TempFolder folder;
  const std::string table = folder.write("runs.csv",
                                         "id,model,gpu,engine,kv_dtype,worker_count,worker_attn_tp,"
                                         "mean_isl,mean_osl,range_ratio,concurrency\n"
                                         "unknown,gpt-oss-20b,tpu,vllm,auto,1,1,1000,100,1,8\n"
                                         "large,deepseek-v3,h100,vllm,auto,1,1,1000,100,1,8\n"
                                         "small,gpt-oss-20b,h100,vllm,auto,1,1,1000,100,0.6,8\n");
  const Outcome outcome = run_program({"validate", table, "--format", "csv"});
  const auto rows = read_csv(folder.write("out.csv", outcome.out));
  REQUIRE(rows.size() == 3);
  CHECK(rows[0].at("predicted_tpot_mean_ms").empty());
  CHECK(rows[1].at("predicted_tpot_mean_ms").empty());
  CHECK(text(outcome.err) == has("runs.csv:2:"));
  CHECK(text(outcome.err) == has("runs.csv:3:1: aggregated workers of 1 GPU have no room"));
  const nlohmann::json same =
      served(folder.write("own.yaml", small), {"serving.requests.spread=0.25"});
  CHECK(std::stod(rows[2].at("predicted_tpot_mean_ms")) * 1e3 ==
        near(same["tpot_us"]["mean"], 1e-5));
  CHECK(std::stod(rows[2].at("tpot_high_ms")) * 1e3 == near(same["tpot_us"]["high"], 1e-5));
  CHECK(std::stod(rows[2].at("predicted_output_tps_per_gpu")) ==
        near(same["output_tokens_per_second_per_gpu"], 1e-5));
}

TEST_CASE("a row with a rate alone is run to the same steady state as a scenario") {
  const TempFolder folder;
  const std::string table = folder.write(
      "runs.csv",
      "model,gpu,engine,kv_dtype,worker_count,worker_attn_tp,mean_isl,mean_osl,request_rate\n"
      "gpt-oss-20b,h100,vllm,auto,1,1,1000,1000,10\n");
  const auto row =
      read_csv(folder.write("out.csv", run_program({"validate", table, "--format", "csv"}).out))
          .at(0);
  const nlohmann::json same =
      served(folder.write("own.yaml", small),
             {"serving.requests={input_tokens: 1000, output_tokens: 1000, spread: 0.1, rate: 10}"});
  CHECK(std::stod(row.at("predicted_tpot_mean_ms")) * 1e3 == near(same["tpot_us"]["mean"], 1e-5));
  CHECK(std::stod(row.at("predicted_output_tps_per_gpu")) == near(10 * 1000, 0.01));
}

/// As the benchmark would write a run of `result` on a stack that is so many times slower.
std::string benchmark_of(const nlohmann::json& result, double slowdown, const std::string& more) {
  return fmt::format(
      R"({{{}, "max_concurrency": 8, "completed": 80, "total_input_tokens": 80000, "total_output_tokens": 8000, )"
      R"("output_throughput": {}, "mean_ttft_ms": {}, "mean_tpot_ms": {}}})",
      more, result["output_tokens_per_second_per_gpu"].get<double>() / slowdown,
      result["ttft_us"]["mean"].get<double>() / 1e3 * slowdown,
      result["tpot_us"]["mean"].get<double>() / 1e3 * slowdown);
}

TEST_CASE("a benchmark's result is set beside its scenario, under the load that it ran") {
  const TempFolder folder;
  const nlohmann::json result = served(folder.write("same.yaml", small));
  const std::string scenario = folder.write(
      "own.yaml",
      "base: same.yaml\nserving: {requests: {input_tokens: 5, concurrency: 99, rate: 0.1}}\n");
  const std::string vllm = benchmark_of(result, 2, R"("request_rate": "inf", "itls": [[0.1]])");
  const std::string sglang =
      benchmark_of(result, 2, R"("request_rate": Infinity, "accept_length": null)");
  const Outcome outcome =
      run_program({"validate", folder.write("vllm.json", nlohmann::json::parse(vllm).dump(2)),
                   folder.write("sglang.jsonl", sglang + "\n" + sglang + "\n"), "--scenario",
                   scenario, "--format", "csv"});
  const auto rows = read_csv(folder.write("out.csv", outcome.out));
  REQUIRE(rows.size() == 3);
  for (const auto& row : rows) {
    CHECK(std::stod(row.at("tpot_mean_ms")) ==
          near(2 * std::stod(row.at("predicted_tpot_mean_ms")), 1e-4));
    CHECK(std::stod(row.at("output_tps_per_gpu")) ==
          near(std::stod(row.at("predicted_output_tps_per_gpu")) / 2, 1e-4));
  }
  CHECK(text(run_program({"validate", folder.path() + "/vllm.json"}).err) == has("--scenario"));
}

TEST_CASE(
    "one run pulls the predictions for other loads toward its server, and narrows their range") {
  const TempFolder folder;
  const std::string scenario = folder.write("own.yaml", small);
  const std::string ours = folder.path() + "/ours.yaml";
  const std::string run =
      folder.write("run.json", benchmark_of(served(scenario), 1.4, R"("request_rate": "inf")"));
  REQUIRE(run_program({"calibrate", run, "--scenario", scenario, "-o", ours}).status == 0);
  const nlohmann::json before = served(scenario, {"serving.requests.concurrency=32"})["tpot_us"];
  const nlohmann::json after =
      served(scenario, {"serving.requests.concurrency=32", "cluster.topology=" + ours})["tpot_us"];
  CHECK(after["mean"].get<double>() / before["mean"].get<double>() == near(1.4, 0.1));
  CHECK(after["high"].get<double>() / after["mean"].get<double>() <
        before["high"].get<double>() / before["mean"].get<double>());
}

}  // namespace
}  // namespace tokenyard::test::serving_commands_test
