#pragma once

#include "app/formats/scenario.h"
#include "sim/planning/simulation.h"
#include "tests/support/scenarios.h"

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
      gpu: {sms: 100, hbm: {bandwidth: 1000 GB/s}, peak_flops: {bf16: 100 TFLOPS}, generation: hopper},
      nvlink: {bandwidth: 10 GB/s},
      nic: {bandwidth: 1 GB/s, messages_per_us: 1e9}}})"});
  for (std::string& setting : settings) {
    if (setting.starts_with('.')) setting.insert(0, "cluster.topology");
  }
  Words warnings;
  Scenario scenario = read_scenario("deepseek-v3-decode", settings, warnings);
  for (Constant& constant : scenario.cluster.topology.constants) {
    if (constant.is_stated) continue;
    constant.value = constant.kind->unit == ConstantKind::Unit::seconds            ? 0
                     : constant.kind->unit == ConstantKind::Unit::bytes_per_second ? 1e30
                                                                                   : 1;
  }
  return scenario;
}

inline LayerResult layer(const Words& settings = {}) {
  return simulate(plain_scenario(settings)).layer;
}
inline double ms(const Phase& phase) { return phase.timeline.duration.value * 1e3; }

}  // namespace tokenyard::test
