#include "app/commands/registry.h"
#include "app/files/output.h"
#include "app/formats/scenario.h"
#include "app/importers/mscclpp_config.h"
#include "core/require.h"
#include "sim/ops/collectives/collective.h"

namespace tokenyard::app {
namespace {

struct TuneRequest {
  std::string topology;
  Index ranks = 0;  ///< 0: those of one node.
  std::string sku;  ///< Empty: from the GPU's name.
  bool symmetric_memory = false;
  std::string output;  ///< Empty: standard output.
};

int tune(const TuneRequest& request) {
  InputFiles inputs;
  const sim::Topology topology = read_topology({{"tokenyard"}, "", request.topology}, inputs);
  const Index ranks = request.ranks == 0 ? topology.gpus_per_node : request.ranks;
  const Index per_node = std::min(ranks, topology.gpus_per_node);
  require(ranks % per_node == 0, "--ranks must be whole nodes of {} GPUs or a part of one, not {}",
          per_node, ranks);
  require(topology.gpu.generation != sim::Gpu::Generation::other, "MSCCL++ does not run on {}",
          printable(topology.name));
  check_outputs({request.output}, inputs.paths());
  const std::string name = request.sku.empty() ? "NVIDIA " + topology.gpu.name : request.sku;
  const std::string sku = reference::mscclpp::normalize_sku(name);
  reference::mscclpp::TunedConfigStore store =
      sim::tune_mscclpp({topology, ranks / per_node, per_node}, sku, request.symmetric_memory);
  // MSCCL++ knows most GPUs by their whole name alone, which a guess would miss. With none, any
  // matches.
  if (request.sku.empty() && sku != reference::mscclpp::normalize_sku(name + " SXM")) {
    for (auto& profile : store.profiles) profile.first.sku.reset();
  }
  const std::string text = tuned_config_text(
      store, "predicted by tokenyard tune, not measured; check it with MSCCL++'s own benchmark");
  write_output(request.output, text);
  return fine;
}

}  // namespace

Command tune_command(const Invocation& /*invocation*/) {
  const auto request = std::make_shared<TuneRequest>();
  return {"tune",
          "Write MSCCL++'s tuned-config file from predicted times",
          {{"TOPOLOGY", &request->topology, "", "A YAML file, or a preset such as h100", true},
           integer_option("--ranks", request->ranks, 2, 72,
                          "GPUs of one NVLink domain (default: a node's)"),
           {"--sku", &request->sku, "NAME",
            "The GPU's name as nvidia-smi shows it (default: from gpu.name, or any)"},
           {"--symmetric-memory", &request->symmetric_memory, "",
            "The buffers are symmetric, which allows nvls_zero_copy"},
           output_option(request->output, "file")},
          [=] { return tune(*request); }};
}

}  // namespace tokenyard::app
