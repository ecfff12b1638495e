#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/formats/training.h"

namespace tokenyard::app {
namespace {

std::vector<std::string> settings_of(const sim::Cluster& cluster) {
  const sim::Topology& topology = cluster.topology;
  std::vector<std::string> all;
  const auto add = [&](std::string_view key, const auto& value, std::string_view unit = "") {
    all.push_back(fmt::format("{}={}{}", key, value, unit));
  };
  std::vector<std::string> faults(cluster.faults.size());
  std::ranges::transform(cluster.faults, faults.begin(), [](const sim::Fault& fault) {
    return fmt::format("{{{}: {}, speed: {}}}",
                       sim::fault_parts.at(static_cast<std::size_t>(fault.part)), fault.rank,
                       fault.speed);
  });
  add("cluster.faults", faults.empty() ? "none" : fmt::format("[{}]", fmt::join(faults, ", ")));
  add("cluster.gpus_per_node", cluster.ranks_per_node);
  add("cluster.nodes", cluster.nodes);
  add("cluster.topology.gpu.hbm.bandwidth", topology.gpu.hbm.value / 1e9, " GB/s");
  for (const auto& [dtype, rate] : topology.gpu.peak_flops)
    add("cluster.topology.gpu.peak_flops." + dtype, rate.value / 1e12, " TFLOPS");
  add("cluster.topology.network.oversubscription", topology.network.oversubscription);
  add("cluster.topology.network.core_oversubscription", topology.network.core_oversubscription);
  add("cluster.topology.network.paths",
      topology.network.paths == sim::FatTree::Paths::hashed ? "hashed" : "adaptive");
  if (topology.nic)
    add("cluster.topology.nic.bandwidth", topology.nic->bandwidth.value / (1e9 / 8), " Gb/s");
  if (topology.nvlink)
    add("cluster.topology.nvlink.bandwidth", topology.nvlink->bandwidth.value / 1e9, " GB/s");
  if (topology.pcie) add("cluster.topology.pcie.bandwidth", topology.pcie->value / 1e9, " GB/s");
  return all;
}

/// Each key that planning may change.
std::vector<std::string> settings_of(const sim::Scenario& scenario, bool is_latent) {
  const auto& [model, cluster, parallel, placement, workload, exchange, step, simulation] =
      scenario;
  const bool counts_sequences =
      scenario.training().micro_batch_size && !scenario.training().is_sized_by_tokens;
  std::vector<std::string> all = settings_of(cluster);
  const auto add = [&](std::string_view key, const auto& value) {
    all.push_back(fmt::format("{}={}", key, value));
  };
  add("exchange.combine_dtype", exchange.combine_format.name);
  if (exchange.states_dispatch_format || !exchange.stated_protocol.empty())
    add("exchange.dispatch_dtype", exchange.dispatch_format.name);
  if (!exchange.stated_protocol.empty()) add("exchange.protocol", exchange.stated_protocol);
  if (exchange.sms) add("exchange.sms", *exchange.sms);
  add("model.expert_intermediate", model.expert_intermediate);
  add("model.experts", model.experts);
  add(is_latent ? "model.latent" : "model.hidden", model.moe_latent_size);
  add("model.top_k", model.top_k);
  if (parallel.data) add("parallel.data", scenario.data_ranks());
  if (parallel.expert) add("parallel.expert", *parallel.expert);
  add("parallel.tensor", parallel.tensor);
  if (step && scenario.is_training()) {
    const sim::Training& training = step->training;
    add("parallel.context", parallel.context);
    add("parallel.pipeline", parallel.pipeline);
    add("parallel.virtual_stages", parallel.virtual_stages);
    add("parallel.layout", parallel.layout.empty() ? "none" : layout_text(parallel.layout));
    add("parallel.sharding", parallel.shardings.at(static_cast<std::size_t>(parallel.sharding)));
    add("step.recompute", recompute_text(training));
    if (counts_sequences) add("step.micro_batch_size", training.micro_batch_size.value_or(1));
    if (!training.global_batch) add("step.accumulation", step->accumulation);
  }
  add("placement.kind", placement.name());
  add("placement.redundant", placement.redundant);
  add("workload.routing", fmt::format("{{kind: {}, exponent: {}}}", name_of(workload.routing.kind),
                                      workload.routing.exponent));
  if (step && !step->batch.empty()) return all;
  if (step) add("step.context", step->context);
  if (counts_sequences) return all;
  const Index most = workload.tokens_per_rank;
  const std::vector<Index> batches = workload.batches(most, std::ssize(workload.batch_shares), {});
  add("workload.tokens_per_rank",
      batches.empty() ? fmt::to_string(most) : fmt::format("[{}]", fmt::join(batches, ",")));
  return all;
}

}  // namespace

std::vector<std::string> settings_between(const sim::Scenario& from, const sim::Scenario& to) {
  const bool is_latent = from.model.moe_latent_size != from.model.hidden_size;
  const std::vector<std::string> given = settings_of(from, is_latent);
  std::vector<std::string> changed = settings_of(to, is_latent);
  std::erase_if(changed,
                [&](const std::string& own) { return std::ranges::count(given, own) > 0; });
  // These may have followed from a key that now changes.
  const auto also = [&](std::string_view key, Index value) {
    const std::string setting = fmt::format("{}={}", key, value);
    if (std::ranges::count(changed, setting) == 0) changed.push_back(setting);
  };
  if (from.parallel.layout != to.parallel.layout) {
    also("parallel.virtual_stages", to.parallel.virtual_stages);
    also("step.mtp_layers", to.training().mtp_layers);
  }
  const sim::Cluster& cluster = to.cluster;
  if (cluster.states_gpus && cluster.ranks() != from.cluster.ranks()) {
    also("cluster.gpus", cluster.ranks());
    if (cluster.ranks_per_node != cluster.topology.gpus_per_node)
      also("cluster.gpus_per_node", cluster.ranks_per_node);
  }
  return changed;
}

}  // namespace tokenyard::app
