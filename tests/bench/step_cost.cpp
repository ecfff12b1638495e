// StepCost beside the full graph, on batches that differ between ranks.
//
// Usage: step-cost [BATCHES]
#include "sim/step/step_cost.h"

#include <fmt/format.h>

#include <chrono>
#include <iostream>

#include "app/formats/scenario.h"
#include "core/quantile.h"
#include "tests/support/batches.h"

namespace tokenyard::test {
namespace {

Seconds timed(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

void measure(std::string_view name, std::vector<std::string> settings, Index count) {
  settings.insert(settings.begin(), "exchange={}");
  Warnings warnings;
  const Scenario scenario = read_scenario("decode-step", settings, warnings);
  StepCost cost(scenario);
  std::vector<Batch> batches(count);
  std::vector<double> errors;
  Seconds full;
  Seconds cold;
  for (Index i = 0; i < count; ++i) {
    batches[i] = random_batch(scenario, i);
    Seconds exact;
    full += timed([&] { exact = full_time(scenario, batches[i]); });
    cold += timed([&] { errors.push_back(100 * std::abs(cost.time(batches[i]) / exact - 1)); });
  }
  constexpr Index rounds = 200;
  const Seconds warm = timed([&] {
                         for (Index i = 0; i < rounds * count; ++i) cost.time(batches[i % count]);
                       }) /
                       real(rounds);
  std::cout << fmt::format("| {} | {:.1f} us | {:.0f}x | {:.2f}x | {:.2f}% | {:.2f}% |\n", name,
                           microseconds(warm) / real(count), full / warm, cold / full,
                           quantile(errors, 0.5), quantile(errors, 1))
            << std::flush;
}

}  // namespace
}  // namespace tokenyard::test

int main(int count, char** words) try {
  using tokenyard::test::measure;
  const tokenyard::Index batches = count > 1 ? std::stol(words[1]) : 30;
  std::cout << "| deployment | a warm call | its speed over the full graph's | a cold call's time "
               "over that | median error | worst error |\n| --- | --- | --- | --- | --- | --- |\n";
  measure("DeepSeek-V3, 64 H200, DP and EP", {"cluster.nodes=8"}, batches);
  measure("the same, two micro-batches", {"cluster.nodes=8", "step.micro_batches=2"}, batches);
  measure("the same on 32, Zipf 0.5", {"workload.routing={kind: zipf, exponent: 0.5}"}, batches);
  measure("DeepSeek-V3.2, 32 GB200, TensorRT-LLM",
          {"model=deepseek-v3.2", "cluster={topology: gb200, nodes: 8}", "step.engine=trtllm"},
          batches);
  measure("Qwen3-235B, 16 H100, TP 4, vLLM",
          {"model=qwen3-235b-a22b", "cluster={topology: h100, nodes: 2}", "parallel.tensor=4",
           "step.engine=vllm"},
          batches);
  measure("Qwen3.5, 8 B200, TP 8",
          {"model=qwen3.5-397b-a17b", "cluster={topology: b200, nodes: 1}",
           "parallel={tensor: 8, expert: 1}"},
          batches);
  measure("gpt-oss-120b, one B200",
          {"model=gpt-oss-120b", "cluster={topology: b200, nodes: 1, gpus_per_node: 1}"}, batches);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
