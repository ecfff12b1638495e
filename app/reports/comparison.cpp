#include "app/reports/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include "app/reports/metrics.h"
#include "app/reports/simulation.h"

namespace tokenyard::app {
namespace {

using Texts = std::vector<std::string>;

/// Of the step if both have one, and else of the layer.
std::string time_for(const Compared& a, const Compared& b) {
  return a.simulation.step && b.simulation.step ? "step.time_us" : "layer.time_us";
}

/// The ratio of those times, and whether they tie.
std::pair<double, bool> set_against(const Compared& first, const Compared& other) {
  const sim::Metric a = first.metrics.at(time_for(first, other));
  const sim::Metric b = other.metrics.at(time_for(first, other));
  return {b.value / a.value, is_tie(a, b)};
}

std::string letter(std::size_t which) { return {static_cast<char>('A' + which)}; }

/// All of the first question, and of the others the lines that differ from it.
std::string questions_text(const std::vector<Compared>& all) {
  std::string text;
  Texts first;
  for (std::size_t i = 0; i < all.size(); ++i) {
    Texts lines;
    boost::split(lines, question_text(all[i].simulation), boost::is_any_of("\n"));
    text += list_text(letter(i), {printable(all[i].name)});
    for (const std::string& line : lines) {
      if (!line.empty() && std::ranges::count(first, line) == 0)
        text += fmt::format("  {}\n", line);
    }
    for (const std::string& line : first) {
      const auto is_its_like = [&](const std::string& own) {
        return own.starts_with(line.substr(0, 11));
      };
      if (std::ranges::none_of(lines, is_its_like) && !line.starts_with(' '))
        text += fmt::format("  {}{}\n", line.substr(0, 11),
                            line.starts_with("parallel") ? "one expert group, in blocks" : "none");
    }
    if (i == 0) first = lines;
  }
  return text;
}

Cells metric_rows(const std::vector<Compared>& all) {
  Texts names = {"ranks"};
  const auto add = [&](const sim::Metrics& metrics) {
    for (const std::string& name : headline_metrics(metrics)) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  };
  for (const Compared& one : all) add(one.metrics);
  add({});
  Cells rows = {{""}};
  for (std::size_t i = 0; i < all.size(); ++i) {
    rows[0].push_back(letter(i));
    if (i > 0) rows[0].push_back(letter(i) + "/A");
  }
  for (const std::string& name : names) {
    Texts& row = rows.emplace_back(1, metric_label(name));
    const double first = all[0].metrics.contains(name) ? all[0].metrics.at(name).value : 0;
    for (const Compared& one : all) {
      const auto own = one.metrics.find(name);
      const bool has_it = own != one.metrics.end();
      row.push_back(has_it ? metric_text(name, own->second.value) : "-");
      if (&one != all.data())
        row.push_back(has_it && first > 0 ? fmt::format("{:.2f}x", own->second.value / first)
                                          : "-");
    }
  }
  return rows;
}

}  // namespace

Json comparison_json(const std::vector<Compared>& all) {
  Json compared = Json::array();
  for (const Compared& one : all) {
    const auto [ratio, ties] = set_against(all[0], one);
    compared.push_back({{"name", one.name},
                        {"time_ratio", ratio},
                        {"tie", ties},
                        {"result", simulation_json(one.simulation)}});
  }
  return {{"scenarios", compared}};
}

std::string comparison_text(const std::vector<Compared>& all) {
  Texts verdicts;
  Texts bottlenecks;
  Texts upgrades;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const sim::Simulation& own = all[i].simulation;
    if (const auto [ratio, ties] = set_against(all[0], all[i]); i > 0) {
      verdicts.push_back(fmt::format(
          "{}'s {} is {:.2f}x A's{}", letter(i), metric_label(time_for(all[0], all[i])), ratio,
          ties ? ": a tie, within the simulator's own error, though much of that is common to both"
               : ""));
    }
    for (const std::string& violation : own.feasibility.violations)
      verdicts.push_back(fmt::format("{} would not start: {}", letter(i), violation));
    bottlenecks.push_back(letter(i) + ": " + bottleneck_text(own));
    upgrades.push_back(letter(i) + ": " + upgrade_sentences(simulation_json(own))[0]);
  }
  return fmt::format("{}\n{}\n", questions_text(all), columns_text(metric_rows(all))) +
         list_text("verdict", verdicts) + list_text("bottleneck", bottlenecks) +
         list_text("upgrade", upgrades);
}

std::string comparison_csv(const std::vector<Compared>& all) {
  std::vector<Json> rows = comparison_json(all)["scenarios"];
  for (Json& row : rows) {
    const Json result = row["result"];
    row.erase("result");
    row.update(result);
  }
  return csv_of(rows);
}

}  // namespace tokenyard::app
