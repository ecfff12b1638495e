#include "app/simulate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/plan.h"
#include "core/require.h"
#include "io/page/page.h"
#include "io/planning/comparison.h"
#include "io/planning/figures.h"
#include "io/planning/plan_report.h"
#include "io/planning/tables.h"
#include "io/simulation_report.h"
#include "io/trace.h"

namespace tokenyard {

Simulation simulate(const Asked& asked, const std::vector<std::string>& settings) {
  Warnings warnings;
  Simulation simulation = simulate(read_scenario(asked, settings, warnings));
  simulation.warnings.insert(simulation.warnings.begin(), warnings.begin(), warnings.end());
  return simulation;
}

Report simulation_report(const Asked& asked, const std::vector<std::string>& settings) {
  const auto own = std::make_shared<const Simulation>(simulate(asked, settings));
  return {.json = simulation_json(*own),
          .text = simulation_text(*own),
          .warnings = own->warnings,
          .csv = [=] { return csv_of({simulation_json(*own)}); },
          .html = [=, name = asked.name()] { return simulation_page(*own, detail_of(*own), name); },
          .trace = [=] { return trace_text(*own, detail_of(*own)); }};
}

Report plan_report(const Asked& asked, const std::vector<std::string>& settings, std::ostream& log,
                   bool may_spread) {
  Report report;
  report.json = plan(asked, settings, log, may_spread);
  if (report.json.is_null()) return report;
  const auto found = std::make_shared<const Json>(report.json);
  const bool has_best = !found->at("ranking").empty();
  report.text = plan_text(*found, asked.name());
  if (has_best) {
    report.warnings = found->at("candidates")[0]["warnings"];
  } else {
    report.failure =
        fmt::format("no candidate meets the limits; the closest fails as {}",
                    fmt::join(found->at("rejected")[0]["reasons"].get<Warnings>(), "; "));
  }
  report.json["warnings"] = report.warnings;
  report.csv = [=] { return plan_csv(*found); };
  report.html = [=] {
    std::optional<Simulation> best;
    if (has_best) best = simulate(asked, found->at("ranking")[0]["settings"]);
    return plan_page(*found, best, asked.name());
  };
  return report;
}

Report comparison_report(const std::vector<Asked>& scenarios,
                         const std::vector<std::string>& settings,
                         const std::vector<std::string>& changes) {
  constexpr std::size_t most = 8;
  const std::size_t count = scenarios.size() + (changes.empty() ? 0 : 1);
  require(
      count > 1,
      "compare needs a second scenario, or a change to the first, as in --with cluster.nodes=8");
  require(count <= most, "compare takes at most {} scenarios; plan takes more", most);
  std::vector<Compared> all;
  all.reserve(count);
  for (const Asked& asked : scenarios) all.push_back({asked.name(), simulate(asked, settings)});
  if (!changes.empty()) {
    std::vector<std::string> changed = settings;
    changed.insert(changed.end(), changes.begin(), changes.end());
    all.push_back({fmt::format("{} with {}", scenarios[0].name(), fmt::join(changes, ", ")),
                   simulate(scenarios[0], changed)});
  }
  Report report{.json = comparison_json(all), .text = comparison_text(all), .csv = [=] {
                  return comparison_csv(all);
                }};
  for (const Compared& one : all) {
    for (const std::string& warning : one.simulation.warnings)
      report.warnings.push_back(fmt::format("in {}: {}", printable(one.name), warning));
  }
  report.json["warnings"] = report.warnings;
  return report;
}

}  // namespace tokenyard
