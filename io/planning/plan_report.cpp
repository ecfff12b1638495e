#include "io/planning/plan_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/planning/figures.h"
#include "io/planning/tables.h"
#include "io/simulation_report.h"

namespace tokenyard {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t most_rows = 12;

std::string question_text(const Json& plan) {
  const auto label = [&](const Json& aim) {
    return figure_label(some_result(plan), aim["figure"]);
  };
  std::string text = fmt::format("the {} {}", plan["goal"]["better"] == "more" ? "most" : "least",
                                 label(plan["goal"]));
  const char* joint = ", with";
  for (const Json& limit : plan["limits"]) {
    text += fmt::format("{} {} at {} {}", std::exchange(joint, " and"), label(limit),
                        limit["better"] == "more" ? "least" : "most",
                        figure_text(limit["figure"], limit["value"]));
  }
  const Index kept = std::ssize(plan["ranking"]);
  return list_text("sought", {text}) +
         list_text("searched",
                   {fmt::format("{}, of which {} would start and meet the limits",
                                counted(kept + std::ssize(plan["rejected"]), "candidate"), kept)});
}

/// Its choices, and then its goal and limited figures.
Texts candidate_lines(const Json& plan, std::size_t which) {
  const Json& result = plan["candidates"][which];
  Texts lines = {fmt::format("{}: {}", counted(result["ranks"], "GPU"),
                             choices_text(plan["ranking"][which]["choices"]))};
  for (const std::string& name : figures_in(plan)) {
    const auto is_named = [&](const Json& aim) { return aim["figure"] == name; };
    if (!is_named(plan["goal"]) && std::ranges::none_of(plan["limits"], is_named)) continue;
    const Figure figure = figure_of(result, name).value_or(Figure{});
    lines.push_back(
        fmt::format("{} {}", figure_label(result, name), figure_text(name, figure.value)));
    if (figure.error > 0) lines.back() += fmt::format(" (range {})", range_text(name, figure));
  }
  return lines;
}

std::string doubts_text(const Json& plan) {
  const Json& ranking = plan["ranking"];
  std::string text;
  if (const Index ties =
          std::ranges::count_if(ranking, [](const Json& one) { return one["place"] == 1; });
      ties > 1) {
    text += list_text("tie", {fmt::format("with {}, closer to it than the simulator's own error",
                                          counted(ties - 1, "other"))});
  }
  if (const Texts open = plan["candidates"][0]["start"]["unchecked"]; !open.empty())
    text += list_text("unchecked", {fmt::format("{}", fmt::join(open, "; "))});
  if (ranking[0]["sure"]) return text;
  const auto sure =
      std::ranges::find_if(ranking, [](const Json& one) { return one["sure"] == true; });
  Texts lines = {"at the bad end of its range it breaks a limit"};
  if (sure == ranking.end()) {
    lines[0] += ", as do all the others";
  } else {
    lines[0] += ". The best that holds even there:";
    std::ranges::copy(candidate_lines(plan, sure - ranking.begin()), std::back_inserter(lines));
  }
  return text + list_text("tight", lines);
}

std::string breaks_text(const Json& plan) {
  Texts names;
  for (const Json& entry : plan["what_if"]) {
    if (entry["holds"] == false) names.push_back(entry["name"]);
  }
  if (plan["limits"].empty() && names.empty()) return "";
  if (names.empty()) names.emplace_back("none of the mishaps that could be simulated");
  return list_text("broken by", names);
}

std::string table_text(std::string_view title, const Cells& rows, std::size_t all) {
  if (rows.size() == 1) return "";
  const std::size_t more = all - (rows.size() - 1);
  return fmt::format(
      "\n{}\n{}{}", title, columns_text(rows),
      more == 0 ? "" : fmt::format("  and {} more, which --format csv and --html list\n", more));
}

/// The best few, and the rest of the front.
std::string ranking_text(const Json& plan) {
  const Cells all = ranking_rows(plan);
  Cells rows;
  for (std::size_t i = 0; i < all.size() && rows.size() <= 2 * most_rows; ++i) {
    if (i <= most_rows || plan["ranking"][i - 1]["pareto"]) rows.push_back(all[i]);
  }
  const auto label = [&](const char* aim) {
    return figure_label(some_result(plan), plan[aim]["figure"]);
  };
  return table_text(
      fmt::format("The best first. = marks ties. Pareto: no other is better in both {} and {}.",
                  label("goal"), label("against")),
      rows, all.size() - 1);
}

}  // namespace

std::string verdict_text(const Json& plan, const std::string& scenario) {
  const auto command = [&](const Json& entry) {
    return list_text("see it", {"tokenyard simulate " + shell_word(scenario) +
                                settings_text(entry["settings"])});
  };
  if (plan["ranking"].empty()) {
    const Json& closest = plan["rejected"][0];
    Texts lines = closest["reasons"];
    lines.push_back("that is with " + choices_text(closest["choices"]));
    return question_text(plan) + list_text("best", {"none meets the limits"}) +
           list_text("closest", lines) + command(closest);
  }
  const Json& best = plan["candidates"][0];
  return question_text(plan) + list_text("best", candidate_lines(plan, 0)) + doubts_text(plan) +
         breaks_text(plan) + list_text("upgrade", upgrade_sentences(best)) +
         command(plan["ranking"][0]);
}

Texts crossover_sentences(const Json& plan) {
  Texts sentences;
  for (const Json& found : plan["crossovers"]) {
    const Json& where = found["where"];
    std::string text =
        fmt::format("{} is best at {} {}, and {} at {}", found["before"].get<std::string>(),
                    printable(found["key"].get<std::string>()), found["from"].dump(),
                    found["after"].get<std::string>(), found["to"].dump());
    if (found["forced"]) {
      text += ", as one of them would not start";
    } else if (!found["clear"]) {
      text += ", though within the simulator's error";
    }
    if (!where[0].empty()) {
      text += fmt::format(" (with {}{})", choices_text(where[0]),
                          where.size() == 1 ? "" : fmt::format("; and {} more", where.size() - 1));
    }
    sentences.push_back(text);
  }
  return sentences;
}

std::string plan_text(const Json& plan, const std::string& scenario) {
  Cells rejected = rejected_rows(plan);
  rejected.resize(std::min(rejected.size(), most_rows + 1));
  Cells crossovers = {{"each compares neighbouring values, with all else the same"}};
  for (const std::string& sentence : crossover_sentences(plan)) {
    if (crossovers.size() <= most_rows) crossovers.push_back({sentence});
  }
  return verdict_text(plan, scenario) + ranking_text(plan) +
         table_text("What if, for the best one", what_if_rows(plan), plan["what_if"].size()) +
         table_text("Where protocols cross over", crossovers, plan["crossovers"].size()) +
         table_text("Rejected, the closest first", rejected, plan["rejected"].size());
}

}  // namespace tokenyard
