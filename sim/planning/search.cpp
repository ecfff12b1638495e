#include "sim/planning/search.h"

#include <algorithm>
#include <cmath>

#include "sim/ops/exchange/engine_defaults.h"

namespace tokenyard::sim {
namespace {

/// What a result lacks is worst.
Metric score(const CandidateResult& result, const Objective& objective) {
  return score_by(objective, result).value_or(Metric{INFINITY});
}

/// Those that were timed come nearest, then those that lack only memory, and then the rest.
std::pair<int, double> distance_of(const SearchGoals& goals, const CandidateResult& result) {
  if (!result.metrics.empty()) return {0, worst_miss(goals, result, false)};
  if (result.memory_over_capacity > 0) return {1, result.memory_over_capacity};
  return {2, real(std::ssize(result.violations))};
}

/// A metric that has a limit, or else the most natural one in which the results differ.
Objective secondary_objective(const SearchGoals& goals, const Objective& first,
                              const std::vector<const CandidateResult*>& timed) {
  std::vector<Objective> all(goals.limits.size());
  std::ranges::transform(goals.limits, all.begin(), &MetricLimit::objective);
  if (!first.metric.starts_with("step."))
    all.insert(all.end(),
               {{"serving.tpot_us.mean"}, {"serving.output_tokens_per_second_per_gpu", true}});
  if (first.metric.starts_with("step."))
    all.insert(all.end(), {{"step.time_us"}, {"step.tokens_per_second_per_gpu", true}});
  all.insert(all.end(),
             {{"layer.time_us"}, {"tokens_per_rank", true}, {"ranks"}, {"dispatch.bytes.nic"}});
  const auto found = std::ranges::find_if(all, [&](const Objective& own) {
    return own.metric != first.metric && std::ranges::any_of(timed, [&](const auto* result) {
             return score(*result, own).value != score(*timed[0], own).value;
           });
  });
  return found == all.end() ? Objective{"ranks"} : *found;
}

}  // namespace

CandidateResult candidate_of(const Simulation& simulation) {
  return {.metrics = metrics_of(simulation),
          .protocol = exchange_name(simulation.scenario),
          .unchecked = simulation.feasibility.unchecked,
          .is_decode = simulation.scenario.is_decode()};
}

CandidateResult candidate_of(const ServingResult& result) {
  if (!result.violations.empty()) return {{}, result.violations};
  CandidateResult own{metrics_of(result)};
  const auto& [ttft, tpot] = result.deployment.slo;
  if (ttft) own.limits.push_back({{"serving.ttft_us.p50"}, microseconds(*ttft)});
  if (tpot && result.summary.tpot)
    own.limits.push_back({{"serving.tpot_us.mean"}, microseconds(*tpot)});
  if (result.offered_rate && result.max_rate) {
    own.metrics["serving.max_requests_per_second"] = {*result.max_rate, result.confidence.error};
    own.limits.push_back({{"serving.max_requests_per_second", true}, *result.offered_rate});
  }
  return own;
}

std::vector<MetricLimit> limits_on(const SearchGoals& goals, const CandidateResult& result) {
  std::vector<MetricLimit> all = result.limits;
  all.insert(all.end(), goals.limits.begin(), goals.limits.end());
  return all;
}

double worst_miss(const SearchGoals& goals, const CandidateResult& result, bool at_the_bad_end) {
  double worst = result.metrics.empty() ? INFINITY : 0;
  for (const MetricLimit& limit : limits_on(goals, result)) {
    const auto found = result.metrics.find(limit.objective.metric);
    if (found == result.metrics.end()) return INFINITY;
    worst = std::max(
        worst, limit.miss(found->second.value) * (at_the_bad_end ? 1 + found->second.error : 1));
  }
  return worst;
}

std::pair<CandidateResult, std::optional<Simulation>> evaluate_candidate(
    const Scenario& scenario, const TrafficCache& traffic) {
  if (auto broken = violated_constraints(scenario); !broken.empty())
    return {{{}, std::move(broken)}, {}};
  const Feasibility fit = feasibility_of(scenario, traffic);
  if (fit.memory && !fit.violations.empty())
    return {{{}, fit.violations, fit.memory->total() / fit.memory->capacity.value_or(Bytes{1})},
            {}};
  Simulation simulation = simulate(scenario, traffic);
  CandidateResult result = candidate_of(simulation);
  return {std::move(result), std::move(simulation)};
}

std::optional<Metric> score_by(const Objective& objective, const CandidateResult& result) {
  const auto found = result.metrics.find(objective.metric);
  if (found == result.metrics.end()) return std::nullopt;
  return Metric{found->second.value * (objective.wants_more ? -1 : 1), found->second.error,
                found->second.sources};
}

bool meets(const SearchGoals& goals, const CandidateResult& result) {
  return !result.metrics.empty() && (!goals.objective || score_by(*goals.objective, result)) &&
         worst_miss(goals, result, false) <= 1;
}

Ranking rank_candidates(const SearchGoals& goals, std::span<const CandidateResult> results) {
  std::vector<const CandidateResult*> timed;
  std::vector<Index> kept;
  Ranking ranking;
  for (Index i = 0; i < std::ssize(results); ++i) {
    if (!results[i].metrics.empty()) timed.push_back(&results[i]);
    (meets(goals, results[i]) ? kept : ranking.rejected).push_back(i);
  }
  std::ranges::sort(ranking.rejected, {},
                    [&](Index i) { return std::pair(distance_of(goals, results[i]), i); });
  const bool has_step = !timed.empty() && timed[0]->metrics.contains("step.time_us");
  ranking.objective = goals.objective.value_or(
      has_step ? Objective{"step.tokens_per_second_per_gpu", true} : Objective{"layer.time_us"});
  ranking.secondary = secondary_objective(goals, ranking.objective, timed);
  const auto point = [&](Index i) {
    return std::pair(score(results[i], ranking.objective).value,
                     score(results[i], ranking.secondary).value);
  };
  std::ranges::sort(kept, {}, [&](Index i) { return std::pair(point(i), i); });
  std::vector<Metric> scores;
  std::vector<std::pair<double, double>> points;
  for (const Index i : kept) {
    scores.push_back(score(results[i], ranking.objective));
    points.push_back(point(i));
  }
  const std::vector<Index> places = places_of(scores);
  const std::vector<bool> front = pareto_front(points);
  for (std::size_t i = 0; i < kept.size(); ++i)
    ranking.ranked.push_back(
        {kept[i], places[i], front[i], worst_miss(goals, results[kept[i]], true) <= 1});
  return ranking;
}

}  // namespace tokenyard::sim
