#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

#include "app/commands/planner.h"
#include "app/commands/progress.h"
#include "app/formats/scenario.h"
#include "app/reports/metrics.h"
#include "core/parallel.h"
#include "core/require.h"
#include "sim/planning/work.h"

namespace tokenyard::app {
namespace {

constexpr Seconds max_work_of_a_process{4 * 3600};

/// Reads the candidates of a search, and has them evaluated and ranked.
class GridPlanner : public Planner {
 public:
  /// Reads every candidate. Throws InputError for what is wrong with the search itself.
  GridPlanner(const ScenarioSource& source, Search search)
      : search_(std::move(search)),
        source_(source),
        estimates_(search_.grid().count()),
        candidates_(estimates_.size()) {
    std::vector<std::optional<std::string>> culprits(estimates_.size());
    for_each_index(std::ssize(estimates_), [&](Index i) { culprits[i] = survey(i); });
    refuse_bad_values(culprits);
  }

  Json work(Index process, Index processes, std::ostream& log) override {
    const std::vector<std::vector<sim::CandidateGroup>> shards = partition(estimates_, processes);
    refuse_too_much(shards);
    check_metrics();
    log << fmt::format("searching {}{}\n", counted(std::ssize(estimates_), "candidate"),
                       processes == 1 ? "" : fmt::format(" on {} processes", processes));
    const std::vector<sim::CandidateGroup>& groups = shards[process];
    Progress progress(log, time_of(groups).value);
    const auto run_group = [&](Index i) { run(groups[i], progress); };
    // A step's draws may fill hundreds of MB, and its layers keep the cores busy anyway.
    if (std::ranges::any_of(estimates_, &sim::WorkEstimate::has_step)) {
      for (Index i = 0; i < std::ssize(groups); ++i) run_group(i);
    } else {
      for_each_index(std::ssize(groups), run_group);
    }
    Json part = Json::array();
    if (process == 0) return part;
    for (const sim::CandidateGroup& group : groups) {
      for (const Index i : group.candidates)
        part.push_back({i, candidates_[i].settings, packed(candidates_[i])});
    }
    return part;
  }

  PlanResult finish(std::vector<Json> parts) override {
    for (Json& part : parts) {
      for (Json& entry : part) {
        const Index i = entry[0];
        require(i < std::ssize(candidates_) && entry[1] == Json(candidates_[i].settings),
                different_files);
        unpack(entry[2], candidates_[i]);
      }
    }
    std::vector<sim::CandidateResult> results;
    for (const PlanResult::Candidate& own : candidates_) {
      require(own.json || !own.result.violations.empty(), different_files);
      results.push_back(own.result);
    }
    PlanResult plan{search_.goals, std::move(candidates_), rank_candidates(search_.goals, results)};
    add_crossovers(plan);
    if (!plan.ranking.ranked.empty()) add_risks(plan, source_, search_.document);
    return plan;
  }

 private:
  static constexpr const char* different_files = "the processes have read different files";

  sim::Scenario read(const std::vector<std::string>& settings, Warnings& warnings) const {
    return read_document(source_, search_.document, settings, warnings);
  }

  /// Returns the setting that an error is about, if that is about one alone.
  std::optional<std::string> survey(Index candidate) {
    PlanResult::Candidate& own = candidates_[candidate];
    own = {search_.settings_of(candidate), search_.choices_of(candidate, search_.fixed_axes())};
    try {
      Warnings unused;
      estimates_[candidate] = estimate_work(read(own.settings, unused));
    } catch (const InputError& error) {
      own.result.violations = {error.what()};
      for (const Search::Setting& choice : search_.choices_of(candidate)) {
        if (!is_about(error, choice.text())) continue;
        own.result.violations = {InputError(choice.place, error.cause()).what()};
        if (dynamic_cast<const ConfigConflict*>(&error) == nullptr) return choice.text();
      }
    }
    return std::nullopt;
  }

  /// A value that is wrong in itself and serves no candidate is a slip, and not a finding.
  void refuse_bad_values(const std::vector<std::optional<std::string>>& culprits) const {
    std::set<std::string> useful;
    bool is_any_read = false;
    for (Index i = 0; i < std::ssize(candidates_); ++i) {
      if (!candidates_[i].result.violations.empty()) continue;
      is_any_read = true;
      for (const Search::Setting& choice : search_.choices_of(i)) useful.insert(choice.text());
    }
    for (std::size_t i = 0; i < culprits.size(); ++i) {
      if (const auto& culprit = culprits[i]; culprit && !useful.contains(*culprit))
        throw InputError(candidates_[i].result.violations[0]);
    }
    if (!is_any_read) throw InputError(candidates_[0].result.violations[0]);
  }

