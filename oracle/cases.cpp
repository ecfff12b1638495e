#include "oracle/cases.h"

#include <array>

namespace tokenyard {

std::span<const Suite> suites() {
  static constexpr std::array table = {Suite{"nccl-ep", nccl_ep_cases}};
  return table;
}

}  // namespace tokenyard
