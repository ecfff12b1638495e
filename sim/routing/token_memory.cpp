#include "sim/routing/token_memory.h"

#include <algorithm>

#include "sim/routing/placement.h"

namespace tokenyard::sim {

reference::DrawToken TokenMemory::drawer(const TrafficSpec& spec) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] =
      layers_.try_emplace({spec.workload.routing, spec.experts, spec.top_k}, Layer{spec, {}});
  Layer& layer = entry->second;
  if (is_new) layer.draw = drawer_of(layer.spec);
  layer.by_rank.resize(std::max(spec.ranks, std::ssize(layer.by_rank)));
  return [&by_rank = layer.by_rank, draw = layer.draw](Index token, std::span<Index> ids) {
    const Index rank = token >> 32;
    const Index first = (token - (rank << 32)) * std::ssize(ids);
    if (rank < std::ssize(by_rank) && first < std::ssize(by_rank[rank])) {
      std::copy_n(by_rank[rank].begin() + first, ids.size(), ids.begin());
      return;
    }
    draw(token, ids);
    if (rank < std::ssize(by_rank) && first == std::ssize(by_rank[rank]))
      by_rank[rank].insert(by_rank[rank].end(), ids.begin(), ids.end());
  };
}

}  // namespace tokenyard::sim
