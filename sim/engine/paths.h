// Puts the bytes of flows on the resources that they use.
#pragma once

#include <array>
#include <bitset>
#include <vector>

#include "sim/engine/max_min.h"
#include "sim/engine/schedule.h"
#include "sim/fabric/fabric.h"

namespace tokenyard::sim {

using LinkKinds = std::bitset<link_kinds>;
/// By the set of link kinds that a path crosses, as a number.
using BytesByKinds = std::array<Bytes, 1U << link_kinds>;

class PathLoader {
 public:
  /// `loads` has an entry for each resource.
  PathLoader(const Fabric& fabric, std::vector<double>& loads) : fabric_(fabric), loads_(loads) {}

  void add(const Leg& leg);
  /// The same loads, more slowly, with each flow's path added to `sets`.
  void add_each(const Leg& leg, const std::vector<FlowSet*>& sets);

  const BytesByKinds& bytes() const { return bytes_; }

 private:
  /// Leaves the flow's path in `path_`.
  void add_flow(const Leg& leg, const Flow& flow);
  void load(std::span<const ResourceId> links, Bytes size);
  LinkKinds kinds_in_path() const;

  const Fabric& fabric_;
  std::vector<double>& loads_;
  BytesByKinds bytes_ = {};
  std::vector<ResourceId> path_;
};

}  // namespace tokenyard::sim
