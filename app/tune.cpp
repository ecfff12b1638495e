#include "app/tune.h"

#include <fmt/format.h>

#include "core/require.h"
#include "io/output.h"
#include "io/topology_reader.h"
#include "io/tuned_config.h"
#include "sim/collectives/tune.h"

namespace tokenyard {

void tune(const TuneRequest& request) {
  const Topology topology = read_topology({{"tokenyard"}, "", request.topology});
  const Index ranks = request.ranks == 0 ? topology.gpus_per_node : request.ranks;
  const Index per_node = std::min(ranks, topology.gpus_per_node);
  require(ranks % per_node == 0, "--ranks must be whole nodes of {} GPUs or a part of one, not {}",
          per_node, ranks);
  require(topology.gpu.generation != Gpu::Generation::other, "MSCCL++ does not run on {}",
          printable(topology.name));
  check_outputs({request.output}, {request.topology});
  const std::string name = request.sku.empty() ? "NVIDIA " + topology.gpu.name : request.sku;
  const std::string sku = mscclpp::normalize_sku(name);
  mscclpp::TunedConfigStore store =
      tune_mscclpp({topology, ranks / per_node, per_node}, sku, request.symmetric_memory);
  // MSCCL++ knows most GPUs by their whole name alone, which a guess would miss. With none, any
  // matches.
  if (request.sku.empty() && sku != mscclpp::normalize_sku(name + " SXM")) {
    for (auto& profile : store.profiles) profile.first.sku.reset();
  }
  const std::string text = tuned_config_text(
      store, "predicted by tokenyard tune, not measured; check it with MSCCL++'s own benchmark");
  if (request.output.empty()) {
    print_result(text);
  } else {
    write_file(request.output, {text});
  }
}

}  // namespace tokenyard