  static Seconds time_of(const std::vector<sim::CandidateGroup>& groups) {
    Seconds time;
    for (const sim::CandidateGroup& group : groups) time += group.time;
    return time;
  }

  void refuse_too_much(const std::vector<std::vector<sim::CandidateGroup>>& shards) const {
    const Seconds longest = time_of(std::ranges::max(shards, {}, time_of));
    if (longest <= max_work_of_a_process) return;
    throw InputError(
        search_.document.place,
        fmt::format("the {} candidates of this search would take a process about {:.0f} "
                    "core-hours; the limit is {}. Try fewer values, fewer step.draws, "
                    "simulation.solver: bound, or more processes under mpirun or srun",
                    estimates_.size(), longest.value / 3600, max_work_of_a_process.value / 3600));
  }

  /// On the quickest candidate, so that a misspelt name does not cost the whole search.
  void check_metrics() {
    std::vector<sim::Objective> objectives;
    if (search_.goals.objective) objectives.push_back(*search_.goals.objective);
    for (const sim::MetricLimit& limit : search_.goals.limits)
      objectives.push_back(limit.objective);
    if (objectives.empty()) return;
    const auto quickest =
        std::ranges::min_element(estimates_, {}, [](const sim::WorkEstimate& own) {
          return std::tuple(!own.traffic, !own.has_step, (own.drawing + own.timing).value);
        });
    Warnings unused;
    const sim::Metrics metrics =
        metrics_of(simulate(read(candidates_[quickest - estimates_.begin()].settings, unused)));
    for (const sim::Objective& objective : objectives) require_metric(metrics, objective);
  }

  void run(const sim::CandidateGroup& group, Progress& progress) {
    Warnings unused;
    const sim::TrafficCache draws(
        traffic_spec(read(candidates_[group.candidates[0]].settings, unused)));
    const auto evaluate_one = [&](Index i) {
      Warnings warnings;
      evaluate(read(candidates_[i].settings, warnings), draws, warnings, candidates_[i]);
      progress.add(estimates_[i].timing.value);
      return candidates_[i].json != nullptr;
    };
    // One at a time until all is drawn, so that no two threads draw the same.
    auto rest = std::span(group.candidates);
    for (bool is_drawn = false; !is_drawn && !rest.empty(); rest = rest.subspan(1))
      is_drawn = evaluate_one(rest[0]);
    progress.add(estimates_[group.candidates[0]].drawing.value);
    for_each_index(std::ssize(rest), [&](Index i) { evaluate_one(rest[i]); });
  }

  void add_crossovers(PlanResult& plan) const {
    const std::vector<Search::Axis>& axes = search_.axes;
    const auto has_protocol = [](const Search::Option& option) {
      return std::ranges::count(option, "exchange.protocol", &Search::Setting::key) > 0;
    };
    const Index protocols =
        std::ranges::find_if(
            axes, [&](const auto& axis) { return std::ranges::any_of(axis, has_protocol); }) -
        axes.begin();
    std::vector<std::optional<sim::Metric>> scores(plan.candidates.size());
    std::ranges::transform(plan.candidates, scores.begin(), [&](const auto& own) {
      return score_by(plan.ranking.objective, own.result);
    });
    const sim::Grid grid = search_.grid();
    for (Index axis = 0; axis < std::ssize(axes) && protocols < std::ssize(axes); ++axis) {
      const auto setting = [&](Index point) { return axes[axis][grid.choice(point, axis)][0]; };
      for (const auto& [before, after, is_forced, is_clear] :
           crossovers_of(grid, protocols, axis, ascending(axes[axis]), scores)) {
        const PlanResult::ProtocolChange change{setting(before).key,
                                                parse_number(setting(before).value),
                                                parse_number(setting(after).value),
                                                plan.candidates[before].result.protocol,
                                                plan.candidates[after].result.protocol,
                                                is_forced,
                                                is_clear};
        if (change.before == change.after) continue;
        auto same = std::ranges::find_if(plan.crossovers,
                                         [&](const auto& own) { return own.first == change; });
        if (same == plan.crossovers.end()) same = plan.crossovers.insert(same, {change, {}});
        same->second.push_back(search_.choices_of(before, search_.fixed_axes({protocols, axis})));
      }
    }
  }

  Search search_;
  const ScenarioSource& source_;
  std::vector<sim::WorkEstimate> estimates_;
  std::vector<PlanResult::Candidate> candidates_;
};

}  // namespace

std::unique_ptr<Planner> grid_planner(const ScenarioSource& source, Search search) {
  return std::make_unique<GridPlanner>(source, std::move(search));
}

}  // namespace tokenyard::app
