#include "io/inputs/facts.h"

#include <algorithm>
#include <numeric>

#include "io/inputs/deepep_log.h"
#include "io/inputs/loads_file.h"
#include "io/inputs/machine.h"
#include "io/inputs/nccl_log.h"
#include "io/inputs/slurm.h"

namespace tokenyard {
namespace {

Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// Over the layers that have load.
std::pair<double, double> mean_and_worst_skew(const std::vector<RecordedLayer>& layers,
                                              Index ranks) {
  std::vector<double> skews;
  for (const RecordedLayer& layer : layers) {
    if (layer.total() > 0) skews.push_back(layer.skew(ranks));
  }
  return {std::accumulate(skews.begin(), skews.end(), 0.0) / real(std::ssize(skews)),
          std::ranges::max(skews)};
}

}  // namespace

Json facts_of_gpu_matrix(const TextFile& file) {
  const Machine machine = read_gpu_matrix(file);
  Index linked = 0;
  Index most = 0;
  for (const std::vector<Index>& row : machine.nvlinks) {
    linked += std::ssize(row) - std::ranges::count(row, 0);
    most = std::max(most, std::ranges::max(row));
  }
  return {
      {"kind", "topo"},
      {"gpus", or_null(machine.gpus)},
      {"nics", or_null(machine.nics)},
      {"nvlink_pairs", linked / 2},
      {"max_nv", most},
      {"nvlink_islands", machine.islands().size()},
      {"gpus_with_near_nic", machine.gpus_with_near_nic},
      {"not_said", Warnings{"which GPU it is", "any speed", "whether NVLinks go through a switch",
                            "the network between nodes"}}};
}

Json facts_of_nccl_xml(const TextFile& file) {
  const Machine machine = read_nccl_xml(file);
  return {{"kind", "nccl-xml"},
          {"numa_nodes", machine.numa_nodes},
          {"gpus", or_null(machine.gpus)},
          {"nics", or_null(machine.nics)},
          {"pci_switches", or_null(machine.pci_switches)},
          {"nvlinks_per_gpu", or_null(machine.nvlinks_per_gpu)},
          {"nic_gbit", machine.nic_speed ? Json(machine.nic_speed->value * 8 / 1e9) : Json()},
          {"gpu_pci_id", unless_empty(machine.gpu_device)},
          {"not_said", Warnings{"the speed of an NVLink", "the network between nodes"}}};
}

Json facts_of_slurm(const TextFile& file) {
  const SlurmTopology read = read_slurm(file);
  return {{"kind", read.has_blocks ? "block" : "tree"},
          {"nodes", read.nodes},
          {"leaves", read.leaves},
          {"largest_leaf", read.largest_leaf},
          {"levels", read.has_blocks ? Json() : Json(read.levels)},
          {"roots", read.has_blocks ? Json() : Json(read.roots)},
          {"nodes_listed_twice", read.nodes_listed_twice},
          {"not_said", Warnings{"what is in a node", "any speed",
                                "the uplinks of a switch, and so the oversubscription"}}};
}

Json facts_of_nccl_log(const TextFile& file) {
  Json tables = Json::array();
  for (const NcclTable& table : read_nccl_log(file)) {
    const NcclTable::Row& last = table.rows.back();
    tables.push_back(
        {{"table", tables.size()},
         {"collective", unless_empty(table.collective)},
         {"ranks", or_null(table.ranks)},
         {"hosts", or_null(table.hosts)},
         {"rows", table.rows.size()},
         {"last_bytes", whole_if_it_is(last.bytes)},
         {"last_time_us", last.time_us},
         {"last_busbw", last.busbw},
         {"peak_busbw", std::ranges::max(table.rows, {}, &NcclTable::Row::busbw).busbw},
         {"gpu", unless_empty(table.gpu)},
         {"inferred_collective",
          table.collective.empty() ? unless_empty(table.inferred_collective) : Json()},
         {"inferred_ranks", table.ranks ? Json() : or_null(table.inferred_ranks)},
         {"broken_rows", table.broken_rows}});
  }
  return {{"kind", "nccl-tests"},
          {"tables", tables},
          {"not_said", Warnings{"the links and the network", "the algorithm that NCCL chose"}}};
}

Json facts_of_deepep_log(const TextFile& file) {
  const std::vector<DeepepResult> all = read_deepep_log(file);
  Json facts = {{"kind", "deepep"}, {"protocol", all[0].protocol}};
  for (const char* name : {"ranks", "tokens_per_rank", "hidden", "experts", "top_k"}) {
    const auto said = all[0].settings.find(name);
    facts[name] = said != all[0].settings.end() ? Json(said->second) : Json();
  }
  for (const DeepepResult& result : all) {
    facts["results"].push_back({{"phase", result.phase},
                                {"rank", or_null(result.rank)},
                                {"scale_out_gbyte_s", or_null(result.scale_out)},
                                {"scale_up_gbyte_s", or_null(result.scale_up)},
                                {"time_us", or_null(result.time_us)}});
  }
  facts["not_said"] = Warnings{"the GPU, the links and the network"};
  if (all[0].scale_out)
    facts["not_said"].push_back(
        "the NIC's own rate: scale_out also counts the tokens that stay on the node");
  return facts;
}

Json facts_of_loads(const LoadsFile& file) {
  const std::vector<RecordedLayer>& layers = file.layers;
  const Index experts = std::ssize(layers[0].counts);
  double total = 0;
  for (const RecordedLayer& layer : layers) total += layer.total();
  Json facts = {{"kind", layers[0].top_k > 0 ? "trace" : "loads"},
                {"layers", layers.size()},
                {"empty_layers", std::ranges::count(layers, 0, &RecordedLayer::total)},
                {"experts", experts},
                {"top_k", layers[0].top_k > 0 ? Json(layers[0].top_k) : Json()},
                {"total", whole_if_it_is(total)}};
  for (const auto& [name, ranks] :
       {std::pair<std::string, Index>{"expert", experts}, {"ep8", 8}, {"ep64", 64}}) {
    if (experts % ranks != 0) continue;
    const auto [mean, worst] = mean_and_worst_skew(layers, ranks);
    facts[name + "_skew_mean"] = mean;
    facts[name + "_skew_worst"] = worst;
  }
  facts["not_said"] = Warnings{
      "which model it is of",
      layers[0].top_k > 0 ? "which rank had which token" : "which experts a token picks together"};
  return facts;
}

}  // namespace tokenyard
