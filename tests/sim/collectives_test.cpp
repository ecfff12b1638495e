#include "sim/ops/collectives/nccl_choice.h"
#include "tests/sim/plain_cluster.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::collectives_test {
namespace {

using enum Collective::Kind;

/// In ms. On one node of the plain cluster, 10 MB take 1 ms over a rank's link.
double time_of(const Collective& collective, const Words& settings = {"cluster.nodes=1"}) {
  const Cluster cluster = plain_scenario(settings).cluster;
  return fastest_schedule(collective, cluster, {cluster, 1}).time.value * 1e3;
}

constexpr Bytes size{1e7};

TEST_CASE("NCCL's methods send the bytes of their textbook forms") {
  CHECK(time_of({"nccl", all_reduce, size, "ring-simple"}) == near(2 * 0.75));
  CHECK(time_of({"nccl", all_gather, size, "ring-simple"}) == near(0.75));
  CHECK(time_of({"nccl", reduce_scatter, size, "ring-ll"}) == near(2 * 0.75));
  CHECK(time_of({"nccl", all_gather, size, "ring-ll128"}) == near(0.75 * 128 / 120));
  CHECK(time_of({"nccl", all_to_all, size}) == near(0.75));
  // The buffer and a slice, and a quarter more to fill the pipeline at this size.
  CHECK(time_of({"nccl", all_reduce, size, "nvls"}) == near(1.25 * 1.25));
}

TEST_CASE("across nodes, rings and trees use every NIC") {
  CHECK(time_of({"nccl", all_reduce, size, "ring-simple"}, {}) == near(10 * 2 * 7.0 / 8 / 4, 1e-6));
  CHECK(time_of({"nccl", all_reduce, size, "tree-simple"}, {}) == near(10.0 / 4, 1e-6));
  CHECK(time_of({"nccl", all_reduce, size, "tree-simple"}, {"cluster.nodes=8"}) ==
        near(10.0 / 2, 1e-6));
  CHECK(time_of({"nccl", all_reduce, size, "tree-simple"}, {".nic.per_node=1"}) == near(10, 1e-6));
}

TEST_CASE("a ring's latency grows with the ranks, and a tree's with their logarithm") {
  const Words slow = {"cluster.nodes=16", ".kernels.nccl.ll.network_hop=1 ms"};
  CHECK(time_of({"nccl", all_reduce, {8}, "ring-ll"}, slow) == near(2 * 63.0 / 4));
  CHECK(time_of({"nccl", all_reduce, {8}, "tree-ll"}, slow) == near(2 * 4));
}

TEST_CASE("with a link for each pair, rings use them all") {
  CHECK(time_of({"nccl", all_gather, size, "ring-simple"},
                {"cluster.nodes=1", ".nvlink.wiring=direct"}) == near(0.25, 1e-6));
}

TEST_CASE("NCCL gives up each method where its own estimates cross") {
  const auto names = [](const char* system, Index nodes, Collective::Kind kind, double bytes) {
    const Topology topology = topology_from({{"test"}, "", system});
    std::string all;
    for (const nccl::Method& method :
         nccl::methods_for({"nccl", kind, {bytes}}, {topology, nodes, 8})) {
      all += std::string(method.name) + " ";
    }
    return all;
  };
  // On 8 H100s: 15 us + S x 1.75 / 141 GB/s against 25 us + S / 276 GB/s, which cross at 1.14 MB.
  CHECK(names("h100", 1, all_reduce, 1.1e6) == "ring-ll nvls ");
  CHECK(names("h100", 1, all_reduce, 1.2e6) == "nvls ");
  CHECK(names("a100", 1, all_reduce, 1e9) == "ring-simple ");
  CHECK(text(names("h100", 16, all_reduce, 1e3)) == has("tree-ll "));
  CHECK(names("h100", 16, all_gather, 1e12) == "ring-simple ");
}

TEST_CASE("one shot sends the buffer to each peer, and two shots a slice twice") {
  CHECK(time_of({"trtllm", all_reduce, size, "one-shot"}) == near(3));
  CHECK(time_of({"sglang", all_reduce, size, "two-shot"}) == near(1.5));
  const Words slow = {"cluster.nodes=1", ".nvlink.latency=2 ms"};
  CHECK(time_of({"sglang", all_reduce, size}, slow) == near(3 + 2));
  CHECK(time_of({"sglang", all_reduce, size * 10}, slow) == near(15 + 4));
}

TEST_CASE("MSCCL++'s algorithms send the bytes that its source does") {
  const auto sent = [](const std::string& algorithm) {
    const Words eight = {"cluster.nodes=1", ".gpus_per_node=8"};
    return time_of({"mscclpp", all_reduce, {1 << 20}, algorithm}, eight) * 1e7;
  };
  CHECK(sent("default_allreduce_packet") == near(3670016));
  CHECK(sent("kernel6") == near(3670016));
  CHECK(sent("default_allreduce_allpair_packet") == near(14680064));
  CHECK(sent("default_allreduce_rsag_zero_copy") == near(1835008));
  CHECK(sent("default_allreduce_rsag_pipeline") == near(58720256));
  CHECK(sent("default_allreduce_nvls_zero_copy") == near(1048576 + 131072));
  CHECK(sent("auto") == sent("default_allreduce_rsag_zero_copy"));
}

TEST_CASE("few blocks or threads hold an MSCCL++ algorithm up") {
  const auto time = [](Index blocks, Index threads) {
    return time_of(
        {"mscclpp", all_reduce, size, "default_allreduce_rsag_zero_copy", blocks, threads},
        {"cluster.nodes=1", ".kernels.mscclpp.sm_copy=1 GB/s"});
  };
  CHECK(time(64, 1024) == near(1.5));
  CHECK(time(5, 1024) == near(3));
  CHECK(time(5, 256) == near(12));
}

}  // namespace
}  // namespace tokenyard::test::collectives_test
