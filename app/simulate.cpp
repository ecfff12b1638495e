#include "app/simulate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

#include "app/plan.h"
#include "core/require.h"
#include "io/output.h"
#include "io/page/page.h"
#include "io/planning/comparison.h"
#include "io/planning/figures.h"
#include "io/planning/plan_report.h"
#include "io/planning/tables.h"
#include "io/scenario_reader.h"
#include "io/simulation_report.h"
#include "io/trace.h"

namespace tokenyard {
namespace {

using enum Question::Format;

void warn(const Warnings& warnings, std::ostream& log) {
  for (const std::string& warning : warnings) log << "warning: " << warning << '\n';
}

}  // namespace

Simulation simulate(const std::string& scenario, const std::vector<std::string>& settings) {
  Warnings warnings;
  Simulation simulation = simulate(read_scenario(scenario, settings, warnings));
  simulation.warnings.insert(simulation.warnings.begin(), warnings.begin(), warnings.end());
  return simulation;
}

void report_simulation(const Question& question, std::ostream& log) {
  check_outputs({question.html, question.trace}, {question.scenario});
  const Simulation simulation = simulate(question.scenario, question.settings);
  if (!question.html.empty() || !question.trace.empty()) {
    const Detail detail = detail_of(simulation.scenario);
    if (!question.html.empty())
      write_file(question.html, {simulation_page(simulation, detail, question.scenario)});
    if (!question.trace.empty()) write_file(question.trace, {trace_text(simulation, detail)});
  }
  const Json result = simulation_json(simulation);
  print_result(question.format == text   ? simulation_text(simulation)
               : question.format == json ? json_text(result)
                                         : csv_of({result}));
  warn(simulation.warnings, log);
}

bool report_plan(const Question& question, std::ostream& log) {
  check_outputs({question.html, question.trace}, {question.scenario});
  const Json found = plan(question.scenario, question.settings, log);
  if (found.is_null()) return true;
  const bool has_best = !found["ranking"].empty();
  if (!question.html.empty()) {
    std::optional<Simulation> best;
    if (has_best) best = simulate(question.scenario, found["ranking"][0]["settings"]);
    write_file(question.html, {plan_page(found, best, question.scenario)});
  }
  print_result(question.format == text   ? plan_text(found, question.scenario)
               : question.format == json ? json_text(found)
                                         : plan_csv(found));
  if (has_best) {
    warn(found["candidates"][0]["warnings"], log);
  } else {
    log << fmt::format("no candidate meets the limits; the closest fails as {}\n",
                       fmt::join(found["rejected"][0]["reasons"].get<Warnings>(), "; "));
  }
  return has_best;
}

void report_comparison(const Question& question, const std::vector<std::string>& others,
                       const std::vector<std::string>& changes, std::ostream& log) {
  constexpr std::size_t most = 8;
  const std::size_t count = 1 + others.size() + (changes.empty() ? 0 : 1);
  require(
      count > 1,
      "compare needs a second scenario, or a change to the first, as in --with cluster.nodes=8");
  require(count <= most, "compare takes at most {} scenarios; plan takes more", most);
  std::vector<Compared> all = {{question.scenario, simulate(question.scenario, question.settings)}};
  for (const std::string& other : others)
    all.push_back({other, simulate(other, question.settings)});
  if (!changes.empty()) {
    std::vector<std::string> settings = question.settings;
    settings.insert(settings.end(), changes.begin(), changes.end());
    all.push_back({fmt::format("{} with {}", question.scenario, fmt::join(changes, ", ")),
                   simulate(question.scenario, settings)});
  }
  print_result(question.format == text   ? comparison_text(all)
               : question.format == json ? json_text(comparison_json(all))
                                         : comparison_csv(all));
  for (const Compared& one : all) {
    for (const std::string& warning : one.simulation.warnings)
      log << fmt::format("warning: in {}: {}\n", printable(one.name), warning);
  }
}

}  // namespace tokenyard
