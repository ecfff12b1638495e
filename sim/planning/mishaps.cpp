#include "sim/planning/mishaps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tokenyard {
namespace {

/// On the first rank that has none yet.
void add_fault(std::vector<Mishap>& all, const char* name, Scenario scenario, Fault::Part part,
               double speed) {
  std::vector<Fault>& faults = scenario.cluster.faults;
  Index rank = 0;
  while (std::ranges::find(faults, rank, &Fault::rank) != faults.end()) ++rank;
  if (rank == scenario.cluster.ranks()) return;
  faults.push_back({part, rank, speed});
  std::vector<std::string> items(faults.size());
  std::ranges::transform(faults, items.begin(), [](const Fault& fault) {
    return fmt::format("{{{}: {}, speed: {}}}",
                       fault_parts.at(static_cast<std::size_t>(fault.part)), fault.rank,
                       fault.speed);
  });
  all.push_back({name, {fmt::format("cluster.faults=[{}]", fmt::join(items, ", "))}});
  if (scenario.is_placed_by_load && scenario.expert_holders() > 0 &&
      scenario.even_redundancy() != scenario.redundant_experts)
    all.back().settings.push_back(
        fmt::format("placement.redundant={}", scenario.even_redundancy()));
}

}  // namespace

std::vector<Mishap> mishaps_of(const Scenario& scenario) {
  using enum Fault::Part;
  const Cluster& cluster = scenario.cluster;
  std::vector<Mishap> all;
  if (scenario.batch_shares.empty()) {
    all.push_back(
        {"a quarter more tokens",
         {fmt::format("workload.tokens_per_rank={}", divide_up(5 * scenario.tokens_per_rank, 4))}});
  }
  if (scenario.step) {
    all.push_back(
        {"twice the context", {fmt::format("step.context={}", 2 * scenario.step->context)}});
  }
  if (!is_skewed(scenario.routing.kind) && !is_recorded(scenario.routing.kind)) {
    all.push_back(
        {"some experts are popular (zipf 0.5)", {"workload.routing={kind: zipf, exponent: 0.5}"}});
  }
  add_fault(all, "one GPU at three quarters of its speed", scenario, gpu, 0.75);
  if (cluster.ranks() > 1) add_fault(all, "one GPU is lost, and the job goes on", scenario, gpu, 0);
  if (cluster.nvlink_domain_size() > 1)
    add_fault(all, "one GPU's NVLink at half speed", scenario, nvlink, 0.5);
  if (!cluster.needs_network()) return all;
  add_fault(all, "one NIC at half speed", scenario, nic, 0.5);
  add_fault(all, "one NIC is lost", scenario, nic, 0);
  all.push_back({"the spine at half its bandwidth",
                 {fmt::format("cluster.topology.network.oversubscription={}",
                              2 * cluster.topology.network.oversubscription)}});
  return all;
}

}  // namespace tokenyard
