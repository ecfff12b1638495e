#include "io/planning/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "io/planning/figures.h"

namespace tokenyard {
namespace {

using Aim = Search::Aim;

/// With the sign that makes less better. What a result lacks is worst.
Figure score(const Json& result, const Aim& aim) {
  const std::optional<Figure> figure = figure_of(result, aim.figure);
  if (!figure) return {INFINITY};
  return {aim.wants_more ? -figure->value : figure->value, figure->error};
}

/// The factor by which a bound is missed: at most 1 if it is met.
double miss_of(const Search::Bound& bound, double value) {
  if (value == bound.value) return 1;
  return bound.aim.wants_more ? bound.value / value : value / bound.value;
}

double worst_miss(const Search& search, const Json& result, bool at_the_bad_end) {
  double worst = 0;
  for (const Search::Bound& bound : search.bounds) {
    const std::optional<Figure> figure = figure_of(result, bound.aim.figure);
    if (!figure) return INFINITY;
    worst =
        std::max(worst, miss_of(bound, figure->value) * (at_the_bad_end ? 1 + figure->error : 1));
  }
  return worst;
}

/// Those that were timed come nearest, then those that lack only memory, and then the rest.
std::pair<int, double> distance_of(const Search& search, const Attempt& attempt) {
  if (!attempt.result.is_null()) return {0, worst_miss(search, attempt.result, false)};
  if (attempt.memory_over_capacity > 0) return {1, attempt.memory_over_capacity};
  return {2, real(std::ssize(attempt.obstacles))};
}

/// What the goal is traded against: a figure that has a limit, or else the most natural one.
Aim rival_of(const Search& search, const Aim& goal, const std::vector<const Json*>& results) {
  std::vector<Aim> aims(search.bounds.size());
  std::ranges::transform(search.bounds, aims.begin(), &Search::Bound::aim);
  if (goal.figure.starts_with("step."))
    aims.insert(aims.end(), {{"step.time_us"}, {"step.tokens_per_second_per_gpu", true}});
  aims.insert(aims.end(),
              {{"layer.time_us"}, {"tokens_per_rank", true}, {"ranks"}, {"dispatch.bytes.nic"}});
  const auto found = std::ranges::find_if(aims, [&](const Aim& aim) {
    return aim.figure != goal.figure && std::ranges::any_of(results, [&](const Json* result) {
             return score(*result, aim).value != score(*results[0], aim).value;
           });
  });
  return found == aims.end() ? Aim{"ranks"} : *found;
}

Json aim_json(const Aim& aim) {
  return {{"figure", aim.figure}, {"better", aim.wants_more ? "more" : "less"}};
}

/// Of the axes that leave a choice, but for those in `left_out`.
Json choices_json(const Search& search, Index candidate, const std::vector<Index>& left_out = {}) {
  Json choices = Json::object();
  const Grid grid = search.grid();
  for (Index axis = 0; axis < std::ssize(search.axes); ++axis) {
    if (grid.sizes[axis] == 1 || std::ranges::count(left_out, axis) > 0) continue;
    for (const Search::Setting& setting : search.axes[axis][grid.choice(candidate, axis)])
      choices[setting.key] = setting.value;
  }
  return choices;
}

/// Empty unless each option of the axis is one number.
std::vector<Index> ascending(const Search::Axis& axis) {
  std::vector<double> numbers;
  for (const Search::Option& option : axis) {
    if (option.size() != 1 || option[0].key != axis[0][0].key || option[0].key == "workload.seed")
      return {};
    try {
      numbers.push_back(parse_number(option[0].value));
    } catch (const InputError&) {
      return {};
    }
  }
  std::vector<Index> order(axis.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(numbers[i], i); });
  return order;
}

Json crossovers_json(const Search& search, const std::vector<Attempt>& attempts, const Aim& goal) {
  const auto has_protocols = [](const Search::Axis& axis) {
    return std::ranges::any_of(axis, [](const Search::Option& option) {
      return std::ranges::count(option, "exchange.protocol", &Search::Setting::key) > 0;
    });
  };
  const Index axes = std::ssize(search.axes);
  const Index rivals = std::ranges::find_if(search.axes, has_protocols) - search.axes.begin();
  std::vector<std::optional<Figure>> scores(attempts.size());
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    if (figure_of(attempts[i].result, goal.figure)) scores[i] = score(attempts[i].result, goal);
  }
  const Grid grid = search.grid();
  Json all = Json::array();
  std::map<std::string, std::size_t> places;
  for (Index axis = 0; axis < axes && rivals < axes; ++axis) {
    const auto setting = [&](Index point) {
      return search.axes[axis][grid.choice(point, axis)][0];
    };
    for (const Crossover& found :
         crossovers_of(grid, rivals, axis, ascending(search.axes[axis]), scores)) {
      const Json json = {{"key", setting(found.before).key},
                         {"from", whole_if_it_is(parse_number(setting(found.before).value))},
                         {"to", whole_if_it_is(parse_number(setting(found.after).value))},
                         {"before", attempts[found.before].result["protocol"]},
                         {"after", attempts[found.after].result["protocol"]},
                         {"forced", found.is_forced},
                         {"clear", found.is_clear}};
      if (json["before"] == json["after"]) continue;
      const auto [place, is_new] = places.emplace(json_text(json), all.size());
      if (is_new) all.push_back(json);
      all[place->second]["where"].push_back(choices_json(search, found.before, {rivals, axis}));
    }
  }
  return all;
}

