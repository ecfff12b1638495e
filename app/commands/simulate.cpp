#include <nlohmann/json.hpp>

#include "app/commands/registry.h"
#include "app/reports/metrics.h"
#include "app/reports/page/page.h"
#include "app/reports/simulation.h"

namespace tokenyard::app {

sim::Simulation simulate_source(const ScenarioSource& source,
                                const std::vector<std::string>& settings) {
  Warnings warnings;
  sim::Simulation simulation = sim::simulate(read_scenario(source, settings, warnings));
  simulation.warnings.insert(simulation.warnings.begin(), warnings.begin(), warnings.end());
  return simulation;
}

Report simulation_report(const ScenarioSource& source, const std::vector<std::string>& settings) {
  const auto own = std::make_shared<const sim::Simulation>(simulate_source(source, settings));
  return {
      .json = result_text(simulation_json(*own)),
      .text = simulation_text(*own),
      .warnings = own->warnings,
      .csv = [=] { return csv_of({simulation_json(*own)}); },
      .html = [=, name = source.name()] { return simulation_page(*own, detail_of(*own), name); },
      .trace = [=] { return trace_text(*own, detail_of(*own)); }};
}

Command simulate_command(const Invocation& invocation) {
  const auto options = std::make_shared<ScenarioOptions>(invocation);
  return {
      "simulate", "Time one MoE layer or a whole step on a cluster",
      options->arguments({options->html_option(),
                          {"--trace", &options->trace, "FILE", "Also write a trace for Perfetto"}}),
      [=] {
        return options->answer(
            [&](const auto& source) { return simulation_report(source, options->settings); });
      }};
}

}  // namespace tokenyard::app
