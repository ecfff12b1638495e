#include "sim/routing/gates/registry.h"

namespace tokenyard::sim {

std::span<const BuiltInGate> built_in_gates() {
  static const std::vector<BuiltInGate> table = [] {
    std::vector<BuiltInGate> all = {{"none", nullptr}};
    for (const auto gate : registered_gates) all.push_back(gate());
    return all;
  }();
  return table;
}

}  // namespace tokenyard::sim
