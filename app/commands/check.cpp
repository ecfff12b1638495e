#include <iostream>
#include <nlohmann/json.hpp>

#include "app/commands/registry.h"
#include "app/files/output.h"
#include "app/formats/capture.h"
#include "app/reports/parts.h"
#include "app/reports/verify.h"
#include "core/require.h"
#include "core/units.h"
#include "reference/contracts/contract.h"

namespace tokenyard::app {
namespace {

constexpr std::string_view undecided = "a capture cannot be judged";

struct CheckRequest {
  std::vector<std::string> paths;
  /// Where to write the reference's outputs. The capture then needs none of its own.
  std::optional<std::string> write_expected;
  bool as_json = false;  ///< One capture that is refused then ends the command.
};

std::string files_text(const Paths& files) {
  if (files.size() == 1) return files[0];
  return fmt::format("{} and {}", files[0], counted(std::ssize(files) - 1, "more file"));
}

void warn(const Paths& files, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    std::cerr << "warning: " << printable(files_text(files)) << ": " << warning << '\n';
  }
}

std::pair<oracle::Verdict, oracle::Diagnosis> examine(const Paths& files, const Capture& capture) {
  const oracle::Verdict verdict =
      at_place({files_text(files)}, [&] { return oracle::check(capture); });
  return {verdict, verdict.first_difference ? diagnose(capture, verdict) : oracle::Diagnosis{}};
}

/// Returns its exit status.
int report(const Paths& files, const Capture& capture) {
  const auto [verdict, found] = examine(files, capture);
  print_result(check_text(files_text(files), capture, verdict, found));
  warn(files, verdict.warnings);
  return verdict.undecided ? bad_input : verdict.wrong > 0 ? failed : fine;
}

int write_expected(const std::vector<Paths>& calls, const std::string& path) {
  const Paths& files = calls.at(0);
  Capture capture = read_capture(files);
  require(calls.size() == 1, "--write-expected takes the files of one call, but {} is of another",
          quote(calls.back()[0]));
  check_outputs({path}, files);
  const bool is_checked = oracle::has_outputs(capture);
  const int status = is_checked ? report(files, capture) : fine;
  const auto warnings =
      at_place({files_text(files)}, [&] { return reference::put_expected_outputs(capture); });
  if (!is_checked) warn(files, warnings);
  write_capture(path, capture);
  print_result(fmt::format("wrote the reference's outputs to {}\n", printable(path)));
  return status;
}

/// Its exit status is 2 if any capture was refused or is undecided, else 1 if any is wrong.
int check_files(const CheckRequest& request) {
  if (request.as_json) {
    require(!request.write_expected, "--write-expected has no result in JSON");
    const Report result = check_report(request.paths);
    const int status = print_report(result, result.json);
    return result.failure == undecided ? bad_input : status;
  }
  const std::vector<Paths> calls = group_by_call(request.paths);
  if (request.write_expected) return write_expected(calls, *request.write_expected);
  Index right = 0;
  Index wrong = 0;
  for (const Paths& files : calls) {
    try {
      const int status = report(files, read_capture(files));
      if (status != bad_input) ++(status == fine ? right : wrong);
    } catch (const InputError& error) {
      std::cerr << error.what() << '\n';
    }
  }
  const Index refused = std::ssize(calls) - right - wrong;
  if (calls.size() > 1) {
    print_result(fmt::format("{} passed, {} failed{}\n", right, wrong,
                             refused > 0 ? fmt::format(", {} refused", refused) : ""));
  }
  return refused > 0 ? bad_input : wrong > 0 ? failed : fine;
}

}  // namespace

Report check_report(const std::vector<std::string>& paths) {
  require(!paths.empty(), "there is no capture to check");
  Report report;
  Json json;
  for (const Paths& files : group_by_call(paths)) {
    const Capture capture = read_capture(files);
    const auto [verdict, found] = examine(files, capture);
    const bool is_wrong = verdict.first_difference.has_value();
    report.text += check_text(files_text(files), capture, verdict, found);
    json["calls"].push_back({{"files", files},
                             {"operation", capture.operation},
                             {"compared", verdict.compared},
                             {"wrong", verdict.wrong},
                             {"first_difference", verdict.first_difference},
                             {"undecided", verdict.undecided},
                             {"cause", is_wrong ? Json(found.cause) : Json()},
                             {"explanation", is_wrong ? Json(found.explanation) : Json()}});
    for (const std::string& warning : verdict.warnings)
      report.warnings.push_back(printable(files_text(files)) + ": " + warning);
    if (verdict.wrong > 0 && report.failure.empty()) report.failure = "a capture is wrong";
    if (verdict.undecided) report.failure = undecided;
  }
  json["ok"] = report.failure.empty();
  json["warnings"] = report.warnings;
  report.json = result_text(json);
  return report;
}

Command check_command(const Invocation& /*invocation*/) {
  const auto request = std::make_shared<CheckRequest>();
  return {"check",
          "Check recorded calls against the reference",
          {{"CAPTURE", &request->paths, "",
            "Safetensors files: one for each call, or one for each rank of a call", true},
           {"--write-expected", [=](const std::string& path) { request->write_expected = path; },
            "FILE", "Also write the inputs with the reference's outputs, as a capture"},
           json_option(request->as_json)},
          [=] { return check_files(*request); }};
}

}  // namespace tokenyard::app
