#include <cstdlib>
#include <iostream>
#include <set>

#include "app/reports/verify.h"
#include "oracle/case_generators.h"
#include "reference/contracts/contract.h"
#include "tests/support/faults.h"
#include "tests/support/support.h"

namespace tokenyard::test::suite_test {
namespace {

TEST_CASE("every faulty implementation is caught, and the cause of most is named") {
  Index named = 0;
  Index close = 0;
  for (const Fault& fault : faults()) {
    const Finding finding = run_suite(fault, 1);
    const bool notices = closeness_notices(fault, 1);
    CHECK_MESSAGE(!finding.test_case.empty(), fault.name);
    named += finding.failure.cause == fault.cause ? 1 : 0;
    close += notices ? 1 : 0;
    std::cout << "| " << fault.name << " | `" << finding.test_case << "` | "
              << finding.failure.cause
              << (finding.failure.cause == fault.cause ? "" : " (not " + fault.cause + ")") << " | "
              << (notices ? "yes" : "no") << " |\n";
  }
  std::cout << faults().size() << " faults, " << named << " named, " << close
            << " noticed by closeness\n";
  CHECK(faults().size() >= 30);
  CHECK(10 * named >= 8 * std::ssize(faults()));
}

/// Each seed takes the next variant.
void check_no_false_alarm(std::uint64_t seeds) {
  Shuffled totals;
  for (std::uint64_t seed = 0; seed < seeds; ++seed)
    run_shuffled(variants()[seed % variants().size()], seed, totals);
  CHECK((totals.alarms.empty() ? "none" : totals.alarms.front()) == "none");
  CHECK(totals.changed_calls > static_cast<Index>(seeds));
}

TEST_CASE("an implementation that shuffles what its contract leaves open raises no alarm") {
  check_no_false_alarm(variants().size());
}

TEST_CASE("no alarm in 1000 seeds" *
          doctest::skip(std::getenv("TOKENYARD_LONG_TESTS") == nullptr)) {
  check_no_false_alarm(1000);
}

/// Serves nothing, so that the reference answers every call.
struct Listener : Executor {
  mutable std::set<std::string> source;

  bool serves(std::string_view operation) const override {
    source.emplace(operation);
    return false;
  }
  std::optional<Failure> open(const Params& /*params*/) override { return std::nullopt; }
  std::optional<Failure> call(Index /*handle*/, Index /*burst*/, Capture& /*capture*/) override {
    return std::nullopt;
  }
  void close() override {}
};

TEST_CASE("the suite calls every operation, and a case in which none is served is skipped") {
  Listener listener;
  for (const Variant& variant : variants()) {
    const CaseResult result = run_case(listener, cases_of(variant, {4, 4, 1}).at(0)).result;
    CHECK_MESSAGE(result.reason == "the backend serves none of its operations", variant.name);
  }
  CHECK(listener.source.size() == operations().size());
}

TEST_CASE("a saved case is read back, and one that is out of range is refused") {
  TestCase test_case = cases_of(variants()[0], {2, 2, 1}).at(0);
  CHECK(case_text(parse_case(case_text(test_case))) == case_text(test_case));
  std::string first_format = case_text(test_case);
  for (const std::string_view later : {R"("intermediate":8,)", R"("options":[],)"})
    first_format.erase(first_format.find(later), later.size());
  CHECK(case_text(parse_case(first_format)) == case_text(test_case));
  test_case.rounds[0].handle = 1;
  CHECK(text(error_of([&] { parse_case(case_text(test_case)); })) == has("out of range"));
  CHECK(text(error_of([&] { parse_case("{}"); })) == has("malformed"));
}

}  // namespace
}  // namespace tokenyard::test::suite_test
