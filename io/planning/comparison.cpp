#include "io/planning/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "io/planning/figures.h"
#include "io/simulation_report.h"

namespace tokenyard {
namespace {

using Texts = std::vector<std::string>;

/// Of the step if both have one, and else of the layer.
std::string time_for(const Json& a, const Json& b) {
  return a.contains("step") && b.contains("step") ? "step.time_us" : "layer.time_us";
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

Cells figure_rows(const Json& compared) {
  Texts names = {"ranks"};
  const auto add = [&](const Json& result) {
    for (const std::string& name : headline_figures(result)) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  };
  for (const Json& one : compared) add(one["result"]);
  add(Json());
  Cells rows = {{""}};
  for (std::size_t i = 0; i < compared.size(); ++i) {
    rows[0].push_back(letter(i));
    if (i > 0) rows[0].push_back(letter(i) + "/A");
  }
  for (const std::string& name : names) {
    Texts row = {figure_label(Json(), name)};
    const Figure first = figure_of(compared[0]["result"], name).value_or(Figure{});
    for (std::size_t i = 0; i < compared.size(); ++i) {
      const std::optional<Figure> own = figure_of(compared[i]["result"], name);
      row.push_back(own ? figure_text(name, own->value) : "-");
      if (i > 0)
        row.push_back(own && first.value > 0 ? fmt::format("{:.2f}x", own->value / first.value)
                                             : "-");
    }
    rows.push_back(row);
  }
  return rows;
}

Texts verdicts_of(const Json& compared) {
  Texts lines;
  const Json& first = compared[0]["result"];
  for (std::size_t i = 0; i < compared.size(); ++i) {
    const Json& one = compared[i];
    if (i > 0) {
      lines.push_back(fmt::format(
          "{}'s {} is {:.2f}x A's{}", letter(i),
          figure_label(Json(), time_for(first, one["result"])), one["time_ratio"].get<double>(),
          one["tie"]
              ? ": a tie, within the simulator's own error, though much of that is common to both"
              : ""));
    }
    for (const Json& obstacle : one["result"]["start"]["obstacles"])
      lines.push_back(
          fmt::format("{} would not start: {}", letter(i), obstacle.get<std::string>()));
  }
  return lines;
}

}  // namespace

Json comparison_json(const std::vector<Compared>& all) {
  Json compared = Json::array();
  const Json first = simulation_json(all[0].simulation);
  for (const Compared& one : all) {
    const Json result = simulation_json(one.simulation);
    const auto time = [&](const Json& of) {
      return figure_of(of, time_for(first, result)).value_or(Figure{});
    };
    compared.push_back({{"name", one.name},
                        {"time_ratio", time(result).value / time(first).value},
                        {"tie", is_tie(time(first), time(result))},
                        {"result", result}});
  }
  return {{"scenarios", compared}};
}

std::string comparison_text(const std::vector<Compared>& all) {
  const Json compared = comparison_json(all)["scenarios"];
  Texts bottlenecks;
  Texts upgrades;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Json& result = compared[i]["result"];
    bottlenecks.push_back(letter(i) + ": " + bottleneck_text(all[i].simulation));
    upgrades.push_back(letter(i) + ": " + upgrade_sentences(result)[0]);
  }
  return fmt::format("{}\n{}\n", questions_text(all), columns_text(figure_rows(compared))) +
         list_text("verdict", verdicts_of(compared)) + list_text("bottleneck", bottlenecks) +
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

}  // namespace tokenyard
