#include "sim/ops/exchange/kinds.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::pplx {

std::vector<Protocol> protocols() {
  return {low_latency(Sending::packed, {.name = "pplx"}),
          low_latency(Sending::packed, {.name = "pplx-efa", .like = "pplx"})};
}

}  // namespace tokenyard::sim::pplx
