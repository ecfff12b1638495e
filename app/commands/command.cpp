#include "app/commands/command.h"

#include <iostream>

#include "app/files/output.h"

namespace tokenyard::app {

std::vector<Argument> ScenarioOptions::arguments(const std::vector<Argument>& more) {
  using enum Format;
  std::vector<Argument> all = {
      {"SCENARIO", &scenario, "", "A YAML file, or a shipped one: see list", true},
      settings_option(settings, "Change one value, as in cluster.nodes=8"),
      format_option<Format>(format, {{"text", text}, {"json", json}, {"csv", csv}}),
      {"--allow-code", &source_.code.is_allowed, "",
       "Run the Python that a gate or a placement names, as file.py:function"}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

ScenarioSource ScenarioOptions::source(const std::string& name) const {
  ScenarioSource own = source_;
  own.node.text = name;
  return own;
}

int ScenarioOptions::answer(const std::function<Report(const ScenarioSource&)>& make) const {
  check_outputs({html, trace}, {scenario});
  const Report report = make(source(scenario));
  if (report.json.empty()) return fine;
  check_outputs({html, trace}, source_.inputs->paths());
  if (!html.empty()) write_file(html, {report.html()});
  if (!trace.empty()) write_file(trace, {report.trace()});
  return print_report(report, format == Format::text   ? report.text
                              : format == Format::json ? report.json
                                                       : report.csv());
}

int print_report(const Report& report, const std::string& text) {
  print_result(text);
  for (const std::string& warning : report.warnings) std::cerr << "warning: " << warning << '\n';
  if (!report.failure.empty()) std::cerr << report.failure << '\n';
  return report.failure.empty() ? fine : failed;
}

}  // namespace tokenyard::app
