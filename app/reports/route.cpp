#include "app/reports/route.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "app/reports/metrics.h"
#include "app/reports/simulation.h"
#include "reference/routing/scores.h"

namespace tokenyard::app {
namespace {

/// In the order of Convergence::Kind.
constexpr std::array convergence_names = {"unknown", "steady", "settles", "drifts", "oscillates"};

Json stats_json(const sim::RoutingStats& stats) {
  const sim::Convergence& convergence = stats.convergence;
  return {{"gate", stats.gate},
          {"placement", stats.placement},
          {"imbalance",
           {{"ranks", {{"max_over_mean", stats.rank_imbalance}}},
            {"experts", {{"max_over_mean", stats.expert_imbalance}}}}},
          {"dropped", stats.dropped},
          {"weight_kept", stats.weight_kept},
          {"nodes_per_token", stats.nodes_per_token},
          {"network_bytes", std::llround(stats.network.value)},
          {"layer", time_json(stats.time, stats.confidence)},
          {"balance", convergence_names.at(static_cast<std::size_t>(convergence.kind))},
          {"settled_by",
           convergence.kind == sim::Convergence::Kind::settles ? Json(convergence.step) : Json()},
          {"spreads", stats.spreads}};
}

}  // namespace

Json route_json(const sim::Simulation& plain, const std::vector<sim::RoutingStats>& all_stats,
                const std::vector<std::string>& warnings) {
  const Index steps = std::ssize(all_stats[0].spreads);
  Json json = {
      {"steps", steps},
      {"measured_steps", sim::measured_steps(steps)},
      {"scores", has_recorded_scores(plain.scenario.workload.routing) ? "recorded" : "synthetic"}};
  for (const sim::RoutingStats& stats : all_stats) json["schemes"].push_back(stats_json(stats));
  json["warnings"] = warnings;
  return json;
}

std::string route_question(const sim::Simulation& plain, const Json& route) {
  const Json& layer = route["schemes"][0]["layer"];
  return question_text(plain) +
         list_text("scores",
                   {route["scores"] == "recorded" ? "the router's own"
                                                  : "synthetic, so the weight kept is a guide "
                                                    "only; real logits give the model's own"}) +
         list_text(
             "steps",
             {fmt::format("{}, each with new tokens; the figures are means of the last {}",
                          route["steps"].get<Index>(), route["measured_steps"].get<Index>())}) +
         list_text(
             "times",
             {fmt::format(
                 "{}, with a range of {:.0f}% that is mostly common to all schemes",
                 layer["basis"].get<std::string>(),
                 100 * (layer["high_us"].get<double>() / layer["time_us"].get<double>() - 1))});
}

Cells route_rows(const Json& route) {
  const Json& schemes = route["schemes"];
  const bool has_placements = std::ranges::any_of(
      schemes, [&](const Json& own) { return own["placement"] != schemes[0]["placement"]; });
  Cells rows = {{"scheme", "busiest rank", "busiest expert", "dropped", "weight kept",
                 "nodes/token", "over NICs", "layer time", "balance"}};
  for (const Json& own : schemes) {
    const auto number = [&](const char* path) {
      return own[Json::json_pointer(path)].get<double>();
    };
    std::string name = own["gate"];
    if (has_placements) name += ", " + own["placement"].get<std::string>();
    std::string balance = own["balance"];
    if (!own["settled_by"].is_null()) balance += fmt::format(" by step {}", number("/settled_by"));
    rows.push_back({printable(name),
                    fmt::format("{:.2f}x", number("/imbalance/ranks/max_over_mean")),
                    fmt::format("{:.2f}x", number("/imbalance/experts/max_over_mean")),
                    fmt::format("{:.1f}%", 100 * number("/dropped")),
                    fmt::format("{:.1f}%", 100 * number("/weight_kept")),
                    fmt::format("{:.2f}", number("/nodes_per_token")),
                    to_text(Bytes{number("/network_bytes")}),
                    metric_text("layer.time_us", number("/layer/time_us")), balance});
  }
  return rows;
}

std::string route_text(const sim::Simulation& plain, const Json& route) {
  return route_question(plain, route) + "\n" + columns_text(route_rows(route));
}

std::string route_csv(const Json& route) {
  std::vector<Json> rows = route["schemes"];
  for (Json& row : rows) row.erase("spreads");
  return csv_of(rows);
}

}  // namespace tokenyard::app
