#include "io/verify_json.h"

#include <sstream>

#include "core/require.h"
#include "io/json.h"
#include "io/report_parts.h"

namespace tokenyard {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, operation, cause, explanation, is_fault,
                                   first_difference, pattern, small_case, capture, replay)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, variant, name, ranks_per_node, status, reason, calls,
                                   compared, seconds, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VerifyReport, backend, runs_on, ranks, seed, planned, unchecked,
                                   cases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Round, handle, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Problem, variant, name, seed, ranks, ranks_per_node,
                                   local_experts, max_tokens, hidden, top_k, ids, rounds, overlaps,
                                   burst)

namespace {

using nlohmann::json;

/// A plug-in's text need not be UTF-8.
std::string dumped(const json& value, int indent = -1) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

bool is_sound(const Problem& problem) {
  const auto within = [](Index value, Index most) { return value >= 1 && value <= most; };
  if (!within(problem.ranks, 4096) || !within(problem.ranks_per_node, problem.ranks) ||
      !within(problem.local_experts, 1024) || !within(problem.max_tokens, 1 << 20) ||
      !within(problem.hidden, 1 << 20) || !within(problem.top_k, 32) ||
      !within(problem.burst, 1000) || problem.ranks % problem.ranks_per_node != 0) {
    return false;
  }
  const auto fits = [&](const std::vector<Index>& ids) {
    return std::ssize(ids) % problem.top_k == 0 &&
           std::ranges::all_of(ids, [&](Index id) { return id >= -1 && id < problem.experts(); });
  };
  return std::ranges::all_of(problem.ids,
                             [&](const auto& routing) {
                               return std::ssize(routing) == problem.ranks &&
                                      std::ranges::all_of(routing, fits);
                             }) &&
         std::ranges::all_of(problem.rounds, [&](const Round& round) {
           return within(round.handle + 1, std::ssize(problem.ids)) && round.values <= Values::nans;
         });
}

}  // namespace

std::string verify_json(const VerifyReport& report) {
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

std::string journal_line(const VerifyReport& report) { return dumped(report) + "\n"; }

std::string journal_line(Index place, const CaseResult& result) {
  return dumped({place, result}) + "\n";
}

VerifyReport read_journal(const std::string& journal) {
  VerifyReport report;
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

std::string problem_text(const Problem& problem) { return dumped(problem); }

Problem parse_problem(const std::string& text) {
  require(!text.empty(), "it was not saved by verify, so it has no case to replay");
  try {
    Problem problem = parse_json(text, "its case");
    require(is_sound(problem), "its case has a size or an id that is out of range");
    return problem;
  } catch (const json::exception& error) {
    throw InputError("its case is malformed: " + printable(error.what()));
  }
}

}  // namespace tokenyard
