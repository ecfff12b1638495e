#include "sim/protocols/flows.h"

#include <algorithm>

namespace tokenyard {
namespace {

void add(std::vector<Flow>& flows, Index source, Index target, Index messages) {
  if (messages == 0) return;
  flows.push_back({static_cast<std::int32_t>(source), static_cast<std::int32_t>(target),
                   static_cast<std::int32_t>(messages)});
}

Index ranks_in(const Traffic& traffic, Index domain) {
  return std::min(traffic.domain_size(), traffic.ranks() - domain * traffic.domain_size());
}

/// Indices wrap around in a last domain that is smaller than the others.
Index counterpart(const Traffic& traffic, Index rank, Index domain) {
  return domain * traffic.domain_size() + rank % traffic.domain_size() % ranks_in(traffic, domain);
}

template <class Count>
std::vector<Flow> between_counterparts(const Traffic& traffic, const Count& messages) {
  std::vector<Flow> flows;
  for (Index source = 0; source < traffic.ranks(); ++source) {
    for (Index domain = 0; domain < traffic.domains(); ++domain) {
      const Index target = counterpart(traffic, source, domain);
      if (target != source) add(flows, source, target, messages(source, domain));
    }
  }
  return flows;
}

}  // namespace

std::vector<Flow> per_slot(const Traffic& traffic) {
  std::vector<Flow> flows;
  for (Index source = 0; source < traffic.ranks(); ++source) {
    const std::vector<Index> slots = traffic.slots_from(source);
    for (Index target = 0; target < traffic.ranks(); ++target) {
      add(flows, source, target, slots[target]);
    }
  }
  return flows;
}

std::vector<Flow> per_domain(const Traffic& traffic) {
  return between_counterparts(traffic, [&](Index source, Index domain) {
    return traffic.tokens_to_domain(source, domain);
  });
}

std::vector<Flow> per_rank_from_counterpart(const Traffic& traffic) {
  std::vector<Flow> flows;
  for (Index domain = 0; domain < traffic.domains(); ++domain) {
    const Index first = domain * traffic.domain_size();
    const Index size = ranks_in(traffic, domain);
    std::vector<Index> messages(size * size);
    for (Index source = 0; source < traffic.ranks(); ++source) {
      const Index relay = counterpart(traffic, source, domain) - first;
      for (Index target = 0; target < size; ++target) {
        messages[relay * size + target] += traffic.tokens_to_rank(source, first + target);
      }
    }
    for (Index pair = 0; pair < size * size; ++pair) {
      add(flows, first + pair / size, first + pair % size, messages[pair]);
    }
  }
  return flows;
}

std::vector<Flow> signals_in_domains(const Traffic& traffic) {
  std::vector<Flow> flows;
  for (Index source = 0; source < traffic.ranks(); ++source) {
    const Index domain = source / traffic.domain_size();
    for (Index peer = 0; peer < ranks_in(traffic, domain); ++peer) {
      add(flows, source, domain * traffic.domain_size() + peer, 1);
    }
  }
  return flows;
}

std::vector<Flow> signals_between_domains(const Traffic& traffic) {
  return between_counterparts(traffic, [](Index /*source*/, Index /*domain*/) { return 1; });
}

std::vector<Flow> reversed(std::vector<Flow> flows) {
  for (Flow& flow : flows) std::swap(flow.source, flow.target);
  return flows;
}

std::vector<double> messages_by_rank(const std::vector<Flow>& flows, std::int32_t Flow::* end,
                                     Index ranks) {
  std::vector<double> messages(ranks);
  for (const Flow& flow : flows) messages[flow.*end] += flow.messages;
  return messages;
}

}  // namespace tokenyard
