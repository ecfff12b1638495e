#include "io/page/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "io/planning/figures.h"
#include "io/planning/plan_report.h"
#include "io/planning/tables.h"
#include "io/presets.h"
#include "io/route_report.h"
#include "io/simulation_report.h"

namespace tokenyard {
namespace {

std::string page_of(const Json& data) {
  const std::vector<Preset> files = presets_in("io/page");
  const auto file = [&](std::string_view name) {
    return std::string(find_named(files, name, "file").text);
  };
  std::string page = file("page.html");
  boost::replace_first(page, "/* style */", file("page.css"));
  boost::replace_first(
      page, "/* script */",
      file("parts.js") + file("layer.js") + file("plan.js") + file("route.js") + file("page.js"));
  // With no "<" in it, nothing in a user's text can end the element. The script sets it as text.
  const std::string json = data.dump(-1, ' ', false, Json::error_handler_t::replace);
  boost::replace_first(page, "/* data */", boost::replace_all_copy(json, "<", "\\u003c"));
  return page;
}

Json timeline_json(const Detail& detail) {
  Json stages = Json::array();
  for (const Detail::Part& part : detail.parts) {
    for (const StageTime& stage : part.timeline.stages) {
      stages.push_back({{"phase", part.name},
                        {"name", stage.name},
                        {"start", microseconds(part.start + stage.start)},
                        {"end", microseconds(part.start + stage.end)},
                        {"latency", microseconds(stage.latency)}});
    }
  }
  return stages;
}

/// By kind and owner, the percentage of a phase for which its busiest resource is in use.
Json use_json(const Detail& detail) {
  const std::vector<Resource>& resources = detail.fabric.resources();
  Json use = Json::object();
  for (std::size_t id = 0; id < resources.size(); ++id) {
    double most = 0;
    for (const Detail::Part& part : detail.parts) {
      Seconds busy;
      for (const std::vector<Seconds>& stage : part.busy) busy += stage[id];
      if (busy > Seconds{0}) most = std::max(most, busy / part.timeline.duration);
    }
    Json& cell = use[resource_names.at(static_cast<std::size_t>(resources[id].kind)).key]
                    [resources[id].owner];
    cell = std::max<Index>(cell.is_null() ? 0 : cell.get<Index>(), std::llround(100 * most));
  }
  return use;
}

Json cluster_json(const Cluster& cluster, const Detail& detail) {
  Json json = {{"ranks", cluster.ranks()},
               {"ranks_per_node", cluster.ranks_per_node},
               {"leaves", Json::array()},
               {"faults", Json::array()},
               {"use", use_json(detail)}};
  for (const Fabric::Port& port : detail.fabric.ports()) json["leaves"].push_back(port.leaf);
  for (const Fault& fault : cluster.faults)
    json["faults"].push_back(
        {{"part", fault_parts.at(static_cast<std::size_t>(fault.part))}, {"rank", fault.rank}});
  return json;
}

Json tiles_json(const Json& result) {
  Json tiles = Json::array();
  for (const std::string& name : headline_figures(result)) {
    const Figure figure = figure_of(result, name).value_or(Figure{});
    tiles.push_back({{"label", figure_label(result, name)},
                     {"value", figure_text(name, figure.value)},
                     {"range", figure.error > 0 ? range_text(name, figure) : ""}});
  }
  return tiles;
}

Json simulation_data(const Simulation& simulation, const Detail& detail) {
  const Scenario& scenario = simulation.scenario;
  const Json result = simulation_json(simulation);
  Json sent = Json::array();
  for (const std::vector<Bytes>& row : detail.sent) {
    Json& cells = sent.emplace_back();
    for (const Bytes size : row) cells.push_back(std::llround(size.value));
  }
  return {{"headline", fmt::format("{} on {} ({})", printable(scenario.model.name),
                                   counted(scenario.cluster.ranks(), "GPU"),
                                   printable(scenario.cluster.topology.name))},
          {"tiles", tiles_json(result)},
          {"question", question_text(simulation)},
          {"bottleneck", bottleneck_text(simulation)},
          {"upgrades", upgrade_sentences(result)},
          {"result", result},
          {"timeline", timeline_json(detail)},
          {"sent", sent},
          {"ranks_per_bin", detail.ranks_per_bin},
          {"cluster", cluster_json(scenario.cluster, detail)},
          {"expert_loads", detail.traffic->expert_loads()},
          {"rank_loads", detail.traffic->rank_loads()}};
}

/// The candidates that were timed, the ranked ones first and in their order.
Json points_json(const Json& plan) {
  Json points = Json::array();
  const auto add = [&](const Json& entry, const Json& result) {
    const auto figure = [&](const char* aim) { return figure_of(result, plan[aim]["figure"]); };
    const std::optional<Figure> x = figure("against");
    const std::optional<Figure> y = figure("goal");
    if (!x || !y) return;
    points.push_back({{"x", x->value},
                      {"y", y->value},
                      {"x_error", x->error},
                      {"y_error", y->error},
                      {"name", choices_text(entry["choices"])},
                      {"kind", entry.contains("reasons") ? "rejected"
                               : entry["pareto"] == true ? "front"
                                                         : "kept"}});
  };
  for (std::size_t i = 0; i < plan["ranking"].size(); ++i)
    add(plan["ranking"][i], plan["candidates"][i]);
  for (const Json& entry : plan["rejected"]) add(entry, entry["result"]);
  return points;
}

Json plan_data(const Json& plan, const std::string& name) {
  const auto axis = [&](const char* which) {
    Json aim = plan[which];
    aim["label"] = figure_label(some_result(plan), aim["figure"]);
    return aim;
  };
  return {{"verdict", verdict_text(plan, name)},
          {"x", axis("against")},
          {"y", axis("goal")},
          {"limits", plan["limits"]},
          {"points", points_json(plan)},
          {"ranking", ranking_rows(plan)},
          {"what_if", what_if_rows(plan)},
          {"crossovers", crossover_sentences(plan)},
          {"rejected", rejected_rows(plan)}};
}

}  // namespace

std::string simulation_page(const Simulation& simulation, const Detail& detail,
                            const std::string& name) {
  return page_of({{"name", name}, {"simulation", simulation_data(simulation, detail)}});
}

std::string plan_page(const Json& plan, const std::optional<Simulation>& best,
                      const std::string& name) {
  return page_of({{"name", name},
                  {"plan", plan_data(plan, name)},
                  {"simulation", best ? simulation_data(*best, detail_of(*best)) : Json()}});
}

std::string route_page(const Simulation& plain, const Json& route, const std::string& name) {
  return page_of({{"name", name},
                  {"route",
                   {{"question", route_question(plain, route)},
                    {"rows", route_rows(route)},
                    {"result", route}}}});
}

}  // namespace tokenyard
