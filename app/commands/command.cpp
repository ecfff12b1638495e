#include "app/commands/command.h"

#include <filesystem>
#include <iostream>

#include "app/files/output.h"

namespace tokenyard::app {
namespace {

void write_folder(const std::filesystem::path& folder, const LaunchFiles& files,
                  const std::vector<std::string>& inputs) {
  std::error_code error;
  create_directories(folder, error);
  if (error)
    throw InputError(
        fmt::format("cannot make the folder {}: {}", quote(folder.string()), error.message()));
  for (const auto& file : files) check_outputs({folder / file.first}, inputs);
  for (const auto& [name, text] : files) {
    write_file(folder / name, {text});
    if (name.ends_with(".sh"))
      permissions(folder / name, std::filesystem::perms::owner_exec,
                  std::filesystem::perm_options::add, error);
  }
}

}  // namespace

std::vector<Argument> ScenarioOptions::arguments(const std::vector<Argument>& more) {
  using enum Format;
  std::vector<Argument> all = {
      {"SCENARIO", &scenario, "",
       "A YAML file, or a shipped one: see list. Without one, the options give all"},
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
  if (name.empty()) own.node.text.reset();
  return own;
}

int ScenarioOptions::answer(const std::function<Report(const ScenarioSource&)>& make) const {
  if (scenario.empty() && settings.empty()) throw InputError("SCENARIO is required; see --help");
  check_outputs({html, trace}, {scenario});
  Report report = make(source(scenario));
  if (report.json.empty()) return fine;
  check_outputs({html, trace}, source_.inputs->paths());
  if (!html.empty()) write_file(html, {report.html()});
  if (!trace.empty()) write_file(trace, {report.trace()});
  if (is_strict && report.failure.empty()) report.failure = report.doubt;
  const int status = print_report(report, format == Format::text   ? report.text
                                          : format == Format::json ? report.json
                                                                   : report.csv());
  if (!emit.empty() && report.launch) write_folder(emit, report.launch(), source_.inputs->paths());
  return status;
}

int print_report(const Report& report, const std::string& text) {
  print_result(text);
  for (const std::string& warning : report.warnings) std::cerr << "warning: " << warning << '\n';
  if (!report.failure.empty()) std::cerr << report.failure << '\n';
  return report.failure.empty() ? fine : failed;
}

}  // namespace tokenyard::app
