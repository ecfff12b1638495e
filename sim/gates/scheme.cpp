#include "sim/gates/scheme.h"

namespace tokenyard {

std::span<const BuiltInGate> built_in_gates() {
  static const std::vector<BuiltInGate> gates = {
      {"none", nullptr},
      {"top-k", by_score},
      {"group-limited", by_score, {"groups", "top_groups"}, {.groups = 0}},
      {"loss-free", by_score, {"rate", "groups", "top_groups"}, {.rate = 0.16}, 200},
      {"capacity", up_to_capacity, {"factor"}, {.factor = 1.25}},
      {"expert-choice", by_experts, {"factor"}}};
  return gates;
}

}  // namespace tokenyard
