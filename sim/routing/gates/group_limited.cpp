// DeepSeek's: top-k within the best groups of experts.
#include "sim/routing/gates/registry.h"

namespace tokenyard::sim::group_limited {

BuiltInGate gate() {
  return {"group-limited", start_top_k, {"groups", "top_groups"}, {.groups = 0}};
}

}  // namespace tokenyard::sim::group_limited
