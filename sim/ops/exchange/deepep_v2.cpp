#include "reference/contracts/deepep/deepep.h"
#include "sim/ops/exchange/hardware.h"
#include "sim/ops/exchange/kinds.h"
#include "sim/ops/exchange/registry.h"

namespace tokenyard::sim::deepep_v2 {

std::vector<Protocol> protocols() {
  const auto metadata = [](const Exchange& exchange, bool is_dispatch, Index row) {
    const Index top_k = exchange.call.model.top_k;
    return round_up(row, 32) + round_up(is_dispatch ? 12 * top_k + 4 : 8 * top_k, 32) - row;
  };
  const auto requirements = [](const reference::ExchangeShape& shape) {
    return reference::deepep::v2_requirements(shape, true, true);
  };
  // V2 works out its own SM count, which is 12 for DeepSeek-V3 on one or two nodes of H100s.
  return {high_throughput(
      {metadata}, {.name = "deepep-v2",
                   .aliases = {"deepep_v2", "deepepv2", "DeepEPTokenDispatcher"},
                   .requirements = requirements,
                   .hardware = runs_on<Hardware{.nics = Hardware::Nics::infiniband_or_roce}>,
                   .sms = 12,
                   .leaves_out = "the copy or sum that ends each call",
                   .keeps_counts_on_gpu = true})};
}

}  // namespace tokenyard::sim::deepep_v2
