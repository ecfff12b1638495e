#include "sim/engine/constants.h"

#include <limits>

namespace tokenyard {

Constants constants_of(const Topology& topology, const KernelCosts& kernels, FlopsPerSecond peak) {
  Constants constants{.exchange_startup = kernels.startup,
                      .expert_startup = topology.gpu.expert_startup};
  constants.rate.fill(std::numeric_limits<double>::infinity());
  const auto set = [&](ResourceKind kind, const Channel& channel) {
    constants.rate[kind] = channel.bandwidth.value * channel.efficiency;
    constants.latency[kind] = channel.latency;
  };

  set(ResourceKind::hbm, topology.gpu.hbm);
  if (topology.nvlink) set(ResourceKind::nvlink, topology.nvlink->channel);
  if (topology.pcie) set(ResourceKind::pcie, *topology.pcie);
  if (topology.nic) {
    const Channel& nic = topology.nic->channel;
    const FatTree& tree = topology.network;
    const BytesPerSecond above_leaf = nic.bandwidth / tree.oversubscription;
    set(ResourceKind::nic, nic);
    set(ResourceKind::spine, {above_leaf, nic.efficiency, tree.level_latency});
    set(ResourceKind::core,
        {above_leaf / tree.core_oversubscription, nic.efficiency, tree.level_latency});
  }
  if (kernels.sm_copy) set(ResourceKind::sm_copy, {*kernels.sm_copy});
  if (kernels.sm_forward) set(ResourceKind::sm_forward, {*kernels.sm_forward});
  constants.rate[ResourceKind::arithmetic] = peak.value * topology.gpu.matmul_efficiency;
  return constants;
}

}  // namespace tokenyard
