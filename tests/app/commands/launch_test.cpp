// --emit as a user meets it. tests/upstream/test_launch.py holds its flags to the engines' parsers.
#include "app/reports/launch.h"

#include <filesystem>

#include "tests/support/scenarios.h"

namespace tokenyard::test::launch_test {
namespace {

const std::string two_pools =
    "model: qwen3-30b-a3b\ncluster: {topology: h200}\nserving:\n"
    "  requests: {input_tokens: 1000, output_tokens: 100, spread: 0.2, concurrency: 8}\n"
    "  prefill: {parallel: {tensor: 4}}\n  decode: {parallel: {data: 16}}\n";

app::LaunchFiles emitted(const Words& settings) {
  const TempFolder folder;
  return simulation_report(folder.write("ours.yaml", two_pools), settings).launch();
}

TEST_CASE("SGLang is given a worker's limits, and vLLM a rank's") {
  Words settings = {"serving.decode.max_running_requests=512",
                    "serving.decode.max_batch_tokens=256"};
  CHECK(text(emitted(settings).at("decode.sh")) == has("--max-running-requests 512 "));
  settings.emplace_back("serving.engine=vllm");
  CHECK(text(emitted(settings).at("decode.sh")) == has("--max-num-seqs 32 "));
}

TEST_CASE("drawn loads give online EPLB and no map") {
  const app::LaunchFiles files = emitted({"placement.redundant=16"});
  CHECK(text(files.at("decode.sh")) == has("--enable-eplb"));
  CHECK(!files.contains("decode-expert-map.json"));
}

TEST_CASE("a layout that the engine refuses does not start, in a simulation too") {
  const TempFolder folder;
  const std::string ours = folder.write("ours.yaml", two_pools);
  for (const auto& [setting, cause] : Named<std::string>{
           {"serving.decode.parallel={data: 4, tensor: 2}", "both by data and by tensor"},
           {"placement.redundant=16", "or EPLB without data-parallel attention"}}) {
    const Outcome outcome = run_program(
        {"simulate", ours, "--strict", "--set=serving.engine=trtllm", "--set=" + setting});
    CHECK(text(outcome.out + outcome.err) == has(cause));
    CHECK(outcome.status == 1);
  }
}

TEST_CASE("what the engine cannot run is named, and nothing is written") {
  const TempFolder folder;
  const std::string ours = folder.write("ours.yaml", two_pools);
  for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{ours, "--set=serving.engine=atom"}, "the engine atom"},
           {{ours, "--set=exchange.protocol=alltoall"}, "cannot run the protocol \"alltoall\""},
           {{ours, "--set=serving.decode.parallel.expert=8"}, "several copies of the experts"},
           {{"decode-step"}, "needs a scenario with `serving`"},
           {{"qwen3-training", "--set=step.micro_batches=2"}, "step.micro_batches"}}) {
    Words all = {"simulate", "--emit", "out"};
    all.insert(all.end(), words.begin(), words.end());
    const Outcome outcome = run_in(folder.path(), all);
    CHECK(text(outcome.err) == has(cause));
    CHECK(outcome.status == 2);
    CHECK(!std::filesystem::exists(folder.path() + "/out"));
  }
}

TEST_CASE("a model's name stays in its comment, and a variable that is unset is named") {
  const TempFolder folder;
  auto result =
      std::get<sim::ServingResult>(simulate_or_serve(folder.write("ours.yaml", two_pools), {}));
  for (sim::Pool& pool : result.deployment.pools) pool.stage.model.name = "ours\necho broke out";
  for (const auto& [name, script] : launch_files(result, "", {})) {
    const Outcome outcome = run_command({"env", "-i", "bash", folder.write(name, script)});
    CHECK(outcome.out.empty());
    CHECK(text(outcome.err) == has(": set it to "));
    CHECK(outcome.status == 1);
  }
}

}  // namespace
}  // namespace tokenyard::test::launch_test
