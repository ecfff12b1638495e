#include "io/verify_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "core/units.h"

namespace tokenyard {

std::string verify_text(const VerifyReport& report) {
  const auto line = [](std::string_view name) { return fmt::format("{:16}", name); };
  std::vector<std::string> lines = {line("nodes x ranks")};
  std::map<std::string, std::size_t> line_of;
  std::string failures;
  Index calls = 0;
  Index compared = 0;
  for (const CaseResult& result : report.cases) {
    const std::string nodes =
        fmt::format("{} x {}", report.ranks / result.ranks_per_node, result.ranks_per_node);
    if (result.name == report.cases.front().name) lines.front() += fmt::format("{:>9}", nodes);
    if (line_of.emplace(result.name, lines.size()).second) lines.push_back(line(result.name));
    lines[line_of[result.name]] += fmt::format("{:>9}", result.failure ? "FAIL" : "pass");
    if (result.failure) {
      failures += fmt::format("FAIL {} on {}: {}\n", result.name, nodes, *result.failure);
    }
    calls += result.calls;
    compared += result.compared;
  }
  return fmt::format(
      "backend {}, contract {}, {}, seed {}\n\n{}\n\n{}"
      "{} compared bit for bit in {}\n{} passed, {} failed\n",
      report.backend, report.contract, counted(report.ranks, "rank"), report.seed,
      fmt::join(lines, "\n"), failures.empty() ? "" : failures + "\n", counted(compared, "value"),
      counted(calls, "call"), std::ssize(report.cases) - report.failed(), report.failed());
}

}  // namespace tokenyard
