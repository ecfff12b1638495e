#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/files/fields.h"
#include "app/files/source.h"
#include "app/formats/calibration.h"
#include "app/formats/imported_topology.h"
#include "app/formats/scenario.h"
#include "app/importers/importer.h"

namespace tokenyard::app {
namespace {

void read_gpu(const Field& field, sim::Gpu& gpu) {
  field.read(gpu.keys());
  field["hbm"].read(gpu.hbm_keys());
  field["peak_flops"].read(gpu.flops_keys());
  if (const auto name = field.find("name")) gpu.name = printable(lower_case(name->text()));
  if (field.find("generation")) return;
  // Each generation brought a narrower format.
  using enum sim::Gpu::Generation;
  gpu.generation = gpu.peak_flops.contains("fp4")   ? blackwell
                   : gpu.peak_flops.contains("fp8") ? hopper
                                                    : ampere;
}

void read_nvlink(const Field& field, sim::Nvlink& nvlink, Index gpus_per_node) {
  constexpr Index max_direct = 128;
  nvlink.domain = gpus_per_node;
  field.read(nvlink.keys());
  if (nvlink.wiring == sim::Nvlink::Wiring::direct && nvlink.domain > max_direct)
    field["domain"].integer(2, max_direct);
  if (nvlink.domain % gpus_per_node != 0 && gpus_per_node % nvlink.domain != 0) {
    field["domain"].refuse(
        fmt::format("must be whole nodes of {} GPUs, or an equal part of one, not {}",
                    gpus_per_node, nvlink.domain));
  }
}

void read_nic(const Field& field, sim::Nic& nic, Index gpus_per_node) {
  field.read(nic.keys(gpus_per_node));
  if (gpus_per_node % nic.per_node == 0) return;
  field["per_node"].refuse(
      fmt::format("must divide the {} GPUs of a node, unlike {}", gpus_per_node, nic.per_node));
}

/// Hashed paths pick among real uplinks, each as fast as a NIC.
void check_uplinks(const Field& network, std::string_view ratio_key, double ratio,
                   Index downlinks) {
  constexpr Index max_downlinks = 256;
  if (downlinks > max_downlinks) {
    network["paths"].refuse(fmt::format("is hashed, so a switch may have {} downlinks, not {}",
                                        max_downlinks, downlinks));
  }

  const double uplinks = real(downlinks) / ratio;
  if (std::abs(uplinks - std::round(uplinks)) > 1e-9) {
    network[ratio_key].refuse(fmt::format(
        "gives a switch of {} downlinks {:.3g} uplinks, but hashed paths need a whole number",
        downlinks, uplinks));
  }
}

void read_network(const Field& field, sim::Topology& topology) {
  sim::FatTree& tree = topology.network;
  field.read(tree.keys());
  for (const std::string_view key : {"nodes_per_pod", "core_oversubscription"}) {
    if (tree.levels == 2 && field.find(key)) field[key].refuse("needs network.levels to be 3");
  }
  if (const Index pod = tree.nodes_per_pod.value_or(0);
      tree.levels == 3 && (pod == 0 || pod % tree.nodes_per_leaf != 0)) {
    field["nodes_per_pod"].refuse(
        fmt::format("must be a multiple of nodes_per_leaf, {}, not {}", tree.nodes_per_leaf, pod));
  }
  if (tree.paths != sim::FatTree::Paths::hashed) return;
  check_uplinks(field, "oversubscription", tree.oversubscription, topology.leaf_downlinks());
  check_uplinks(field, "core_oversubscription", tree.core_oversubscription,
                topology.spine_downlinks());
}

/// A link that is `none` is taken out, unless a later setting gives it keys again.
Node without_removed_links(Node topology) {
  for (const std::string link : {"nvlink", "pcie", "nic"}) {
    const Node* section = topology.find(link);
    if (section == nullptr || !same_name(section->text.value_or(""), "none")) continue;
    topology.child(link, {}).text.reset();
    if (section->entries.empty()) topology.take(link);
  }
  return topology;
}

/// One of the files may be a topology, which is then the base.
Imported import_among(const std::vector<TextFile>& files, const std::vector<Node>& names,
                      InputFiles& inputs) {
  std::vector<TextFile> foreign;
  std::optional<Node> base;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!base && importer_for(files[i], &Importer::cluster) == nullptr) {
      base = names[i];
    } else {
      foreign.push_back(files[i]);
    }
  }
  return import_topology(foreign, base, inputs);
}

}  // namespace

sim::Topology read_topology(const Node& node, InputFiles& inputs) {
  std::vector<Imported> imports;
  const auto convert = [&](const std::vector<TextFile>& files,
                           const std::vector<Node>& names) -> std::optional<Node> {
    if (files.size() == 1 && importer_for(files[0], &Importer::cluster) == nullptr)
      return std::nullopt;
    return imports.emplace_back(import_among(files, names, inputs)).document();
  };
  const Node document =
      without_removed_links(resolve(node, {"topology", "topologies", "", convert, true}, inputs));
  const Field root(document, "topology");
  sim::Topology topology;
  topology.name = display_name(node);
  root.read(with_base("topology", topology.keys()));
  read_gpu(root["gpu"], topology.gpu);
  if (const auto nvlink = root.find("nvlink"))
    read_nvlink(*nvlink, topology.nvlink.emplace(), topology.gpus_per_node);
  if (const auto pcie = root.find("pcie")) pcie->read(topology.pcie_keys());
  if (const auto nic = root.find("nic"))
    read_nic(*nic, topology.nic.emplace(), topology.gpus_per_node);
  if (const auto network = root.find("network")) read_network(*network, topology);
  read_constants(root, topology);
  for (const Imported& imported : imports) {
    std::ranges::copy(imported.assumptions_in(document), std::back_inserter(topology.assumptions));
  }
  return topology;
}

}  // namespace tokenyard::app
