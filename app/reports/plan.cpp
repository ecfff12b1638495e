#include "app/reports/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/reports/metrics.h"
#include "app/reports/simulation.h"

namespace tokenyard::app {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t max_rows = 12;

std::string goals_text(const PlanResult& plan) {
  const sim::Objective& objective = plan.ranking.objective;
  std::string text = fmt::format("the {} {}", objective.wants_more ? "most" : "least",
                                 plan.label(objective.metric));
  const char* joint = ", with";
  for (const auto& [own, value] : plan.goals.limits) {
    text += fmt::format("{} {} at {} {}", std::exchange(joint, " and"), plan.label(own.metric),
                        own.wants_more ? "least" : "most", metric_text(own.metric, value));
  }
  return list_text("sought", {text}) +
         list_text("searched", {fmt::format("{}, of which {} would start and meet the limits",
                                            counted(std::ssize(plan.candidates), "candidate"),
                                            plan.ranking.ranked.size())});
}

/// Its choices, and then its objective and limited metrics.
Texts candidate_lines(const PlanResult& plan, const PlanResult::Candidate& candidate) {
  const sim::Metrics& metrics = candidate.result.metrics;
  Texts lines = {fmt::format("{}: {}", counted(std::llround(metrics.at("ranks").value), "GPU"),
                             choices_text(candidate.choices))};
  for (const std::string& name : plan.shown_metrics()) {
    const auto is_named = [&](const sim::MetricLimit& limit) {
      return limit.objective.metric == name;
    };
    if (name != plan.ranking.objective.metric && std::ranges::none_of(plan.goals.limits, is_named))
      continue;
    const sim::Metric metric = metrics.contains(name) ? metrics.at(name) : sim::Metric{};
    lines.push_back(fmt::format("{} {}", metric_label(name, candidate.result.is_decode),
                                metric_text(name, metric.value)));
    if (metric.error > 0) lines.back() += fmt::format(" (range {})", range_text(name, metric));
  }
  return lines;
}

std::string caveats_text(const PlanResult& plan) {
  const std::vector<sim::Ranking::Entry>& ranked = plan.ranking.ranked;
  std::string text;
  if (const Index ties = std::ranges::count(ranked, 1, &sim::Ranking::Entry::place); ties > 1) {
    text += list_text("tie", {fmt::format("with {}, closer to it than the simulator's own error",
                                          counted(ties - 1, "other"))});
  }
  if (const Texts& open = plan.first().result.unchecked; !open.empty())
    text += list_text("unchecked", {fmt::format("{}", fmt::join(open, "; "))});
  if (ranked[0].is_sure) return text;
  const auto sure = std::ranges::find_if(ranked, &sim::Ranking::Entry::is_sure);
  Texts lines = {"at the bad end of its range it breaks a limit"};
  if (sure == ranked.end()) {
    lines[0] += ", as do all the others";
  } else {
    lines[0] += ". The best that holds even there:";
    std::ranges::copy(candidate_lines(plan, plan.candidates[sure->candidate]),
                      std::back_inserter(lines));
  }
  return text + list_text("tight", lines);
}

std::string breaks_text(const PlanResult& plan) {
  Texts names;
  for (const PlanResult::Risk& risk : plan.risks) {
    if (risk.is_modelled && !meets(plan.goals, risk.changed.result)) names.push_back(risk.name);
  }
  if (plan.goals.limits.empty() && names.empty()) return "";
  if (names.empty()) names.emplace_back("none of the mishaps that could be simulated");
  return list_text("broken by", names);
}

std::string titled_table(std::string_view title, const Cells& rows, std::size_t all) {
  if (rows.size() == 1) return "";
  const std::size_t more = all - (rows.size() - 1);
  return fmt::format(
      "\n{}\n{}{}", title, columns_text(rows),
      more == 0 ? "" : fmt::format("  and {} more, which --format csv and --html list\n", more));
}

/// The best few, and the rest of the front.
std::string ranking_text(const PlanResult& plan) {
  const Cells all = ranking_rows(plan);
  Cells rows;
  for (std::size_t i = 0; i < all.size() && rows.size() <= 2 * max_rows; ++i) {
    if (i <= max_rows || plan.ranking.ranked[i - 1].is_pareto) rows.push_back(all[i]);
  }

  return titled_table(
      fmt::format("The best first. = marks ties. Pareto: no other is better in both {} and {}.",
                  plan.label(plan.ranking.objective.metric),
                  plan.label(plan.ranking.secondary.metric)),
      rows, all.size() - 1);
}

}  // namespace

std::string verdict_text(const PlanResult& plan, const std::string& scenario) {
  const PlanResult::Candidate& first = plan.first();
  const std::string command = list_text(
      "see it", {"tokenyard simulate " + shell_word(scenario) + settings_text(first.settings)});
  if (plan.ranking.ranked.empty()) {
    Texts lines = plan.reasons_against(first);
    lines.push_back("that is with " + choices_text(first.choices));
    return goals_text(plan) + list_text("best", {"none meets the limits"}) +
           list_text("closest", lines) + command;
  }
  return goals_text(plan) + list_text("best", candidate_lines(plan, first)) + caveats_text(plan) +
         breaks_text(plan) + list_text("upgrade", upgrade_sentences(*first.json)) + command;
}

Texts crossover_sentences(const PlanResult& plan) {
  Texts sentences;
  for (const auto& [change, where] : plan.crossovers) {
    std::string text = fmt::format("{} is best at {} {}, and {} at {}", change.before,
                                   printable(change.key), change.from, change.after, change.to);
    if (change.is_forced) {
      text += ", as one of them would not start";
    } else if (!change.is_clear) {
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

std::string plan_text(const PlanResult& plan, const std::string& scenario) {
  Cells rejected = rejected_rows(plan);
  rejected.resize(std::min(rejected.size(), max_rows + 1));
  Cells crossovers = {{"each compares neighbouring values, with all else the same"}};
  for (const std::string& sentence : crossover_sentences(plan)) {
    if (crossovers.size() <= max_rows) crossovers.push_back({sentence});
  }
  return verdict_text(plan, scenario) + ranking_text(plan) +
         titled_table("What if, for the best one", what_if_rows(plan), plan.risks.size()) +
         titled_table("Where protocols cross over", crossovers, plan.crossovers.size()) +
         titled_table("Rejected, the closest first", rejected, plan.ranking.rejected.size());
}

}  // namespace tokenyard::app
