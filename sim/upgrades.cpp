#include "sim/upgrades.h"

#include <fmt/format.h>

namespace tokenyard {
namespace {

template <class Rate>
void double_it(Upgrade& upgrade, Rate& rate, std::string_view key, double per_unit = 1e9,
               std::string_view unit = "GB/s") {
  rate = rate * 2;
  upgrade.settings.push_back(
      fmt::format("cluster.topology.{}={} {}", key, rate.value / per_unit, unit));
}

Topology& topology_of(Upgrade& upgrade) { return upgrade.scenario.cluster.topology; }

}  // namespace

std::vector<Upgrade> doublings_of(const Scenario& scenario) {
  std::vector<Upgrade> all;
  Upgrade network{"twice the NIC bandwidth", {}, scenario};
  if (Topology& own = topology_of(network); own.nic && scenario.cluster.needs_network()) {
    double_it(network, own.nic->bandwidth, "nic.bandwidth", 1e9 / 8, "Gb/s");
    // A NIC is of no use beyond what PCIe can feed it.
    if (own.pcie && *own.pcie < own.nic->bandwidth) {
      network.name = "twice the NIC and PCIe bandwidth";
      double_it(network, *own.pcie, "pcie.bandwidth");
    }
    all.push_back(network);
  }
  Upgrade nvlink{"twice the NVLink bandwidth", {}, scenario};
  if (Topology& own = topology_of(nvlink);
      own.nvlink && scenario.cluster.nvlink_domain_size() > 1) {
    double_it(nvlink, own.nvlink->bandwidth, "nvlink.bandwidth");
    all.push_back(nvlink);
  }
  Upgrade pcie{"twice the PCIe bandwidth", {}, scenario};
  const Cluster& cluster = scenario.cluster;
  const bool stands_in_for_nvlink =
      cluster.nvlink_domain_size() < cluster.ranks_per_node ||
      std::ranges::any_of(
          cluster.faults, [](const Fault& fault) { return fault.is_loss_of(Fault::Part::nvlink); });
  if (Topology& own = topology_of(pcie);
      own.pcie && (stands_in_for_nvlink ||
                   (cluster.needs_network() && own.nic && *own.pcie < own.nic->bandwidth))) {
    double_it(pcie, *own.pcie, "pcie.bandwidth");
    all.push_back(pcie);
  }
  Upgrade hbm{"twice the HBM bandwidth", {}, scenario};
  double_it(hbm, topology_of(hbm).gpu.hbm, "gpu.hbm.bandwidth");
  all.push_back(hbm);
  Upgrade arithmetic{"twice the arithmetic rate", {}, scenario};
  for (auto& [precision, rate] : topology_of(arithmetic).gpu.peak_flops)
    double_it(arithmetic, rate, "gpu.peak_flops." + precision, 1e12, "TFLOPS");
  all.push_back(arithmetic);
  return all;
}

std::vector<Upgrade> rewirings_of(const Scenario& scenario) {
  std::vector<Upgrade> all;
  if (!scenario.cluster.faults.empty()) {
    Upgrade& mended =
        all.emplace_back(Upgrade{"mending the faults", {"cluster.faults=none"}, scenario});
    Scenario& own = mended.scenario;
    own.cluster.faults.clear();
    if (own.is_placed_by_load && own.redundant_experts != own.even_redundancy()) {
      own.redundant_experts = own.even_redundancy();
      mended.settings.push_back(fmt::format("placement.redundant={}", own.redundant_experts));
    }
  }
  if (!scenario.cluster.needs_network()) return all;
  const FatTree& tree = scenario.cluster.topology.network;
  if (tree.oversubscription * tree.core_oversubscription > 1) {
    Upgrade& full = all.emplace_back(
        Upgrade{"a full spine", {"cluster.topology.network.oversubscription=1"}, scenario});
    topology_of(full).network.oversubscription = 1;
    topology_of(full).network.core_oversubscription = 1;
    if (tree.core_oversubscription > 1)
      full.settings.emplace_back("cluster.topology.network.core_oversubscription=1");
  }
  if (tree.paths == FatTree::Paths::hashed) {
    all.push_back({"adaptive routing", {"cluster.topology.network.paths=adaptive"}, scenario});
    topology_of(all.back()).network.paths = FatTree::Paths::adaptive;
  }
  return all;
}

}  // namespace tokenyard
