#include "app/importers/mscclpp_config.h"
#include "reference/contracts/mscclpp/mscclpp.h"
#include "tests/support/support.h"

namespace tokenyard::test::tune_test {
namespace {

TEST_CASE("tune writes a file that says it is predicted, and in which every launch can run") {
  const Outcome outcome = run_command({PROGRAM, "tune", "h200"});
  REQUIRE(outcome.status == 0);
  CHECK(text(outcome.out) == has("predicted by tokenyard tune, not measured"));
  const mscclpp::TunedConfigStore store = parse_tuned_config(outcome.out, "out");
  const auto pick = [&](const char* collective, Index bytes) {
    const mscclpp::Profile machine{mscclpp::normalize_sku("NVIDIA H200"), 8};
    return mscclpp::select_config(store, {collective, bytes, machine})
        .value_or(mscclpp::TunedConfig{});
  };
  for (const char* collective : {"allreduce", "allgather"}) {
    for (Index bytes = 1024; bytes <= 1 << 30; bytes *= 2) {
      // An entry serves the sizes up to the next one too.
      for (const Index size : {bytes, 2 * bytes - 128}) {
        const mscclpp::TunedConfig config = pick(collective, size);
        CHECK(mscclpp::requirements({config.algorithm, 8, size, DType::f16,
                                     config.blocks.value_or(0), config.threads.value_or(0)})
                  .broken()
                  .empty());
      }
    }
  }
  // Packets save the barriers, and double the bytes.
  CHECK(pick("allreduce", 4096).algorithm.ends_with("packet"));
  CHECK(pick("allreduce", 1 << 28).algorithm == "default_allreduce_rsag_zero_copy");
}

TEST_CASE("tune lets the switch add only with symmetric memory") {
  CHECK(run_command({PROGRAM, "tune", "h100"}).out.find("nvls_zero_copy") == std::string::npos);
  CHECK(text(run_command({PROGRAM, "tune", "h100", "--symmetric-memory"}).out) ==
        has("nvls_zero_copy"));
}

TEST_CASE("tune names a GPU only where MSCCL++ is sure to match it") {
  CHECK(text(run_command({PROGRAM, "tune", "h100"}).out) == has(R"("sku": "H100")"));
  CHECK(run_command({PROGRAM, "tune", "b300"}).out.find("sku") == std::string::npos);
  CHECK(text(run_command({PROGRAM, "tune", "b300", "--sku", "NVIDIA B300 SXM6 AC"}).out) ==
        has("NVIDIA_B300_SXM6_AC"));
}

TEST_CASE("tune refuses ranks that span NVLink domains") {
  const Outcome outcome = run_command({PROGRAM, "tune", "h100", "--ranks", "16"});
  CHECK(outcome.status == 2);
  CHECK(text(outcome.err) == has("in one NVLink domain"));
}

}  // namespace
}  // namespace tokenyard::test::tune_test
