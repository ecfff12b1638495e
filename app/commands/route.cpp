#include "app/reports/route.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/commands/progress.h"
#include "app/commands/registry.h"
#include "app/formats/training.h"
#include "app/reports/page/page.h"
#include "core/parallel.h"
#include "core/require.h"
#include "sim/routing/gates/gate.h"

namespace tokenyard::app {
namespace {

constexpr std::size_t max_schemes = 32;

using Words = std::vector<std::string>;

/// The settings for what a layer of training takes from its step, and from the degrees that only
/// training has.
Words one_layer_of(const sim::Scenario& scenario) {
  Words settings = {fmt::format("parallel={{expert: {}, expert_tensor: {}}}",
                                scenario.expert_group_size(), scenario.expert_tensor_size()),
                    "model.expert_dtype=" + std::string(scenario.model.expert_format.name)};
  if (scenario.expert_tensor_size() == 1)
    settings.push_back("exchange.protocol=" + scenario.exchange.protocol);
  if (scenario.training().micro_batch_size)
    settings.push_back(
        fmt::format("workload.tokens_per_rank={}", scenario.workload.tokens_per_rank));
  return settings;
}

/// Reads one layer of the scenario under more settings, with each file and each warning once.
class SchemeReader {
 public:
  SchemeReader(const ScenarioSource& source, const Words& settings)
      : document_(scenario_document(source)), source_(source) {
    assign(document_, settings);
    if (is_trained(document_)) assign(document_, one_layer_of(read({})));
    document_.take("step");
  }

  Warnings warnings;

  /// An empty setting is none.
  sim::Scenario read(Words settings) {
    std::erase(settings, "");

    Warnings own;
    sim::Scenario scenario = read_document(source_, document_, settings, own);
    warn(own);
    return scenario;
  }

  void warn(const Warnings& more) {
    for (const std::string& warning : more) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
  }

 private:
  Node document_;
  const ScenarioSource& source_;
};

std::vector<sim::Scenario> read_schemes(SchemeReader& reader, const Schemes& schemes) {
  Words gates = {"workload.gate=top-k"};
  for (const std::string& gate : schemes.gates) gates.push_back("workload.gate=" + gate);
  if (schemes.gates.empty()) {
    for (const sim::BuiltInGate& gate : sim::built_in_gates()) {
      if (gate.start != nullptr) gates.push_back(fmt::format("workload.gate={}", gate.name));
    }
    if (reader.read({}).workload.gate.start) gates.emplace_back();
  }
  Words placements;
  for (const std::string& own : schemes.placements) placements.push_back("placement=" + own);
  if (placements.empty()) placements.emplace_back();
  std::vector<sim::Scenario> all;
  for (const std::string& placement : placements) {
    for (const std::string& gate : gates) {
      sim::Scenario own = reader.read({gate, placement});
      const auto is_same = [&](const sim::Scenario& other) {
        return traffic_spec(other) == traffic_spec(own);
      };
      // The command has steps of its own.
      own.workload.gate.steps = 1;
      if (std::ranges::none_of(all, is_same)) all.push_back(std::move(own));
      require(all.size() <= max_schemes, "route compares {} schemes at most", max_schemes);
    }
  }
  return all;
}

}  // namespace

Report route_report(const ScenarioSource& source, const Words& settings, const Schemes& schemes,
                    std::ostream& log) {
  SchemeReader reader(source, settings);
  const sim::Scenario plain =
      reader.read({"workload.gate=none", schemes.placements.empty() ? "" : "placement=blocks"});
  const sim::TrafficSpec spec = traffic_spec(plain);
  std::vector<sim::Scenario> all = read_schemes(reader, schemes);
  const Index steps = schemes.steps.value_or(default_steps(spec));
  require(steps >= 1 && steps <= sim::max_gate_steps, "the steps must be from 1 to {}, not {}",
          sim::max_gate_steps, steps);
  require(real(steps) * spec.scores_per_step() <= sim::max_scores,
          "{} of {:.3g} scores each would take too long; the limit is {:.3g} scores in all",
          counted(steps, "step"), spec.scores_per_step(), sim::max_scores);

  const auto base = std::make_shared<const sim::Simulation>(simulate(plain));
  reader.warn(base->warnings);
  if (const auto& trace = spec.workload.routing.recorded;
      spec.workload.routing.kind == reference::RoutingKind::trace && steps > 1) {
    const Index tokens = std::ssize(trace->ids) / trace->top_k;
    if (tokens < steps * spec.ranks * spec.workload.tokens_per_rank)
      reader.warn(
          {fmt::format("the steps go round the trace's {} tokens more than once, which flatters a "
                       "gate that learns",
                       tokens)});
  }
  std::vector<sim::RoutingStats> all_stats(all.size());
  {
    Progress progress(log, real(steps * std::ssize(all)));
    for_each_index(std::ssize(all), [&](Index i) {
      all_stats[i] = evaluate_routing(all[i], steps, [&] { progress.add(1); });
    });
  }
  const Json json = route_json(*base, all_stats, reader.warnings);
  return {.json = result_text(json),
          .text = route_text(*base, json),
          .warnings = reader.warnings,
          .csv = [=] { return route_csv(json); },
          .html = [=, name = source.name()] { return route_page(*base, json, name); }};
}

Command route_command(const Invocation& invocation) {
  const auto options = std::make_shared<ScenarioOptions>(invocation);
  const auto schemes = std::make_shared<Schemes>();
  return {"route", "Compare gates and placements on the same tokens",
          options->arguments(
              {{"--gate", &schemes->gates, "GATE",
                "One to set beside top-k; may be repeated (default: the built-in ones and the "
                "scenario's)"},
               {"--placement", &schemes->placements, "PLACEMENT",
                "One to try each gate with; may be repeated (default: the scenario's)"},
               integer_option("--steps", schemes->steps, 1, sim::max_gate_steps,
                              "Each with new tokens (default: 200, or fewer for large batches)"),
               options->html_option()}),
          [=] {
            return options->answer([&](const auto& source) {
              return route_report(source, options->settings, *schemes, std::cerr);
            });
          }};
}

}  // namespace tokenyard::app
