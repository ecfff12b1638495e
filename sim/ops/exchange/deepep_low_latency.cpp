#include "reference/contracts/deepep/deepep.h"
#include "sim/ops/exchange/kinds.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::deepep_low_latency {

std::vector<Protocol> protocols() {
  return {
      low_latency(Sending::each_slot, {.name = "deepep-low-latency",
                                       .aliases = {"deepep_low_latency", "DEEPEPLOWLATENCY"},
                                       .requirements = reference::deepep::low_latency_requirements,
                                       .hardware = nvshmem_constraints})};
}

}  // namespace tokenyard::sim::deepep_low_latency
