#include "sim/fabric/fabric.h"

#include <set>

#include "tests/sim/plain_cluster.h"

namespace tokenyard::test::fabric_test {
namespace {

Fabric fabric_of(const Words& settings) { return {plain_scenario(settings).cluster, 1}; }

std::string path(const Fabric& fabric, Index source, Index target) {
  std::vector<ResourceId> links;
  fabric.route(source, target, links);
  std::string names;
  for (const ResourceId link : links)
    names += (names.empty() ? "" : " > ") + fabric.resources()[link].name;
  return names;
}

TEST_CASE("ranks of one NVLink domain meet in its switch, or over their own link") {
  CHECK(path(fabric_of({}), 1, 1).empty());
  CHECK(path(fabric_of({}), 1, 2) == "NVLink of rank 1, sending > NVLink of rank 2, receiving");
  CHECK(path(fabric_of({".nvlink.wiring=direct"}), 1, 2) == "NVLink from rank 1 to rank 2");
}

TEST_CASE("a rail joins ranks of the same index in one switch, and others over the spine") {
  const Fabric fabric = fabric_of({});
  CHECK(path(fabric, 1, 5) == "NIC of rank 1, sending > NIC of rank 5, receiving");
  CHECK(path(fabric, 1, 6) ==
        "NIC of rank 1, sending > uplinks of leaf switch 1, sending > "
        "uplinks of leaf switch 2, receiving > NIC of rank 6, receiving");
}

TEST_CASE("a plain tree joins whole nodes in one switch") {
  const Fabric fabric =
      fabric_of({"cluster.nodes=4", ".network.wiring=plain", ".network.nodes_per_leaf=2"});
  CHECK(path(fabric, 1, 6) == "NIC of rank 1, sending > NIC of rank 6, receiving");
  CHECK(text(path(fabric, 1, 9)) ==
        has("leaf switch 0, sending > uplinks of leaf switch 1, receiving"));
}

TEST_CASE("only traffic between pods reaches the third level") {
  const Fabric fabric = fabric_of({"cluster.nodes=4", ".network.levels=3",
                                   ".network.nodes_per_leaf=1", ".network.nodes_per_pod=2"});
  CHECK(path(fabric, 0, 4).find("core") == std::string::npos);
  CHECK(text(path(fabric, 0, 8)) ==
        has("core uplinks of pod 0, sending > core uplinks of pod 1, receiving"));
}

TEST_CASE("GPUs that share a NIC reach it through their PCIe switch") {
  const Fabric fabric = fabric_of({".nic.per_node=2", ".pcie.bandwidth=64 GB/s"});
  CHECK(path(fabric, 3, 6) ==
        "PCIe of rank 3, sending > PCIe of the NIC of ranks 2-3, sending > NIC of ranks 2-3, "
        "sending > "
        "NIC of ranks 6-7, receiving > PCIe of the NIC of ranks 6-7, receiving > PCIe of rank 6, "
        "receiving");
}

TEST_CASE("without NVLink between them, GPUs of a node meet over PCIe") {
  const Fabric fabric = fabric_of({".nvlink.domain=2", ".pcie.bandwidth=64 GB/s"});
  CHECK(text(path(fabric, 0, 1)) == has("NVLink"));
  CHECK(text(path(fabric, 0, 2)) ==
        has("host and rank 0, sending > PCIe between the host and rank 2"));
}

TEST_CASE("a hashed pair keeps one path, and pairs use all uplinks between them") {
  const Fabric fabric =
      fabric_of({"cluster.nodes=16", ".network.paths=hashed", ".network.wiring=plain",
                 ".network.nodes_per_leaf=2", ".network.oversubscription=2"});
  std::set<ResourceId> uplinks;
  std::vector<ResourceId> links;
  for (Index target = 8; target < 64; ++target) {
    const std::string first = path(fabric, 0, target);
    fabric.route(0, target, links);
    uplinks.insert(links.at(1));
    REQUIRE(path(fabric, 0, target) == first);
  }
  CHECK(uplinks.size() == 4);
  CHECK_FALSE(fabric.has_full_core());
}

TEST_CASE("an NVL72 run spreads evenly over the fewest racks") {
  const auto domain = [](const std::string& nodes) {
    return plain_scenario({"cluster.topology=gb200-nvl72", "cluster.nodes=" + nodes})
        .cluster.domain_size();
  };
  CHECK(domain("18") == 72);
  CHECK(domain("32") == 64);
  const Fabric rack = fabric_of({"cluster.topology=gb200-nvl72", "cluster.nodes=18"});
  CHECK(path(rack, 0, 71) == "NVLink of rank 0, sending > NVLink of rank 71, receiving");
}

}  // namespace
}  // namespace tokenyard::test::fabric_test
