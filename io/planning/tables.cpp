#include "io/planning/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "io/planning/figures.h"

namespace tokenyard {
namespace {

using Texts = std::vector<std::string>;

void add_once(Texts& texts, const std::string& text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(text);
}

/// In words, and without its section, unless that is needed to know it.
std::string short_key(const std::string& key) {
  const bool is_clear = key.starts_with("cluster.") || key.starts_with("workload.") ||
                        key.starts_with("exchange.") ||
                        (key.starts_with("step.") && key != "step.kind");
  return boost::replace_all_copy(printable(is_clear ? key.substr(key.find('.') + 1) : key), "_",
                                 " ");
}

/// Adds a column for each key that some entry has a choice of.
void add_choices(Cells& rows, const Json& entries) {
  Texts keys;
  for (const Json& entry : entries) {
    for (const auto& choice : entry["choices"].items()) add_once(keys, choice.key());
  }
  for (const std::string& key : keys) {
    rows[0].push_back(short_key(key));
    for (std::size_t i = 0; i < entries.size(); ++i)
      rows[i + 1].push_back(printable(entries[i]["choices"].value(key, "")));
  }
}

void add_figures(Texts& row, const Texts& names, const Json& result) {
  for (const std::string& name : names) {
    const std::optional<Figure> figure = figure_of(result, name);
    row.push_back(figure ? figure_text(name, figure->value) : "");
  }
}

void add_labels(Texts& row, const Json& plan) {
  for (const std::string& name : figures_in(plan))
    row.push_back(figure_label(some_result(plan), name));
}

std::string notes_on(const Json& entry, const Json& result) {
  Texts notes;
  if (entry["pareto"]) notes.emplace_back("Pareto");
  if (!entry["sure"]) notes.emplace_back("tight");
  if (result["start"]["ok"].is_null()) notes.emplace_back("unchecked");
  return boost::join(notes, ", ");
}

}  // namespace

const Json& some_result(const Json& plan) {
  return plan["candidates"].empty() ? plan["rejected"][0]["result"] : plan["candidates"][0];
}

std::string choices_text(const Json& choices) {
  Texts parts;
  for (const auto& [key, value] : choices.items())
    parts.push_back(short_key(key) + " " + printable(value.get<std::string>()));
  return parts.empty() ? "the scenario as it is" : boost::join(parts, ", ");
}

Texts figures_in(const Json& plan) {
  Texts names = {plan["goal"]["figure"]};
  for (const Json& limit : plan["limits"]) add_once(names, limit["figure"]);
  for (const std::string& name : headline_figures(some_result(plan))) add_once(names, name);
  return names;
}

Cells ranking_rows(const Json& plan) {
  const Json& ranking = plan["ranking"];
  const auto has_place = [&](std::size_t i, const Json& place) {
    return i < ranking.size() && ranking[i]["place"] == place;
  };
  Cells rows = {{"place"}};
  for (std::size_t i = 0; i < ranking.size(); ++i) {
    const Json& place = ranking[i]["place"];
    rows.push_back(
        {place.dump() + (has_place(i - 1, place) || has_place(i + 1, place) ? "=" : " ")});
  }
  add_choices(rows, ranking);
  const Texts names = figures_in(plan);
  add_labels(rows[0], plan);
  rows[0].emplace_back("notes");
  for (std::size_t i = 0; i < ranking.size(); ++i) {
    add_figures(rows[i + 1], names, plan["candidates"][i]);
    rows[i + 1].push_back(notes_on(ranking[i], plan["candidates"][i]));
  }
  return rows;
}

Cells rejected_rows(const Json& plan) {
  const Json& rejected = plan["rejected"];
  Cells rows(rejected.size() + 1);
  add_choices(rows, rejected);
  rows[0].emplace_back("why not");
  for (std::size_t i = 0; i < rejected.size(); ++i)
    rows[i + 1].push_back(boost::join(rejected[i]["reasons"].get<Texts>(), "; "));
  return rows;
}

Cells what_if_rows(const Json& plan) {
  const Texts names = figures_in(plan);
  Cells rows = {{"if"}};
  add_labels(rows[0], plan);
  rows[0].emplace_back("then");
  for (const Json& entry : plan["what_if"]) {
    rows.push_back({entry["name"].get<std::string>()});
    add_figures(rows.back(), names, entry["result"]);
    const char* verdict = entry["holds"].is_null() ? "not known: "
                          : entry["holds"] == true
                              ? (plan["limits"].empty() ? "it still starts" : "it holds")
                              : "it breaks: ";
    rows.back().push_back(verdict + boost::join(entry["reasons"].get<Texts>(), "; "));
  }
  return rows;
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

}  // namespace tokenyard
