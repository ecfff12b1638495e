#include "app/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "app/processes.h"
#include "app/progress.h"
#include "core/parallel.h"
#include "core/require.h"
#include "io/planning/figures.h"
#include "io/planning/findings.h"
#include "io/scenario_reader.h"
#include "io/simulation_report.h"
#include "sim/planning/mishaps.h"
#include "sim/planning/work.h"

namespace tokenyard {
namespace {

constexpr Seconds most_work_of_a_process{4 * 3600};

Json simulated(const Scenario& scenario, const Draws& draws, const Warnings& warnings) {
  Simulation simulation = simulate(scenario, draws);
  simulation.warnings.insert(simulation.warnings.begin(), warnings.begin(), warnings.end());
  return simulation_json(simulation);
}

/// What would not start is not timed.
Attempt attempt_of(const Scenario& scenario, const Draws& draws, const Warnings& warnings) {
  if (auto broken = broken_limits(scenario); !broken.empty()) return {Json(), std::move(broken)};
  const Start start = start_of(scenario, draws);
  if (!start.memory || start.obstacles.empty()) return {simulated(scenario, draws, warnings)};
  return {Json(), start.obstacles,
          start.memory->total() / start.memory->capacity.value_or(Bytes{1})};
}

class Planner {
 public:
  /// Reads every candidate. Throws InputError for what is wrong with the search itself.
  Planner(const Asked& asked, const std::vector<std::string>& settings)
      : search_(read_search(asked, settings)),
        code_(asked.code),
        efforts_(search_.grid().count()),
        attempts_(efforts_.size()) {
    std::vector<std::optional<std::string>> culprits(efforts_.size());
    for_each_index(std::ssize(efforts_), [&](Index i) { culprits[i] = survey(i); });
    refuse_bad_values(culprits);
  }

  /// That process's part, for `findings`.
  Json work(Index process, Index processes, std::ostream& log) {
    const std::vector<std::vector<Batch>> hands = deal(efforts_, processes);
    refuse_too_much(hands);
    check_figures();
    std::ostream silence(nullptr);
    std::ostream& own_log = process == 0 ? log : silence;
    own_log << fmt::format("searching {}{}\n", counted(std::ssize(efforts_), "candidate"),
                           processes == 1 ? "" : fmt::format(" on {} processes", processes));
    const std::vector<Batch>& batches = hands[process];
    Progress progress(own_log, time_of(batches).value);
    const auto run_batch = [&](Index i) { run(batches[i], progress); };
    // A step's draws may fill hundreds of MB, and its layers keep the cores busy anyway.
    if (std::ranges::any_of(efforts_, &Effort::has_step)) {
      for (Index i = 0; i < std::ssize(batches); ++i) run_batch(i);
    } else {
      for_each_index(std::ssize(batches), run_batch);
    }
    Json part = Json::array();
    for (const Batch& batch : batches) {
      for (const Index i : batch.candidates) {
        part.push_back(
            {i, search_.settings_of(i), attempts_[i].obstacles, attempts_[i].memory_over_capacity});
        part.back().push_back(std::move(attempts_[i].result));
      }
    }
    return part;
  }

  Json findings(std::vector<Json> parts) {
    for (Json& part : parts) {
      for (Json& entry : part) {
        const Index i = entry[0];
        require(i < std::ssize(attempts_) && entry[1] == Json(search_.settings_of(i)),
                different_files);
        attempts_[i] = {std::move(entry[4]), entry[2], entry[3]};
      }
    }
    for (const Attempt& attempt : attempts_)
      require(!attempt.result.is_null() || !attempt.obstacles.empty(), different_files);
    Json json = findings_of(search_, std::move(attempts_));
    if (!json["ranking"].empty()) json["what_if"] = what_if(json["ranking"][0]["settings"]);
    return json;
  }

 private:
  static constexpr const char* different_files = "the processes have read different files";

  Scenario read(const std::vector<std::string>& settings, Warnings& warnings) {
    Node document = search_.document;
    assign(document, settings);
    return read_scenario(document, files_, warnings, code_);
  }

  /// Returns the setting that an error is about, if that is about one alone.
  std::optional<std::string> survey(Index candidate) {
    try {
      Warnings unused;
      efforts_[candidate] = effort_of(read(search_.settings_of(candidate), unused));
    } catch (const InputError& error) {
      const std::string message = error.what();
      attempts_[candidate].obstacles = {message};
      for (const Search::Setting& choice : search_.choices_of(candidate)) {
        const std::string start = InputError(place_of_setting(choice.text()), "").what();
        if (!message.starts_with(start)) continue;
        attempts_[candidate].obstacles = {
            InputError(choice.place, message.substr(start.size())).what()};
        if (dynamic_cast<const Misfit*>(&error) == nullptr) return choice.text();
      }
    }
    return std::nullopt;
  }

