#include <nlohmann/json.hpp>

#include "app/reports/metrics.h"
#include "app/reports/plan.h"

namespace tokenyard::app {
namespace {

Json choices_json(const Search::Option& choices) {
  Json json = Json::object();
  for (const Search::Setting& setting : choices) json[setting.key] = setting.value;
  return json;
}

}  // namespace

Json objective_json(const sim::Objective& objective) {
  return {{"figure", objective.metric}, {"better", objective.wants_more ? "more" : "less"}};
}

Json limits_json(const PlanResult& plan) {
  Json all = Json::array();
  for (const sim::MetricLimit& limit : limits_on(plan.goals, plan.first().result))
    all.emplace_back(objective_json(limit.objective))["value"] = limit.value;
  return all;
}

Json plan_json(const PlanResult& plan) {
  Json json = {
      {"goal", objective_json(plan.ranking.objective)},
      {"against", objective_json(plan.ranking.secondary)},
      {"limits", limits_json(plan)},
      {"recommended", plan.ranking.ranked.empty() ? Json() : Json(plan.ranking.recommended())}};
  if (const std::optional<std::size_t> place = plan.runner_up()) {
    const auto [ratio, ties] = plan.gap_to(*place);
    json["runner_up"] = {{"candidate", *place},
                         {"ratio", ratio.value},
                         {"ratio_low", ratio.value / (1 + ratio.error)},
                         {"ratio_high", ratio.value * (1 + ratio.error)},
                         {"tie", ties}};
  }
  for (const auto& [users, own] : plan.curve) {
    Json& point =
        json["curve"].emplace_back(Json{{"users", users}, {"holds", meets(plan.goals, own)}});
    for (const std::string name :
         {"output_tokens_per_second_per_user", "output_tokens_per_second_per_gpu"})
      point[name] = own.metrics.at("serving." + name).value;
  }
  for (const char* list : {"candidates", "ranking", "rejected", "crossovers", "what_if"})
    json[list] = Json::array();

  for (const sim::Ranking::Entry& entry : plan.ranking.ranked) {
    const PlanResult::Candidate& own = plan.candidates[entry.candidate];
    json["candidates"].push_back(*own.json);
    json["ranking"].push_back({{"place", entry.place},
                               {"pareto", entry.is_pareto},
                               {"sure", entry.is_sure},
                               {"choices", choices_json(own.choices)},
                               {"settings", own.settings}});
  }
  for (const Index i : plan.ranking.rejected) {
    const PlanResult::Candidate& own = plan.candidates[i];
    json["rejected"].push_back({{"choices", choices_json(own.choices)},
                                {"settings", own.settings},
                                {"reasons", plan.reasons_against(own)},
                                {"result", own.json ? *own.json : Json()}});
  }
  for (const auto& [change, where] : plan.crossovers) {
    Json own = {{"key", change.key},
                {"from", whole_if_it_is(change.from)},
                {"to", whole_if_it_is(change.to)},
                {"before", change.before},
                {"after", change.after},
                {"forced", change.is_forced},
                {"clear", change.is_clear}};
    for (const Search::Option& choices : where) own["where"].push_back(choices_json(choices));
    json["crossovers"].push_back(own);
  }
  for (const auto& [name, own, is_modelled] : plan.risks) {
    json["what_if"].push_back(
        {{"name", name},
         {"settings", own.settings},
         {"holds", is_modelled ? Json(meets(plan.goals, own.result)) : Json()},
         {"reasons", plan.reasons_against(own)},
         {"result", own.json ? *own.json : Json()}});
  }
  return json;
}

std::string plan_csv(const Json& plan) {
  std::vector<Json> rows;
  const auto add = [&](const Json& entry, const Json& result) {
    Json row = {{"place", entry.value("place", Json())},
                {"pareto", entry.value("pareto", Json())},
                {"sure", entry.value("sure", Json())},
                {"choices", entry["choices"]},
                {"reasons", entry.value("reasons", Json())}};
    if (!result.is_null()) row.update(result);
    rows.push_back(std::move(row));
  };
  for (std::size_t i = 0; i < plan["ranking"].size(); ++i)
    add(plan["ranking"][i], plan["candidates"][i]);
  for (const Json& entry : plan["rejected"]) add(entry, entry["result"]);
  return csv_of(rows);
}

}  // namespace tokenyard::app
