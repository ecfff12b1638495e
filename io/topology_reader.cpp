#include "io/topology_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/calibration_file.h"
#include "io/fields.h"
#include "io/inputs/file_kind.h"
#include "io/inputs/import.h"
#include "io/source.h"
#include "sim/scenario.h"

namespace tokenyard {
namespace {

// Wide limits, which only keep every time finite and catch a slipped unit.
BytesPerSecond bandwidth(const Field& field) {
  return field.quantity(parse_bandwidth, "1 MB/s", "1000 PB/s");
}

/// "4" or "4:1".
double parse_ratio(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return parse_number(text);
  const double up = parse_number(text.substr(colon + 1));
  if (up <= 0) throw InputError(quote(text) + " is not a ratio, such as 4:1");
  return parse_number(text.substr(0, colon)) / up;
}
double ratio(const Field& field) { return field.quantity(parse_ratio, "1:1", "1024:1"); }

/// A section that may also state its constants.
void allow_keys(const Field& field, std::string_view section, std::vector<std::string_view> keys) {
  std::ranges::copy(constant_keys(section), std::back_inserter(keys));
  field.allow_keys(keys);
}

BytesPerSecond read_channel(const Field& field, std::string_view section,
                            std::vector<std::string_view> other_keys = {}) {
  other_keys.emplace_back("bandwidth");
  allow_keys(field, section, other_keys);
  return bandwidth(field["bandwidth"]);
}

Gpu read_gpu(const Field& field) {
  allow_keys(field, "gpu", {"name", "generation", "sms", "hbm", "peak_flops"});
  Gpu gpu;
  if (const auto name = field.find("name")) gpu.name = printable(lower_case(name->text()));
  gpu.sms = field["sms"].integer(1, 65536);
  gpu.hbm = read_channel(field["hbm"], "gpu.hbm", {"capacity"});
  if (const auto size = field["hbm"].find("capacity"))
    gpu.memory = size->quantity(parse_size, "1 GB", "1000 TB");
  const Field peaks = field["peak_flops"];
  peaks.allow_keys({"bf16", "fp8", "fp4"});
  for (const std::string precision : {"bf16", "fp8", "fp4"}) {
    const auto peak = peaks.find(precision);
    if (precision != "bf16" && (!peak || peak->node().is_none())) continue;
    gpu.peak_flops[precision] = peaks[precision].quantity(parse_flops, "1 GFLOPS", "1e6 PFLOPS");
  }
  // Each generation brought a narrower format.
  using enum Gpu::Generation;
  gpu.generation = gpu.peak_flops.contains("fp4")   ? blackwell
                   : gpu.peak_flops.contains("fp8") ? hopper
                                                    : ampere;
  if (const auto given = field.find("generation"))
    gpu.generation = given->one_of(generations, "generation").generation;
  return gpu;
}

Nvlink read_nvlink(const Field& field, Index gpus_per_node) {
  using enum Nvlink::Wiring;
  Nvlink nvlink{read_channel(field, "nvlink", {"wiring", "domain"}),
                field["wiring"].choice<Nvlink::Wiring>({{"switched", switched}, {"direct", direct}},
                                                       "wiring"),
                gpus_per_node};
  if (const auto domain = field.find("domain")) {
    constexpr Index most_direct = 128;
    nvlink.domain = domain->integer(2, nvlink.wiring == direct ? most_direct : max_ranks);
    if (nvlink.domain % gpus_per_node != 0 && gpus_per_node % nvlink.domain != 0) {
      domain->refuse(fmt::format("must be whole nodes of {} GPUs, or an equal part of one, not {}",
                                 gpus_per_node, nvlink.domain));
    }
  }
  return nvlink;
}

Nic read_nic(const Field& field, Index gpus_per_node) {
  const BytesPerSecond rate = read_channel(field, "nic", {"kind", "per_node"});
  Nic nic{std::string(field["kind"].one_of(nic_kinds, "kind of NIC").name), rate, gpus_per_node};
  if (const auto count = field.find("per_node")) {
    nic.per_node = count->integer(1, gpus_per_node);
    if (gpus_per_node % nic.per_node != 0) {
      count->refuse(
          fmt::format("must divide the {} GPUs of a node, unlike {}", gpus_per_node, nic.per_node));
    }
  }
  return nic;
}

FatTree read_network(const Field& field) {
  using enum FatTree::Wiring;
  using enum FatTree::Paths;
  allow_keys(field, "network",
             {"wiring", "paths", "levels", "nodes_per_leaf", "nodes_per_pod", "oversubscription",
              "core_oversubscription"});
  FatTree tree{.wiring = field["wiring"].choice<FatTree::Wiring>(
                   {{"rail-optimised", rail_optimised}, {"plain", plain}}, "wiring"),
               .paths = field["paths"].choice<FatTree::Paths>(
                   {{"adaptive", adaptive}, {"hashed", hashed}}, "kind of paths"),
               .nodes_per_leaf = field["nodes_per_leaf"].integer(1, 1024),
               .nodes_per_pod = std::nullopt,
               .oversubscription = ratio(field["oversubscription"])};
  if (field["levels"].integer(2, 3) == 2) {
    for (const std::string_view key : {"nodes_per_pod", "core_oversubscription"}) {
      if (const auto value = field.find(key)) value->refuse("needs network.levels to be 3");
    }
    return tree;
  }
  const Index pod = field["nodes_per_pod"].integer(1, max_ranks);
  if (pod % tree.nodes_per_leaf != 0) {
    field["nodes_per_pod"].refuse(
        fmt::format("must be a multiple of nodes_per_leaf, {}, not {}", tree.nodes_per_leaf, pod));
  }
  tree.nodes_per_pod = pod;
  if (const auto core = field.find("core_oversubscription"))
    tree.core_oversubscription = ratio(*core);
  return tree;
}

/// Hashed paths pick among real uplinks, each as fast as a NIC.
void check_uplinks(const Field& network, std::string_view ratio_key, Index downlinks) {
  constexpr Index most_downlinks = 256;
  if (downlinks > most_downlinks) {
    network["paths"].refuse(fmt::format("is hashed, so a switch may have {} downlinks, not {}",
                                        most_downlinks, downlinks));
  }
  const auto field = network.find(ratio_key);
  if (!field) return;
  const double uplinks = static_cast<double>(downlinks) / ratio(*field);
  if (std::abs(uplinks - std::round(uplinks)) > 1e-9) {
    field->refuse(fmt::format(
        "gives a switch of {} downlinks {:.3g} uplinks, but hashed paths need a whole number",
        downlinks, uplinks));
  }
}

/// The defaults fill in the kinds of link that a topology has, and add none.
Node over_defaults(Node own, Node defaults) {
  for (const std::string link : {"nvlink", "pcie", "nic"}) {
    const Node* section = own.find(link);
    if (section != nullptr && same_name(section->text.value_or(""), "none")) {
      if (section->entries.empty()) {
        own.take(link);
      } else {
        own.child(link, {}).text.reset();
      }
    }
    if (own.find(link) == nullptr) defaults.take(link);
  }
  defaults.take("calibration");
  overlay(defaults, std::move(own));
  return defaults;
}

/// One of the files may be a topology, which is then the base.
Imported import_among(const std::vector<TextFile>& files, const std::vector<Node>& names) {
  std::vector<TextFile> foreign;
  std::optional<Node> base;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!base && !describes_a_cluster(kind_of(files[i]))) {
      base = names[i];
    } else {
      foreign.push_back(files[i]);
    }
  }
  return import_topology(foreign, base);
}

}  // namespace

