#include "app/check.h"

#include "core/require.h"
#include "core/units.h"
#include "io/capture_file.h"
#include "io/check_report.h"
#include "io/output.h"
#include "reference/contracts/contract.h"

namespace tokenyard {
namespace {

std::string name_of(const Paths& files) {
  if (files.size() == 1) return files[0];
  return fmt::format("{} and {}", files[0], counted(std::ssize(files) - 1, "more file"));
}

/// Names the files in whatever `work` refuses.
template <class Work>
auto about(const Paths& files, const Work& work) {
  try {
    return work();
  } catch (const InputError& cause) {
    throw InputError({name_of(files)}, cause.what());
  }
}

void warn(const Paths& files, const std::vector<std::string>& warnings, std::ostream& log) {
  for (const std::string& warning : warnings) {
    log << "warning: " << printable(name_of(files)) << ": " << warning << '\n';
  }
}

/// Returns whether the capture is right.
bool report(const Paths& files, const Capture& capture, std::ostream& log) {
  const Verdict verdict = about(files, [&] { return check(capture); });
  print_result(check_text(name_of(files), capture, verdict));
  warn(files, verdict.warnings, log);
  return verdict.wrong == 0;
}

int write_expected(const std::vector<Paths>& calls, const std::string& path, std::ostream& log) {
  const Paths& files = calls.at(0);
  Capture capture = read_capture(files);
  require(calls.size() == 1, "--write-expected takes the files of one call, but {} is of another",
          quote(calls.back()[0]));
  check_outputs({path}, files);
  const bool is_checked = has_outputs(capture);
  const bool is_right = !is_checked || report(files, capture, log);
  const auto warnings = about(files, [&] { return put_expected_outputs(capture); });
  if (!is_checked) warn(files, warnings, log);
  write_capture(path, capture);
  print_result(fmt::format("wrote the reference's outputs to {}\n", printable(path)));
  return is_right ? fine : failed;
}

}  // namespace

int check_files(const CheckRequest& request, std::ostream& log) {
  if (request.as_json) {
    require(!request.write_expected, "--write-expected has no result in JSON");
    const auto make = [&] { return check_report(request.paths); };
    return deliver(make, {Delivery::Format::json}, "", log) ? fine : failed;
  }
  const std::vector<Paths> calls = group_by_call(request.paths);
  if (request.write_expected) return write_expected(calls, *request.write_expected, log);
  Index right = 0;
  Index wrong = 0;
  for (const Paths& files : calls) {
    try {
      ++(report(files, read_capture(files), log) ? right : wrong);
    } catch (const InputError& error) {
      log << error.what() << '\n';
    }
  }
  const Index refused = std::ssize(calls) - right - wrong;
  if (calls.size() > 1) {
    print_result(fmt::format("{} passed, {} failed{}\n", right, wrong,
                             refused > 0 ? fmt::format(", {} refused", refused) : ""));
  }
  return refused > 0 ? bad_input : wrong > 0 ? failed : fine;
}

Report check_report(const std::vector<std::string>& paths) {
  require(!paths.empty(), "there is no capture to check");
  Report report;
  for (const Paths& files : group_by_call(paths)) {
    const Capture capture = read_capture(files);
    const Verdict verdict = about(files, [&] { return check(capture); });
    report.text += check_text(name_of(files), capture, verdict);
    report.json["calls"].push_back({{"files", files},
                                    {"operation", capture.operation},
                                    {"compared", verdict.compared},
                                    {"wrong", verdict.wrong},
                                    {"first_difference", or_null(verdict.first_difference)}});
    for (const std::string& warning : verdict.warnings)
      report.warnings.push_back(printable(name_of(files)) + ": " + warning);
    if (verdict.wrong > 0) report.failure = "a capture is wrong";
  }
  report.json["ok"] = report.failure.empty();
  report.json["warnings"] = report.warnings;
  return report;
}

}  // namespace tokenyard
