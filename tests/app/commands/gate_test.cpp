// What a script gates on: the JSON of `validate`, and its exit status with --strict.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/support/scenarios.h"

namespace tokenyard::test::gate_commands_test {
namespace {

/// The headings, and all cells of a row between its id and what was measured.
struct Kind {
  std::string headings;
  std::string cells;
  std::string measured;
  bool is_rate = false;
};

const Kind kernels = {"id,gpu,m,n,k,dtype", "h100,4096,4096,4096,bf16", "time_us"};
const std::string server_headings =
    "id,model,gpu,engine,kv_dtype,worker_count,worker_attn_tp,mean_isl,mean_osl,concurrency";
const std::string server = "gpt-oss-20b,h100,vllm,auto,1,1,1000,100,8";
const Kind latencies = {server_headings, server, "tpot_mean_ms"};
const Kind throughputs = {server_headings, server, "output_tps_per_gpu", true};
const Kind jobs = {"id,model,gpu,gpus,seq_len,global_batch,pp,vp,ep,dispatcher,recompute",
                   "qwen3-30b-a3b,h100,16,4096,64,2,2,8,deepep,moe_act", "tokens_per_s_per_gpu",
                   true};

std::string row_of(const Kind& kind, const std::string& id, const std::string& value) {
  return fmt::format("{},{},{}\n", id, kind.cells, value);
}

Outcome validated(const Kind& kind, const std::string& rows, Words words) {
  const TempFolder folder;
  const std::string table = fmt::format("{},{}\n{}", kind.headings, kind.measured, rows);
  words.insert(words.begin(), {"validate", folder.write("rows.csv", table)});
  return run_program(words);
}

TEST_CASE("each kind of row has a verdict, and --strict fails only on a slow one") {
  for (const Kind& kind : {kernels, latencies, throughputs, jobs}) {
    INFO(kind.measured);
    const Words strict = {"--format", "json", "--strict"};
    std::string rows = row_of(kind, "open", "");
    const auto open = nlohmann::json::parse(validated(kind, rows, strict).out);
    CHECK(open["version"] == 1);
    CHECK(open["verdict"] == "not measured");
    CHECK(open["rows"][0].at(kind.measured).is_null());
    const double predicted = open["rows"][0].at(
        kind.measured == "time_us" ? "predicted_us" : "predicted_" + kind.measured);
    const auto slowed = [&](const std::string& id, double factor) {
      return row_of(kind, id,
                    fmt::to_string(kind.is_rate ? predicted / factor : predicted * factor));
    };

    rows += slowed("same", 1) + slowed("quick", 0.2);
    CHECK(validated(kind, rows, strict).status == 0);

    rows += slowed("late", 5) + slowed("later", 6);
    CHECK(validated(kind, rows, {}).status == 0);
    const Outcome outcome = validated(kind, rows, strict);
    CHECK(outcome.status == 1);
    CHECK(outcome.err.ends_with("slow: late and 1 more row\n"));
    const auto result = nlohmann::json::parse(outcome.out);
    CHECK(result["verdict"] == "slow");
    CHECK(result["counts"]["slow"] == 2);
    CHECK(result["counts"]["not_measured"] == 1);
    CHECK(result["rows"][1]["verdict"] == "normal");
    CHECK(result["rows"][2]["verdict"] == "fast");
    CHECK(result["rows"][3]["verdict"] == "slow");
  }
}

TEST_CASE("a training run that does not fit fails --strict, measured or not") {
  const std::string rows = "large,qwen3-30b-a3b,h100,16,32768,64,2,2,8,deepep,none,\n";
  const Outcome outcome = validated(jobs, rows, {"--strict"});
  CHECK(outcome.status == 1);
  CHECK(text(outcome.out) == has("does not fit"));
  CHECK(outcome.err.ends_with("does not fit: large\n"));
  const Outcome lenient = validated(jobs, rows, {"--format", "json"});
  CHECK(lenient.status == 0);
  const auto result = nlohmann::json::parse(lenient.out);
  CHECK(result["verdict"] == "does not fit");
  CHECK(result["rows"][0]["fits"] == false);
}

TEST_CASE("JSON has the CSV's fields and a verdict, also for a row that cannot be predicted") {
  const TempFolder folder;
  const std::string rows = "unknown,tpu,64,64,64,bf16,7\n" + row_of(kernels, "=sum", "");
  const auto csv =
      read_csv(folder.write("out.csv", validated(kernels, rows, {"--format", "csv"}).out));
  const Outcome outcome = validated(kernels, rows, {"--format", "json", "--strict"});
  CHECK(outcome.status == 0);
  const nlohmann::json found = nlohmann::json::parse(outcome.out)["rows"];
  REQUIRE(found.size() == 2);
  for (std::size_t row = 0; row < found.size(); ++row) {
    CHECK(found[row].size() == csv.at(row).size() + 1);
    for (const auto& [name, cell] : csv.at(row))
      CHECK(found[row].at(name).is_null() == cell.empty());
  }
  CHECK(found[0]["verdict"] == "not predicted");
  CHECK(found[0]["time_us"].get<double>() == near(7));
  CHECK(found[1]["id"] == "=sum");
  CHECK(csv.at(1).at("id") == "'=sum");
}

/// An all-to-all of 32 ranks, whose largest call fills the NICs at `nic_gbyte_s`. Its small call
/// takes a tenth of a second.
std::string log_at(double nic_gbyte_s) {
  std::string log = "# Collective test starting: alltoall_perf\n";
  for (int rank = 0; rank < 32; ++rank)
    log += fmt::format("#  Rank {} Pid 1 on n{} device 0 [0x0] NVIDIA H100 80GB HBM3\n", rank,
                       rank / 8);
  log += "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
  for (const auto& [bytes, time_us] :
       {std::pair(0x1p20, 1e5), std::pair(0x1p32, 0.75 * 0x1p32 / nic_gbyte_s / 1e3)}) {
    const double rate = bytes / time_us / 1e3;
    log += fmt::format(
        "{0:.0f} {1:.0f} float none -1 {2:.1f} {3:.2f} {4:.2f} 0 {2:.1f} {3:.2f} {4:.2f} N/A\n",
        bytes, bytes / 128, time_us, rate, rate * 31 / 32);
  }
  return log;
}

TEST_CASE("the calls of a log have the verdict that the text gives their run") {
  const TempFolder folder;
  for (const auto& [rate, verdict] : {std::pair(44, "normal"), std::pair(22, "slow")}) {
    const std::string log = folder.write("run.log", log_at(rate));
    const Outcome outcome = run_program({"validate", log, "--strict"});
    CHECK(text(outcome.out) == has(fmt::format("verdict    {}", verdict)));
    CHECK(outcome.status == (rate == 22 ? 1 : 0));
    const auto result =
        nlohmann::json::parse(run_program({"validate", log, "--format", "json"}).out);
    CHECK(result["verdict"] == verdict);
    CHECK(result["counts"][verdict] == 2);
  }
}

}  // namespace
}  // namespace tokenyard::test::gate_commands_test