Topology read_topology(const Node& node) {
  const Node defaults = resolve({node.place, "", "defaults"}, {"topology", "topologies/common"});
  std::vector<Imported> imports;
  const auto convert = [&](const std::vector<TextFile>& files,
                           const std::vector<Node>& names) -> std::optional<Node> {
    if (files.size() == 1 && !describes_a_cluster(kind_of(files[0]))) return std::nullopt;
    return imports.emplace_back(import_among(files, names)).document();
  };
  const Node document =
      over_defaults(resolve(node, {"topology", "topologies", "", convert, true}), defaults);
  const Field root(document, "topology");
  root.allow_keys({"version", "base", "gpu", "gpus_per_node", "nvlink", "pcie", "nic", "network",
                   "kernels", "calibration"});

  Topology topology;
  topology.name = display_name(node);
  topology.gpus_per_node = root["gpus_per_node"].integer(1, 128);
  topology.gpu = read_gpu(root["gpu"]);
  if (const auto nvlink = root.find("nvlink")) {
    topology.nvlink = read_nvlink(*nvlink, topology.gpus_per_node);
  }
  if (const auto pcie = root.find("pcie")) topology.pcie = read_channel(*pcie, "pcie");
  if (const auto nic = root.find("nic")) topology.nic = read_nic(*nic, topology.gpus_per_node);
  topology.network = read_network(root["network"]);
  if (topology.network.paths == FatTree::Paths::hashed) {
    check_uplinks(root["network"], "oversubscription", topology.leaf_downlinks());
    check_uplinks(root["network"], "core_oversubscription", topology.spine_downlinks());
  }
  read_constants(root, topology);
  for (const Imported& imported : imports) {
    std::ranges::copy(imported.assumptions_in(document), std::back_inserter(topology.assumptions));
  }
  return topology;
}

}  // namespace tokenyard
