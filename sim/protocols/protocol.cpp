#include "sim/protocols/protocol.h"

#include <array>

namespace tokenyard {

std::span<const Protocol> protocols() {
  static const std::array table = {alltoall(), deepep_low_latency(), deepep_normal()};
  return table;
}

}  // namespace tokenyard
