#pragma once

#include "core/units.h"
#include "sim/fabric/resource.h"
#include "sim/fabric/topology.h"

namespace tokenyard {

/// Every number that turns loads into times.
struct Constants {
  /// Bytes or operations a second that a resource of width 1 sustains.
  ByKind<double> rate = {};
  /// Paid once by a path that crosses links of the kind.
  ByKind<Seconds> latency = {};
  Seconds exchange_startup;
  Seconds expert_startup;
};

/// `peak` is the GPU's rate in the experts' precision. What the topology leaves out is no limit.
Constants constants_of(const Topology& topology, const KernelCosts& kernels, FlopsPerSecond peak);

}  // namespace tokenyard
