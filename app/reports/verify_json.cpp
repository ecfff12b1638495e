#include <nlohmann/json.hpp>
#include <sstream>

#include "app/files/json.h"
#include "app/reports/parts.h"
#include "app/reports/verify.h"
#include "core/require.h"

namespace tokenyard::oracle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, operation, cause, explanation, is_fault,
                                   first_difference, pattern, small_case, capture, replay)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, variant, name, ranks_per_node, status, reason, calls,
                                   compared, seconds, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VerifyReport, backend, runs_on, ranks, seed, planned, unchecked,
                                   cases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Round, handle, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestCase, variant, name, seed, ranks, ranks_per_node,
                                   local_experts, max_tokens, hidden, top_k, ids, rounds, overlaps,
                                   burst, intermediate, options)

}  // namespace tokenyard::oracle

namespace tokenyard::app {

namespace {

using nlohmann::json;

/// A plug-in's text need not be UTF-8.
std::string dumped(const json& value, int indent = -1) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

bool is_sound(const oracle::TestCase& test_case) {
  const auto within = [](Index value, Index most) { return value >= 1 && value <= most; };
  if (!within(test_case.ranks, 4096) || !within(test_case.ranks_per_node, test_case.ranks) ||
      !within(test_case.local_experts, 1 << 16) || !within(test_case.intermediate, 1 << 20) ||
      !within(test_case.max_tokens, 1 << 20) || !within(test_case.hidden, 1 << 20) ||
      !within(test_case.top_k, 256) || !within(test_case.burst, 1000) ||
      test_case.ranks % test_case.ranks_per_node != 0) {
    return false;
  }
  const auto fits = [&](const std::vector<Index>& ids) {
    return std::ssize(ids) % test_case.top_k == 0 &&
           std::ranges::all_of(ids, [&](Index id) { return id >= -1 && id < test_case.experts(); });
  };
  return std::ranges::all_of(test_case.ids,
                             [&](const auto& routing) {
                               return std::ssize(routing) == test_case.ranks &&
                                      std::ranges::all_of(routing, fits);
                             }) &&
         std::ranges::all_of(test_case.rounds, [&](const oracle::Round& round) {
           return within(round.handle + 1, std::ssize(test_case.ids)) &&
                  round.values <= oracle::Values::degenerate;
         });
}

}  // namespace

std::string verify_json(const oracle::VerifyReport& report) {
  json whole = report;
  whole.erase("planned");
  whole["version"] = result_version;
  whole["ok"] = report.passed();
  whole["not_run"] = report.not_run();
  for (const char* status : {"passed", "failed", "skipped"}) whole[status] = report.count(status);
  for (json& one : whole["cases"]) {
    if (one["status"] != "failed") one.erase("failure");
    if (one["status"] != "skipped") one.erase("reason");
  }
  return dumped(whole, 2) + "\n";
}

std::string journal_line(const oracle::VerifyReport& report) { return dumped(report) + "\n"; }

std::string journal_line(Index place, const oracle::CaseResult& result) {
  return dumped({place, result}) + "\n";
}

oracle::VerifyReport read_journal(const std::string& journal) {
  oracle::VerifyReport report;
  std::istringstream lines(journal);
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    const json entry = json::parse(line);
    if (entry.is_object()) {
      report = entry;
      continue;
    }
    const std::size_t place = entry[0];
    report.cases.resize(std::max(report.cases.size(), place + 1));
    report.cases[place] = entry[1];
  }
  return report;
}

std::string case_text(const oracle::TestCase& test_case) { return dumped(test_case); }

oracle::TestCase parse_case(const std::string& text) {
  require(!text.empty(), "it was not saved by verify, so it has no case to replay");
  try {
    json fields = {{"intermediate", oracle::TestCase().intermediate}, {"options", json::array()}};
    fields.update(json(parse_json(text, "its case")));
    oracle::TestCase test_case = fields;
    require(is_sound(test_case), "its case has a size or an id that is out of range");
    return test_case;
  } catch (const json::exception& error) {
    throw InputError("its case is malformed: " + printable(error.what()));
  }
}

}  // namespace tokenyard::app
