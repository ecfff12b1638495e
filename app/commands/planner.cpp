#include "app/commands/planner.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/reports/simulation.h"
#include "sim/planning/what_if.h"

namespace tokenyard::app {

bool is_about(const InputError& error, const std::string& setting) {
  return error.place() != nullptr && *error.place() == place_of_setting(setting);
}

void evaluate(const sim::Scenario& scenario, const sim::TrafficCache& traffic,
              const Warnings& warnings, PlanResult::Candidate& candidate) {
  auto [result, simulation] = evaluate_candidate(scenario, traffic);
  candidate.result = std::move(result);
  if (!simulation) return;
  simulation->warnings.insert(simulation->warnings.begin(), warnings.begin(), warnings.end());
  candidate.json = std::make_shared<const Json>(simulation_json(*simulation));
}

/// As it crosses from one process to another.
Json packed(const PlanResult::Candidate& own) {
  const auto& [metrics, violations, memory, protocol, unchecked, is_decode, limits] = own.result;
  Json own_limits = Json::array();
  for (const auto& [objective, value] : limits)
    own_limits.push_back({objective.metric, objective.wants_more, value});
  Json numbers = Json::array();
  for (const auto& [name, metric] : metrics) {
    Json& number = numbers.emplace_back(Json::array({name, metric.value, metric.error}));
    for (const auto& [source, time, share, error] :
         metric.sources ? *metric.sources : sim::ErrorSources{})
      number.push_back({source, time, share, error});
  }
  return Json::array({numbers, violations, memory, protocol, unchecked, is_decode,
                      own.json ? *own.json : Json(), own_limits});
}

void unpack(Json& fields, PlanResult::Candidate& own) {
  own.result = {{}, fields[1], fields[2], fields[3], fields[4], fields[5]};
  for (const Json& number : fields[0]) {
    sim::ErrorSources sources;
    for (std::size_t i = 3; i < number.size(); ++i)
      sources.push_back({number[i][0], number[i][1], number[i][2], number[i][3]});
    own.result.metrics[number[0].get<std::string>()] = {
        number[1], number[2],
        sources.empty() ? nullptr : std::make_shared<const sim::ErrorSources>(std::move(sources))};
  }
  for (const Json& limit : fields[7]) own.result.limits.push_back({{limit[0], limit[1]}, limit[2]});
  if (!fields[6].is_null()) own.json = std::make_shared<const Json>(std::move(fields[6]));
}

/// Each is read from its settings, so that it is checked as the user's own would be.
void add_risks(PlanResult& plan, const ScenarioSource& source, const Node& document) {
  Warnings unused;
  const sim::Scenario best = read_document(source, document, plan.first().settings, unused);
  const sim::TrafficCache draws(traffic_spec(best));
  for (const sim::WhatIf& what_if : risks_of(best)) {
    PlanResult::Risk& risk =
        plan.risks.emplace_back(PlanResult::Risk{what_if.name, {plan.first().settings}});
    std::vector<std::string>& settings = risk.changed.settings;
    std::ranges::copy(settings_between(best, what_if.scenario), std::back_inserter(settings));
    try {
      Warnings warnings;
      const sim::Scenario scenario = read_document(source, document, settings, warnings);
      const sim::TrafficCache own(traffic_spec(scenario));
      evaluate(scenario, own.spec() == draws.spec() ? draws : own, warnings, risk.changed);
    } catch (const InputError& error) {
      const bool is_ours =
          std::ranges::any_of(settings, [&](const auto& own) { return is_about(error, own); });
      risk.changed.result.violations = {is_ours ? error.cause() : error.what()};
      risk.is_modelled = false;
    }
  }
}

}  // namespace tokenyard::app
