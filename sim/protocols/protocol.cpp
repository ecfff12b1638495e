#include "sim/protocols/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "registry/protocols.h"
#include "sim/collectives/patterns.h"

namespace tokenyard {

const std::vector<Protocol>& protocols() {
  static const std::vector<Protocol> table = [] {
    std::vector<Protocol> all;
    for (const auto kind : registered_protocols) {
      std::ranges::copy(kind(), std::back_inserter(all));
    }
    return all;
  }();
  return table;
}

Index sms_of(const Protocol& protocol, const Scenario& scenario) {
  const Index all = scenario.cluster.topology.gpu.sms;
  const Index budget = protocol.sms ? scenario.sms.value_or(*protocol.sms) : 0;
  return budget == 0 ? all : std::min(budget, all);
}

std::vector<Limit> nvshmem_limits(const Cluster& cluster) {
  const Gpu::Generation own = cluster.topology.gpu.generation;
  const std::string nic = cluster.topology.nic.value_or(Nic{}).kind;
  return {{"the GPU's generation", "hopper or later", std::string(name_of(own)),
           own != Gpu::Generation::ampere},
          {"the NICs", "infiniband or roce", nic, nic != "efa" || !cluster.needs_network()}};
}

Kernel Exchange::kernel(std::string_view phase) const {
  Kernel owners;
  for (const Protocol* owner = &protocol;;
       owner = &find_named(protocols(), owner->like, "protocol")) {
    owners.push_back(fmt::format("{}.{}", owner->name, phase));
    owners.emplace_back(owner->name);
    if (owner->like.empty() || owner->like == owner->name) break;
  }
  owners.emplace_back("exchange");
  return owners;
}

Terms Exchange::startup() const {
  return {{"startup"}, skew_of(ranks()), {"network_startup", std::log2(real(traffic.domains()))}};
}

ExpertKernel expert_kernel_for(const Protocol& protocol, const Scenario& scenario) {
  std::string_view name = scenario.expert_kernel;
  if (name.empty()) {
    const bool is_fp8 = scenario.model.expert_format.name == "fp8";
    name = is_fp8 ? "deepgemm-contiguous" : "trtllm-cutlass";
    if (protocol.delivery == Protocol::Delivery::rows_by_expert) name = "deepgemm-masked";
    // The contiguous kernel is launched from the host, and has been measured on large calls alone.
    if (name == "deepgemm-contiguous" && !protocol.has_backward) name = "trtllm-deepgemm";
  }
  return find_named(expert_kernels, name, "expert kernel");
}

Experts Exchange::experts() const {
  return {traffic, scenario, expert_kernel_for(protocol, scenario),
          protocol.delivery == Protocol::Delivery::all_tokens};
}

Protocol protocol_of(const Scenario& scenario) {
  return find_named(protocols(), scenario.protocol, "protocol");
}

Needs needs_of(const Scenario& scenario) {
  const Protocol protocol = protocol_of(scenario);
  Needs needs =
      protocol.needs == nullptr ? Needs{scenario.protocol} : protocol.needs(shape_of(scenario));
  if (protocol.hardware != nullptr) needs.add(protocol.hardware(scenario.cluster));
  return needs;
}

ExchangeShape shape_of(const Scenario& scenario) {
  const Index ranks = scenario.cluster.ranks();
  // A lost rank keeps its place in the library's tables, with as many slots as the others.
  const bool has_lost = scenario.expert_holders() < scenario.expert_group_size();
  return {.ranks = ranks,
          .ranks_per_domain = scenario.cluster.nvlink_domain_size(),
          .experts = has_lost ? scenario.most_local_experts() * ranks : scenario.expert_copies(),
          .top_k = scenario.model.top_k,
          .hidden = scenario.model.hidden,
          .intermediate = scenario.model.expert_intermediate,
          .tokens_per_rank = scenario.tokens_per_rank,
          .gpu_sms = scenario.cluster.topology.gpu.sms,
          .sms = protocol_of(scenario).sms ? scenario.sms : std::nullopt,
          .dispatch_dtype = scenario.dispatch_format.dtype,
          .combine_dtype = scenario.combine_format.dtype};
}

}  // namespace tokenyard
