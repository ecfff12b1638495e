// The commands of a capacity planner.
#include <iostream>

#include "app/shelf.h"
#include "app/simulate.h"
#include "cli/commands.h"

namespace tokenyard {
namespace {

std::vector<Argument> arguments_of(Question& question, const std::vector<Argument>& more) {
  using enum Question::Format;
  std::vector<Argument> all = {
      {"SCENARIO", &question.scenario, "", "A YAML file, or a shipped one: see list", true},
      settings_option(question.settings, "Change one value, as in cluster.nodes=8"),
      format_option<Question::Format>(question.format,
                                      {{"text", text}, {"json", json}, {"csv", csv}})};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

Argument html_option(Question& question) {
  return {"--html", &question.html, "FILE", "Also write a report as one page"};
}

Command simulate_command() {
  const auto question = std::make_shared<Question>();
  return {"simulate", "Time one MoE layer or a whole step on a cluster",
          arguments_of(*question,
                       {html_option(*question),
                        {"--trace", &question->trace, "FILE", "Also write a trace for Perfetto"}}),
          [=] {
            report_simulation(*question, std::cerr);
            return fine;
          }};
}

Command plan_command() {
  const auto question = std::make_shared<Question>();
  return {"plan", "Search a scenario's choices for the best deployment, and say what breaks it",
          arguments_of(*question, {html_option(*question)}),
          [=] { return report_plan(*question, std::cerr) ? fine : failed; }};
}

Command compare_command() {
  const auto question = std::make_shared<Question>();
  const auto others = std::make_shared<std::vector<std::string>>();
  const auto changes = std::make_shared<std::vector<std::string>>();
  return {"compare", "Set scenarios side by side",
          arguments_of(*question,
                       {{"OTHER", others.get(), "", "The scenarios to set beside it"},
                        {"--with", changes.get(), "KEY=VALUE",
                         "Also set the first beside itself with this change; may be repeated"}}),
          [=] {
            report_comparison(*question, *others, *changes, std::cerr);
            return fine;
          }};
}

Command init_command() {
  const auto path = std::make_shared<std::string>("scenario.yaml");
  const auto from = std::make_shared<std::string>("cheapest-decode");
  return {"init",
          "Write a commented scenario to start from",
          {{"FILE", path.get(), "", "A new file (default: " + *path + ")"},
           {"--from", from.get(), "NAME", "The shipped scenario to copy (default: " + *from + ")"}},
          [=] {
            init_scenario(*path, *from);
            return fine;
          }};
}

Command of_a_kind(const char* name, const char* help, const char* kinds, bool is_required,
                  void (*run)(const std::string&)) {
  const auto kind = std::make_shared<std::string>();
  return {name, help, {{"KIND", kind.get(), "", kinds, is_required}}, [=] {
            run(*kind);
            return fine;
          }};
}

}  // namespace

std::vector<Command> scenario_commands() {
  return {
      simulate_command(),
      plan_command(),
      compare_command(),
      init_command(),
      of_a_kind("list", "Show what is shipped",
                "scenarios, models, topologies or protocols (default: all)", false, list_presets),
      of_a_kind("schema", "Print a JSON Schema, for completion in an editor",
                "scenario, model or topology", true, print_schema)};
}

}  // namespace tokenyard
