// The commands that take a scenario.
#include <iostream>

#include "app/route.h"
#include "app/shelf.h"
#include "app/simulate.h"
#include "cli/commands.h"

namespace tokenyard {
namespace {

struct Question {
  Code code;
  std::string scenario = {};
  std::vector<std::string> settings = {};
  Delivery delivery = {};

  Asked asked(const std::string& name) const {
    Asked own(name);
    own.code = code;
    return own;
  }
  Asked asked() const { return asked(scenario); }
  int answer(const std::function<Report()>& make) const {
    return deliver(make, delivery, scenario, std::cerr) ? fine : failed;
  }
};

std::vector<Argument> arguments_of(Question& question, const std::vector<Argument>& more) {
  using enum Delivery::Format;
  std::vector<Argument> all = {
      {"SCENARIO", &question.scenario, "", "A YAML file, or a shipped one: see list", true},
      settings_option(question.settings, "Change one value, as in cluster.nodes=8"),
      format_option<Delivery::Format>(question.delivery.format,
                                      {{"text", text}, {"json", json}, {"csv", csv}}),
      {"--allow-code", &question.code.is_allowed, "",
       "Run the Python that a gate or a placement names, as file.py:function"}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

Argument html_option(Question& question) {
  return {"--html", &question.delivery.html, "FILE", "Also write a report as one page"};
}

Command simulate_command(const Code& code) {
  const auto question = std::make_shared<Question>(Question{code});
  return {"simulate", "Time one MoE layer or a whole step on a cluster",
          arguments_of(*question, {html_option(*question),
                                   {"--trace", &question->delivery.trace, "FILE",
                                    "Also write a trace for Perfetto"}}),
          [=] {
            return question->answer(
                [&] { return simulation_report(question->asked(), question->settings); });
          }};
}

Command plan_command(const Code& code) {
  const auto question = std::make_shared<Question>(Question{code});
  return {"plan", "Search a scenario's choices for the best deployment, and say what breaks it",
          arguments_of(*question, {html_option(*question)}), [=] {
            return question->answer(
                [&] { return plan_report(question->asked(), question->settings, std::cerr); });
          }};
}

Command compare_command(const Code& code) {
  const auto question = std::make_shared<Question>(Question{code});
  const auto others = std::make_shared<std::vector<std::string>>();
  const auto changes = std::make_shared<std::vector<std::string>>();
  return {"compare", "Set scenarios side by side",
          arguments_of(*question,
                       {{"OTHER", others.get(), "", "The scenarios to set beside it"},
                        {"--with", changes.get(), "KEY=VALUE",
                         "Also set the first beside itself with this change; may be repeated"}}),
          [=] {
            std::vector<Asked> all = {question->asked()};
            for (const std::string& other : *others) all.push_back(question->asked(other));
            return question->answer(
                [&] { return comparison_report(all, question->settings, *changes); });
          }};
}

Command route_command(const Code& code) {
  const auto question = std::make_shared<Question>(Question{code});
  const auto schemes = std::make_shared<Schemes>();
  return {"route", "Compare gates and placements on the same tokens",
          arguments_of(
              *question,
              {{"--gate", &schemes->gates, "GATE",
                "One to set beside top-k; may be repeated (default: the built-in ones and the "
                "scenario's)"},
               {"--placement", &schemes->placements, "PLACEMENT",
                "One to try each gate with; may be repeated (default: the scenario's)"},
               integer_option("--steps", schemes->steps, 1, max_gate_steps,
                              "Each with new tokens (default: 200, or fewer for large batches)"),
               html_option(*question)}),
          [=] {
            return question->answer([&] {
              return route_report(question->asked(), question->settings, *schemes, std::cerr);
            });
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

std::vector<Command> scenario_commands(const Code& code) {
  return {
      simulate_command(code),
      plan_command(code),
      compare_command(code),
      route_command(code),
      init_command(),
      of_a_kind("list", "Show what is shipped",
                "scenarios, models, topologies or protocols (default: all)", false, list_presets),
      of_a_kind("schema", "Print a JSON Schema, for completion in an editor",
                "scenario, model or topology", true, print_schema)};
}

}  // namespace tokenyard