  /// A value that is wrong in itself and serves no candidate is a slip, and not a finding.
  void refuse_bad_values(const std::vector<std::optional<std::string>>& culprits) const {
    std::set<std::string> useful;
    bool is_any_read = false;
    for (Index i = 0; i < std::ssize(attempts_); ++i) {
      if (!attempts_[i].obstacles.empty()) continue;
      is_any_read = true;
      for (const Search::Setting& choice : search_.choices_of(i)) useful.insert(choice.text());
    }
    for (std::size_t i = 0; i < culprits.size(); ++i) {
      if (const auto& culprit = culprits[i]; culprit && !useful.contains(*culprit))
        throw InputError(attempts_[i].obstacles[0]);
    }
    if (!is_any_read) throw InputError(attempts_[0].obstacles[0]);
  }

  static Seconds time_of(const std::vector<Batch>& batches) {
    Seconds time;
    for (const Batch& batch : batches) time += batch.time;
    return time;
  }

  void refuse_too_much(const std::vector<std::vector<Batch>>& hands) const {
    const Seconds longest = time_of(std::ranges::max(hands, {}, time_of));
    if (longest <= most_work_of_a_process) return;
    throw InputError(
        search_.document.place,
        fmt::format("the {} candidates of this search would take a process about {:.0f} "
                    "core-hours; the limit is {}. Try fewer values, fewer step.draws, "
                    "simulation.solver: bound, or more processes under mpirun or srun",
                    efforts_.size(), longest.value / 3600, most_work_of_a_process.value / 3600));
  }

  /// On the quickest candidate, so that a misspelt name does not cost the whole search.
  void check_figures() {
    std::vector<Search::Aim> aims;
    if (search_.goal) aims.push_back(*search_.goal);
    for (const Search::Bound& bound : search_.bounds) aims.push_back(bound.aim);
    if (aims.empty()) return;
    const auto quickest = std::ranges::min_element(efforts_, {}, [](const Effort& own) {
      return std::tuple(own.draws_key.empty(), !own.has_step, (own.drawing + own.timing).value);
    });
    Warnings unused;
    const Json result =
        simulation_json(simulate(read(search_.settings_of(quickest - efforts_.begin()), unused)));
    for (const Search::Aim& aim : aims) require_figure(result, aim.figure, aim.place);
  }

  void run(const Batch& batch, Progress& progress) {
    Warnings unused;
    const Draws draws(read(search_.settings_of(batch.candidates[0]), unused));
    const auto evaluate = [&](Index i) {
      Warnings warnings;
      const Scenario scenario = read(search_.settings_of(i), warnings);
      attempts_[i] = attempt_of(scenario, draws, warnings);
      progress.add(efforts_[i].timing.value);
      return !attempts_[i].result.is_null();
    };
    // One at a time until all is drawn, so that no two threads draw the same.
    auto rest = std::span(batch.candidates);
    for (bool is_drawn = false; !is_drawn && !rest.empty(); rest = rest.subspan(1))
      is_drawn = evaluate(rest[0]);
    progress.add(efforts_[batch.candidates[0]].drawing.value);
    for_each_index(std::ssize(rest), [&](Index i) { evaluate(rest[i]); });
  }

  Json what_if(const std::vector<std::string>& settings) {
    Warnings unused;
    const Scenario best = read(settings, unused);
    const Draws draws(best);
    Json all = Json::array();
    for (const Mishap& mishap : mishaps_of(best)) {
      std::vector<std::string> changed = settings;
      changed.insert(changed.end(), mishap.settings.begin(), mishap.settings.end());
      Json entry = {{"name", mishap.name}, {"settings", changed}, {"holds", nullptr}};
      try {
        Warnings warnings;
        const Scenario scenario = read(changed, warnings);
        const Draws own(scenario);
        const Attempt attempt =
            attempt_of(scenario, draws_key(scenario) == draws_key(best) ? draws : own, warnings);
        const std::vector<std::string> reasons = reasons_against(search_, attempt);
        entry.update(
            {{"holds", reasons.empty()}, {"reasons", reasons}, {"result", attempt.result}});
      } catch (const InputError& error) {
        const std::string message = error.what();
        const std::size_t place = message.rfind("\": ");
        entry.update(
            {{"reasons", {place == std::string::npos ? message : message.substr(place + 3)}},
             {"result", nullptr}});
      }
      all.push_back(std::move(entry));
    }
    return all;
  }

  Search search_;
  Code code_;
  LoadFiles files_;
  std::vector<Effort> efforts_;
  std::vector<Attempt> attempts_;
};

}  // namespace

Json plan(const Asked& asked, const std::vector<std::string>& settings, std::ostream& log,
          bool may_spread) {
  std::optional<Planner> planner;
  const auto share = [&](Index process, Index processes) {
    return planner.emplace(asked, settings).work(process, processes, log);
  };
  std::vector<Json> parts =
      may_spread ? on_all_processes(share) : std::vector<Json>(1, share(0, 1));
  return planner && !parts.empty() ? planner->findings(std::move(parts)) : Json();
}

}  // namespace tokenyard