void add_ranking(Json& json, const Search& search, std::vector<Attempt>& attempts,
                 std::vector<Index> kept, const Aim& goal, const Aim& rival) {
  std::vector<std::pair<double, double>> scores(attempts.size());
  for (const Index i : kept)
    scores[i] = {score(attempts[i].result, goal).value, score(attempts[i].result, rival).value};
  std::ranges::sort(kept, {}, [&](Index i) { return std::pair(scores[i], i); });
  std::vector<Figure> estimates;
  std::vector<std::pair<double, double>> points;
  for (const Index i : kept) {
    estimates.push_back(score(attempts[i].result, goal));
    points.push_back(scores[i]);
  }
  const std::vector<Index> places = places_of(estimates);
  const std::vector<bool> front = pareto_front(points);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    Json& result = attempts[kept[i]].result;
    json["ranking"].push_back({{"place", places[i]},
                               {"pareto", front[i]},
                               {"sure", worst_miss(search, result, true) <= 1},
                               {"choices", choices_json(search, kept[i])},
                               {"settings", search.settings_of(kept[i])}});
    json["candidates"].push_back(std::move(result));
  }
}

/// The search's own, or else the usual one for such results.
Aim goal_of(const Search& search, const Json& result) {
  return search.goal.value_or(result.contains("step") ? Aim{"step.tokens_per_second_per_gpu", true}
                                                      : Aim{"layer.time_us"});
}

}  // namespace

std::vector<std::string> reasons_against(const Search& search, const Attempt& attempt) {
  const Json& result = attempt.result;
  std::vector<std::string> reasons = attempt.obstacles;
  if (result.is_null()) return reasons;
  if (search.goal && !figure_of(result, search.goal->figure))
    reasons.push_back("its result has no " + quote(search.goal->figure));
  for (const Search::Bound& bound : search.bounds) {
    const std::string& name = bound.aim.figure;
    const std::optional<Figure> figure = figure_of(result, name);
    if (!figure) {
      reasons.push_back("its result has no " + quote(name));
    } else if (miss_of(bound, figure->value) > 1) {
      reasons.push_back(fmt::format("{} is {}, {} the limit of {}", figure_label(result, name),
                                    figure_text(name, figure->value),
                                    bound.aim.wants_more ? "under" : "over",
                                    figure_text(name, bound.value)));
    }
  }
  return reasons;
}

Json findings_of(const Search& search, std::vector<Attempt> attempts) {
  std::vector<const Json*> timed;
  std::vector<Index> kept;
  std::multimap<std::pair<int, double>, Index> rejected;
  for (Index i = 0; i < std::ssize(attempts); ++i) {
    if (!attempts[i].result.is_null()) timed.push_back(&attempts[i].result);
    if (reasons_against(search, attempts[i]).empty()) {
      kept.push_back(i);
    } else {
      rejected.emplace(distance_of(search, attempts[i]), i);
    }
  }
  const Aim goal = goal_of(search, timed.empty() ? Json() : *timed[0]);
  const Aim rival = rival_of(search, goal, timed);
  Json json = {{"goal", aim_json(goal)},
               {"against", aim_json(rival)},
               {"limits", Json::array()},
               {"candidates", Json::array()},
               {"ranking", Json::array()},
               {"rejected", Json::array()},
               {"crossovers", crossovers_json(search, attempts, goal)},
               {"what_if", Json::array()}};
  for (const Search::Bound& bound : search.bounds) {
    json["limits"].push_back(aim_json(bound.aim));
    json["limits"].back()["value"] = bound.value;
  }
  for (const auto& [distance, i] : rejected) {
    json["rejected"].push_back({{"choices", choices_json(search, i)},
                                {"settings", search.settings_of(i)},
                                {"reasons", reasons_against(search, attempts[i])},
                                {"result", nullptr}});
    json["rejected"].back()["result"] = std::move(attempts[i].result);
  }
  add_ranking(json, search, attempts, kept, goal, rival);
  return json;
}

}  // namespace tokenyard
