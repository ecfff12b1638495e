#include <sstream>
#include <tuple>

#include "io/scenario_reader.h"
#include "sim/protocols/protocol.h"
#include "tests/support/support.h"

namespace tokenyard::test {
namespace {

constexpr bool has_mpi = sizeof MPI_PROBE > 1;

Outcome verify(Words options, Words launcher = {}) {
  launcher.insert(launcher.end(), {PROGRAM, "verify", "--backend", "mpi"});
  launcher.insert(launcher.end(), options.begin(), options.end());
  return run_command(launcher);
}

Words mpirun(const std::string& ranks) {
  return {"mpirun",
          "--allow-run-as-root",
          "--oversubscribe",
          "--mca",
          "btl",
          "self,vader",
          "--mca",
          "oob_tcp_if_include",
          "lo",
          "-n",
          ranks};
}

TEST_SUITE("mpi" * doctest::skip(!has_mpi)) {
  TEST_CASE("the MPI backend passes on 1, 2, 3 and 8 ranks") {
    for (const std::string ranks : {"1", "2", "3", "8"}) {
      const Outcome outcome = verify({"--ranks", ranks});
      CAPTURE(outcome.err);
      CHECK(outcome.status == 0);
      CHECK(text(outcome.out) == has(" 1 x " + ranks));
      CHECK(text(outcome.out) == has(" passed, 0 failed\n"));
    }
  }

  TEST_CASE("the MPI backend passes on 8 ranks as two nodes") {
    const Outcome outcome = verify({"--ranks", "8", "--ranks-per-node", "4", "--seed", "2"});
    CHECK(outcome.status == 0);
    CHECK(text(outcome.out) == has("nodes x ranks       2 x 4\n"));
    CHECK(text(outcome.out) == has("empty-ranks          pass\n"));
    CHECK(text(outcome.out) == has("masked-ids           pass\n"));
  }

  TEST_CASE("verify joins the ranks of the user's mpirun") {
    const Outcome outcome = verify({}, mpirun("3"));
    CHECK(outcome.status == 0);
    CHECK(outcome.out == verify({"--ranks", "3"}).out);

    Words faulty = mpirun("4");
    faulty.insert(faulty.end(), {MPI_PROBE, "one-node"});
    const Outcome failure = run_command(faulty);
    CHECK(failure.status == 1);
    CHECK(text(failure.out) == has("FAIL uniform"));

    const Outcome mismatch = verify({"--ranks", "4"}, mpirun("2"));
    CHECK(mismatch.status == 2);
    CHECK(text(mismatch.err) == has("--ranks is 4, but the launcher started 2"));
  }

  TEST_CASE("a report that cannot be written is not a success") {
    CHECK(verify({"--ranks", "2"}, {"sh", "-c", R"("$0" "$@" >/dev/full)"}).status == 2);
  }

  TEST_CASE("without mpirun the backend is unavailable, which is not a failed check") {
    const Outcome outcome = verify({}, {"env", "PATH=/nowhere"});
    CHECK(outcome.status == 3);
    CHECK(text(outcome.err) == has("openmpi-bin"));
  }

  TEST_CASE("tasks that MPI does not join are not verified as if they were one world") {
    const Outcome outcome =
        verify({}, {"env", "PMI_SIZE=4", "OMPI_MCA_btl=self", "OMPI_MCA_ess_singleton_isolated=1"});
    CHECK(outcome.status == 3);
    CHECK(text(outcome.err) == has("4 processes were started, but MPI joined 1"));
  }

  TEST_CASE("a backend that is wrong in one bit of any output fails") {
    const std::vector<Words> outputs = {
        {"dispatch", "recv_tokens"},          {"dispatch", "recv_topk_idx"},
        {"dispatch", "recv_topk_weights"},    {"dispatch", "expert_counts"},
        {"dispatch", "recv_total"},           {"combine", "tokens"},
        {"dispatch_backward", "grad_tokens"}, {"combine_backward", "grad_expert_tokens"}};
    for (const Words& output : outputs) {
      const Outcome outcome = run_command({MPI_PROBE, "flip", "nccl-ep." + output[0], output[1]});
      CHECK(outcome.status == 1);
      CHECK(text(outcome.out) == has("nccl-ep." + output[0] + ", rank 2, " + output[1] + ", "));
      CHECK(text(outcome.out) == has("wrong values: 1 of"));
      CHECK(text(outcome.out) == has(" passed, 1 failed\n"));
    }
  }

  TEST_CASE("a backend that sums two nodes as one fails there, and there alone") {
    const Outcome outcome = run_command({MPI_PROBE, "one-node"});
    CHECK(outcome.status == 1);
    CHECK(text(outcome.out) == has("uniform              pass     FAIL     FAIL\n"));
  }

  TEST_CASE("a rank that throws or dies ends the run as a failure") {
    const Outcome thrown = run_command({MPI_PROBE, "throw"});
    CHECK(thrown.status == 1);
    CHECK(text(thrown.err) == has("rank 2 failed: out of luck"));
    const Outcome died = run_command({MPI_PROBE, "crash"});
    CHECK(died.status == 1);
    CHECK(text(died.err) == has("signal 9"));
  }

  TEST_CASE("deepep-normal simulates the payload that MPI is really given, pair by pair") {
    const Words settings = {"cluster.nodes=1", "workload={tokens_per_rank: 50, routing: zipf}",
                            "exchange={protocol: deepep-normal}"};
    Words command = {MPI_PROBE, "bytes", "deepseek-v3-decode"};
    command.insert(command.end(), settings.begin(), settings.end());
    using Pair = std::tuple<std::string, Index, Index>;
    std::map<Pair, double> sent;
    std::istringstream lines(run_command(command).out);
    for (Pair pair; lines >> std::get<0>(pair) >> std::get<1>(pair) >> std::get<2>(pair);)
      lines >> sent[pair];
    REQUIRE(sent.size() == 2 * 8 * 8);

    Words warnings;
    const Scenario scenario = read_scenario("deepseek-v3-decode", settings, warnings);
    const Traffic traffic = draw_traffic(scenario.routing, place_in_blocks(256, 8), 8, 50, 8);
    std::map<Pair, double> simulated;
    const auto add = [&](const std::string& phase, const Schedule& schedule) {
      for (const Stage& stage : schedule) {
        for (const Leg& leg : stage.legs) {
          for (const Flow& flow : leg.flows) {
            simulated[{phase, flow.source, flow.target}] += leg.payload.value * flow.messages;
          }
        }
      }
    };
    add("dispatch", deepep_normal().dispatch(traffic, scenario));
    add("combine", deepep_normal().combine(traffic, scenario));
    CHECK(simulated == sent);
    // Skew makes the pairs differ, so that a transposed table would not pass.
    CHECK(sent.at({"dispatch", 0, 1}) != sent.at({"dispatch", 1, 0}));
  }
}

TEST_CASE("a build without MPI says so" * doctest::skip(has_mpi)) {
  const Outcome outcome = verify({});
  CHECK(outcome.status == 3);
  CHECK(text(outcome.err) == has("this build has no MPI"));
}

}  // namespace
}  // namespace tokenyard::test
