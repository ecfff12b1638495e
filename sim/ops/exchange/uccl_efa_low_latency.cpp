#include "sim/ops/exchange/kinds.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::uccl_efa_low_latency {

std::vector<Protocol> protocols() {
  return {low_latency(Sending::each_slot, {.name = "uccl-efa-low-latency"})};
}

}  // namespace tokenyard::sim::uccl_efa_low_latency
