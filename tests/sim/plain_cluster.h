#pragma once

#include "io/scenario_reader.h"
#include "tests/support/support.h"

namespace tokenyard::test {

/// Two nodes of four GPUs with round rates, no losses and no delays, so that times have closed
/// forms. Each rank sends 1000 rows of 1000 bytes to each rank: 1 ms at 1 GB/s.
/// A setting that starts with a dot is one of the topology.
inline Scenario plain_scenario(Words settings = {}) {
  settings.insert(
      settings.begin(),
      {"model={hidden: 500, experts: 8, top_k: 8, expert_intermediate: 100}",
       "workload={tokens_per_rank: 1000, routing: balanced}", "exchange={protocol: alltoall}",
       R"(cluster={nodes: 2, topology: {
      gpus_per_node: 4,
      gpu: {sms: 100, hbm: {bandwidth: 1000 GB/s, efficiency: 1}, peak_flops: {bf16: 100 TFLOPS},
            matmul_efficiency: 1, expert_startup: 0 s},
      nvlink: {bandwidth: 10 GB/s, efficiency: 1, latency: 0 s},
      nic: {bandwidth: 1 GB/s, efficiency: 1, latency: 0 s},
      network: {level_latency: 0 s},
      protocols: {alltoall: {startup: 0 s}, deepep-normal: {startup: 0 s}}}})"});
  for (std::string& setting : settings) {
    if (setting.starts_with('.')) setting.insert(0, "cluster.topology");
  }
  Words warnings;
  return read_scenario("deepseek-v3-decode", settings, warnings);
}

}  // namespace tokenyard::test
