// DeepSeek-V3's: a bias evens out the loads, with no auxiliary loss.
#include "sim/routing/gates/registry.h"

namespace tokenyard::sim::loss_free {

BuiltInGate gate() {
  return {"loss-free", start_top_k, {"rate", "groups", "top_groups"}, {.rate = 0.16}, 200};
}

}  // namespace tokenyard::sim::loss_free
