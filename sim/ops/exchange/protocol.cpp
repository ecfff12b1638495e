
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/ops/collectives/patterns.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim {

const std::vector<Protocol>& protocols() {
  static const std::vector<Protocol> table = [] {
    std::vector<Protocol> all;
    for (const auto own : registered_protocols) std::ranges::copy(own(), std::back_inserter(all));
    return all;
  }();
  return table;
}

Index sms_of(const Protocol& protocol, const ExchangeCall& call) {
  const Index all = call.cluster.topology.gpu.sms;
  const std::optional<Index> own = call.cluster.needs_network() && protocol.sms_across_domains
                                       ? protocol.sms_across_domains
                                       : protocol.sms;
  const Index budget = own ? call.config.sms.value_or(*own) : 0;
  return budget == 0 ? all : std::min(budget, all);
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
  return {{"startup"},
          skew_of(ranks()),
          {"network_startup", std::log2(real(traffic.domains()))},
          wait_for_flag(cluster())};
}

Protocol protocol_of(const ExchangeConfig& config) {
  return find_named(protocols(), config.protocol, "protocol");
}

reference::Requirements requirements_of(const ExchangeCall& call) {
  const Protocol protocol = protocol_of(call.config);
  reference::Requirements requirements = protocol.requirements == nullptr
                                             ? reference::Requirements{call.config.protocol}
                                             : protocol.requirements(shape_of(call));
  if (protocol.hardware != nullptr) requirements.add(protocol.hardware(call.cluster));
  return requirements;
}

reference::ExchangeShape shape_of(const ExchangeCall& call) {
  const Index ranks = call.cluster.ranks();
  // A lost rank keeps its place in the library's tables, with as many slots as the others.
  const bool has_lost = !call.cluster.lost_ranks().empty();
  return {.ranks = ranks,
          .ranks_per_domain = call.cluster.nvlink_domain_size(),
          .experts = has_lost ? call.max_local_experts() * ranks : call.physical_experts,
          .top_k = call.model.top_k,
          .hidden = call.model.moe_latent_size,
          .intermediate = call.model.expert_intermediate,
          .tokens_per_rank = call.tokens_per_rank,
          .gpu_sms = call.cluster.topology.gpu.sms,
          .sms = protocol_of(call.config).sms ? call.config.sms : std::nullopt,
          .dispatch_dtype = call.config.dispatch_format.dtype,
          .combine_dtype = call.config.combine_format.dtype};
}

}  // namespace tokenyard::sim
