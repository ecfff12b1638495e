#include "sim/gates/scheme.h"

#include <algorithm>

#include "registry/gates.h"

namespace tokenyard {

std::span<const BuiltInGate> built_in_gates() {
  static const std::vector<BuiltInGate> table = [] {
    std::vector<BuiltInGate> all = {{"none", nullptr}};
    for (const auto kind : registered_gates) std::ranges::copy(kind(), std::back_inserter(all));
    return all;
  }();
  return table;
}

}  // namespace tokenyard
