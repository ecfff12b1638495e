#include <algorithm>
#include <cmath>

#include "core/require.h"
#include "reference/contracts/mscclpp/mscclpp.h"
#include "sim/ops/collectives/collective.h"

namespace tokenyard::sim {
namespace {

using reference::mscclpp::TunedConfig;

/// Every launch that the tuner would try and that can run, with its predicted time.
std::vector<TunedConfig> trials(const reference::mscclpp::Request& request, const Cluster& cluster,
                                const Fabric& fabric) {
  const bool gathers = request.collective == "allgather";
  std::vector<reference::mscclpp::Candidate> candidates =
      reference::mscclpp::tuner_candidates(request);
  // Where the tuner has no candidate, the default algorithm's launch size is still worth choosing.
  if (candidates.empty())
    candidates = {{reference::mscclpp::resolve_config({}, request).algorithm, {}}};
  std::vector<TunedConfig> all;
  for (const auto& [algorithm, max_blocks] : candidates) {
    for (const Index blocks : {1, 4, 8, 16, 24, 32, 48, 56, 64}) {
      for (const Index threads : {256, 512, 768, 1024}) {
        const reference::mscclpp::Launch launch{algorithm,  cluster.ranks(), request.bytes,
                                                DType::f16, blocks,          threads};
        if (blocks > max_blocks.value_or(blocks) ||
            !reference::mscclpp::requirements(launch).broken().empty())
          continue;
        const Collective call{"mscclpp",
                              gathers ? Collective::Kind::all_gather : Collective::Kind::all_reduce,
                              {real(request.bytes * (gathers ? cluster.ranks() : 1))},
                              algorithm,
                              blocks,
                              threads};
        all.push_back({algorithm, blocks, threads, request.symmetric_memory,
                       microseconds(fastest_schedule(call, cluster, fabric).time)});
      }
    }
  }
  return all;
}

}  // namespace

reference::mscclpp::TunedConfigStore tune_mscclpp(const Cluster& cluster, const std::string& sku,
                                                  bool symmetric_memory) {
  require(
      cluster.ranks() >= 2 && cluster.ranks() <= cluster.nvlink_domain_size(),
      "MSCCL++'s algorithms need 2 or more ranks in one NVLink domain, but {} has {} of {} in one",
      printable(cluster.topology.name), cluster.nvlink_domain_size(),
      counted(cluster.ranks(), "rank"));
  const Fabric fabric(cluster, 1);
  const reference::mscclpp::Profile machine{sku, cluster.ranks()};
  reference::mscclpp::TunedConfigStore store;
  for (const char* collective : {"allreduce", "allgather"}) {
    for (Index power = 1 << 10; power <= 1 << 30; power *= 2) {
      // The algorithms need whole words for each rank.
      const Index bytes = round_up(power, 16 * cluster.ranks());
      const auto all = trials({collective, bytes, machine, symmetric_memory, has_nvls(cluster)},
                              cluster, fabric);
      if (all.empty()) continue;
      // The model cannot tell launches 1% apart, and the smaller leaves SMs to other work.
      const double enough =
          1.01 * std::ranges::min(all, {}, &TunedConfig::time_us).time_us.value_or(0);
      TunedConfig best = std::ranges::min(all, {}, [&](const TunedConfig& trial) {
        return std::pair(trial.time_us > enough,
                         trial.blocks.value_or(0) * trial.threads.value_or(0));
      });
      best.time_us = std::round(best.time_us.value_or(0) * 10) / 10;
      store[machine][collective][bytes] = best;
    }
  }
  return store;
}

}  // namespace tokenyard::sim
