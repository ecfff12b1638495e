// The labels here are keys of stored calibrations, so they keep their names.
#include "sim/circumstances.h"

#include <algorithm>
#include <cmath>

#include "sim/collectives/patterns.h"

namespace tokenyard {
namespace {

Circumstances on_gpu(std::string_view subject, const Topology& topology) {
  const Gpu& gpu = topology.gpu;
  const bool states_some = std::ranges::any_of(topology.constants, &Constant::is_stated);
  return {{std::string(subject)},
          {{"gpu_sms", real(gpu.sms)}, {"hbm_gbyte_s", std::round(gpu.hbm.value / 1e9)}},
          {{"constants", states_some ? "stated" : "fitted"},
           {"generation", std::string(name_of(gpu.generation))},
           {"gpu", gpu.name.empty() ? "unnamed" : gpu.name},
           {"load", "even"}}};
}

void add_experts(Circumstances& call, const Scenario& scenario) {
  const Gpu& gpu = scenario.cluster.topology.gpu;
  const RowFormat& weights = scenario.model.expert_format;
  const std::string arithmetic(arithmetic_for(gpu, weights));
  call.numbers["intermediate"] = real(scenario.model.expert_intermediate);
  call.numbers[arithmetic + "_tflops"] =
      std::round(required(gpu.peak_flops, arithmetic).value / 1e12);
  call.words["expert_dtype"] =
      std::string(weights.name) + (arithmetic == weights.arithmetic ? "" : " as " + arithmetic);
}

void add_fabric(Circumstances& call, const Cluster& cluster) {
  const Topology& topology = cluster.topology;
  const Domains domains(cluster);
  call.numbers["ranks"] = real(domains.ranks);
  call.numbers["domains"] = real(domains.count());
  call.numbers["ranks_per_domain"] = real(domains.size);
  const bool is_switched = topology.nvlink && topology.nvlink->wiring == Nvlink::Wiring::switched;
  call.words["nvlink"] = is_switched ? "switched" : topology.nvlink ? "direct" : "none";
  if (topology.nvlink)
    call.numbers["nvlink_gbyte_s"] = std::round(topology.nvlink->bandwidth.value / 1e9);
  if (!cluster.needs_network() || !topology.nic) return;
  const FatTree& tree = topology.network;
  if (topology.pcie) call.numbers["pcie_gbyte_s"] = std::round(topology.pcie->value / 1e9);
  call.words["network"] = topology.nic->kind;
  call.words["paths"] = tree.paths == FatTree::Paths::hashed ? "hashed" : "adaptive";
  call.numbers["nic_gbps"] = std::round(topology.nic->bandwidth.value * 8 / 1e9);
  call.numbers["gpus_per_nic"] = real(topology.gpus_per_nic());
  call.numbers["oversubscription"] = tree.oversubscription * tree.core_oversubscription;
}

}  // namespace

Circumstances circumstances_of(const Scenario& scenario, Part part) {
  const Model& model = scenario.model;
  const Protocol protocol = protocol_of(scenario);
  const bool is_fused = protocol.experts != nullptr;
  const bool is_experts = part == Part::experts && !is_fused;
  Circumstances call =
      on_gpu(is_experts ? expert_kernel_for(protocol, scenario).name : protocol.name,
             scenario.cluster.topology);
  if (is_skewed(scenario.routing.kind)) {
    call.words["load"] = name_of(scenario.routing.kind);
    call.numbers["exponent"] = scenario.routing.exponent;
  }
  if (is_recorded(scenario.routing.kind)) call.words["load"] = "recorded";
  if (!scenario.batch_shares.empty()) call.words["load"] = "uneven batches";
  call.words["pass"] = scenario.backward ? "backward" : "forward";
  call.numbers["experts_per_rank"] =
      std::ceil(100 * real(scenario.expert_copies()) / real(scenario.cluster.ranks())) / 100;
  call.numbers["tokens_per_rank"] = real(scenario.tokens_per_rank);
  call.numbers["hidden"] = real(model.hidden);
  call.numbers["top_k"] = real(model.top_k);
  if (is_experts || is_fused) add_experts(call, scenario);
  if (is_experts) return call;

  add_fabric(call, scenario.cluster);
  if (!protocol.measured_as.empty()) call.subjects.emplace_back(protocol.measured_as);
  call.numbers["experts"] = real(scenario.expert_copies());
  if (protocol.sms) call.numbers["sms"] = real(sms_of(protocol, scenario));
  if (!is_fused) call.words["phase"] = part == Part::combine ? "combine" : "dispatch";
  const bool goes_both_ways = is_fused || part == Part::round_trip;
  if (part == Part::dispatch || goes_both_ways)
    call.words["dispatch_dtype"] = scenario.dispatch_format.name;
  if (part == Part::combine || goes_both_ways)
    call.words["combine_dtype"] = scenario.combine_format.name;
  return call;
}

Circumstances circumstances_of(const Collective& collective, const Cluster& cluster) {
  Circumstances call = on_gpu(collective.library, cluster.topology);
  add_fabric(call, cluster);
  call.words["build"] = collective.algorithm.starts_with("kernel") ? "test kernel" : "library";
  call.numbers["bytes"] = collective.size.value;
  call.words["collective"] = name_of(collective.kind);
  call.words["algorithm"] = collective.library == "mscclpp" ? mscclpp_algorithm(collective, cluster)
                                                            : collective.algorithm;
  return call;
}

}  // namespace tokenyard
