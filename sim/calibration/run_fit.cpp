// A run takes milliseconds, and a fit asks for it thousands of times. So each figure is taken to be
// linear in the constants, by slopes from a few real runs. All that is reported is from real runs.
#include "sim/calibration/run_fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/parallel.h"
#include "core/quantile.h"
#include "sim/calibration/folds.h"
#include "sim/calibration/least_squares.h"

namespace tokenyard::sim {
namespace {

constexpr int max_rounds = 3;
// Slopes are found anew while the linear figures of a fifth of the runs are further than this from
// the real ones.
constexpr double linear_tolerance = 0.05;
// Stated as four in five. It is wider, so that this holds on runs that are new.
constexpr double run_range_level = 0.85;
// With fewer left-out runs of its own, a subject's range is at least that of all.
constexpr std::size_t enough_runs = 100;

using Runs = std::vector<MeasuredRun>;
using Figure = RunFigures::Figure;

/// Those of the run's engine that can move.
std::vector<ConstantId> system_constants_of(const MeasuredRun& run) {
  const Constants& constants = run.topology().constants;
  const std::string own = fmt::format(".{}.", name_of(run.deployment.engine()));
  std::vector<ConstantId> ids;
  for (ConstantId id = 0; id < constants.size(); ++id) {
    const Constant& constant = constants[id];
    if (constant.name.starts_with(serving_system.constants) &&
        constant.name.find(own) != std::string_view::npos && !constant.is_stated &&
        constant.kind->prior[0] > 0)
      ids.push_back(id);
  }
  return ids;
}

/// Throughput is turned into a time, in which the constants are about linear.
double as_time(double value, std::size_t figure) {
  return figure == RunFigures::throughput ? 1 / value : value;
}

/// Around one value of each constant.
struct LinearRun {
  std::vector<ConstantId> constants;
  std::vector<double> values = {};
  RunFigures figures = {};
  std::vector<std::array<double, run_figures.size()>> elasticities = {};

  /// Of the figure as a time, over its value here. A line that falls steeply ends in a floor.
  double ratio(std::size_t figure, const std::vector<double>& at) const {
    double sum = 1;
    for (std::size_t i = 0; i < constants.size(); ++i)
      sum += elasticities[i].at(figure) * (at[constants[i]] / values[i] - 1);
    return sum > 0.3 ? sum : 0.3 / (2 - sum / 0.3);
  }
};

/// By what share the larger of the measured and the predicted figure exceeds the smaller.
std::optional<double> miss_of(const MeasuredRun& run, const RunFigures& predicted, Figure figure) {
  const std::optional<double> ratio = ratio_to_measured(run, predicted, figure);
  return ratio ? std::optional(std::max(*ratio, 1 / *ratio) - 1) : std::nullopt;
}

class RunFitter {
 public:
  RunFitter(const Runs& runs, const Calibration& start, bool is_afresh,
            const std::function<void(Index)>& progress)
      : runs_(runs), start_(start), is_afresh_(is_afresh), progress_(progress) {
    for (const MeasuredRun& run : runs) {
      linear_.push_back({system_constants_of(run)});
      ++runs_of_setup_[run.setup];
    }
  }

  /// By real runs, each under its own calibration. `stretched` is a place among its constants.
  std::vector<RunFigures> predict(const std::function<const Calibration&(Index)>& calibration_of,
                                  std::optional<std::size_t> stretched = {}) {
    std::vector<RunFigures> figures(runs_.size());
    servers_.for_each(true, [&](Index row, Server& server) {
      const std::vector<ConstantId>& ids = linear_[row].constants;
      if (stretched >= ids.size()) return;
      server.calibrate([&](Topology& topology) {
        for (const ConstantId id : ids)
          topology.constants[id].value =
              value_in(calibration_of(row), scopes_of(topology), topology.constants, id);
        if (stretched)
          topology.constants[ids[*stretched]].value *= step_of(topology.constants[ids[*stretched]]);
      });
      figures[row] = predicted_figures(server);
    });
    for (const std::optional<InputError>& failure : servers_.failures) {
      if (failure) throw InputError(*failure);
    }
    progress_(++passes_);
    return figures;
  }

  void linearise(const Calibration& around, const std::vector<RunFigures>& figures) {
    std::size_t most = 0;
    for (std::size_t row = 0; row < runs_.size(); ++row) {
      LinearRun& own = linear_[row];
      own = {own.constants, {}, figures[row]};
      const std::vector<double> values = values_in(around, row);
      for (const ConstantId id : own.constants) own.values.push_back(values[id]);
      most = std::max(most, own.constants.size());
    }
    for (std::size_t i = 0; i < most; ++i) {
      const std::vector<RunFigures> moved =
          predict([&](Index) -> const Calibration& { return around; }, i);
      for (std::size_t row = 0; row < runs_.size(); ++row) {
        LinearRun& own = linear_[row];
        if (i >= own.constants.size()) continue;
        const double step = step_of(runs_[row].topology().constants[own.constants[i]]);
        auto& slopes = own.elasticities.emplace_back();
        for (std::size_t figure = 0; figure < slopes.size(); ++figure) {
          const double ratio =
              moved[row].at(figure).value_or(1) / own.figures.at(figure).value_or(1);
          slopes.at(figure) = (as_time(ratio, figure) - 1) / (step - 1);
        }
      }
    }
  }

  /// Whether those real figures under `calibration` are about what the lines give.
  bool is_linear(const Calibration& calibration, const std::vector<RunFigures>& figures) const {
    std::vector<double> gaps;
    for (std::size_t row = 0; row < runs_.size(); ++row) {
      const LinearRun& own = linear_[row];
      for (const Figure figure : {RunFigures::throughput, RunFigures::ttft_median}) {
        const double ratio = figures[row][figure].value_or(1) / own.figures[figure].value_or(1);
        gaps.push_back(std::abs(
            std::log(as_time(ratio, figure) / own.ratio(figure, values_in(calibration, row)))));
      }
    }
    return quantile(gaps, 0.8) < linear_tolerance;
  }

  Calibration fit(const std::vector<bool>& unseen) const {
    std::vector<FitRow> rows;
    std::vector<std::pair<std::size_t, std::size_t>> places;
    for (std::size_t row = 0; row < runs_.size(); ++row) {
      for (std::size_t figure = 0; figure < run_figures.size() && !unseen[row]; ++figure) {
        if (const FitRow own = fit_row(row, figure); own.weight > 0) {
          rows.push_back(own);
          places.emplace_back(row, figure);
        }
      }
    }
    const auto residual_of = [&](Index i, const std::vector<double>& values,
                                 const std::vector<double>& nudged) {
      const auto [row, figure] = places[i];
      const LinearRun& own = linear_[row];
      const double ratio = own.ratio(figure, values);
      const double before =
          own.figures.at(figure).value_or(1) / runs_[row].measured.at(figure).value_or(1);
      Residual residual{std::log(as_time(before, figure) * ratio)};
      for (std::size_t k = 0; k < own.constants.size() && !nudged.empty(); ++k) {
        const ConstantId id = own.constants[k];
        residual.changes.push_back(own.elasticities[k].at(figure) * (nudged[id] - values[id]) /
                                   own.values[k] / std::max(ratio, 0.3));
      }
      return residual;
    };
    // One stack may be as far from the mean one as the next release is.
    return least_squares(start_, {is_afresh_ ? 0 : 0.25}, std::move(rows), residual_of,
                         std::vector<bool>(runs_[0].topology().constants.size()));
  }

 private:
  /// Large, as the order of events makes small changes in a run's figures at random.
  static double step_of(const Constant& constant) {
    return constant.name.ends_with("_factor") ? 1.25 : 2;
  }

  std::vector<double> values_in(const Calibration& calibration, std::size_t row) const {
    const Topology& topology = runs_[row].topology();
    std::vector<double> values(topology.constants.size());
    for (const ConstantId id : linear_[row].constants)
      values[id] = value_in(calibration, scopes_of(topology), topology.constants, id);
    return values;
  }

  /// A mean and a median of one latency share its weight. The runs of one deployment share much of
  /// their error, and TTFT scatters most, above all its mean, which the start of a run sets.
  FitRow fit_row(std::size_t row, std::size_t figure) const {
    const MeasuredRun& run = runs_[row];
    const auto has = [&](std::size_t own) {
      return run.measured.at(own) && linear_[row].figures.at(own);
    };
    const bool is_ttft = figure == RunFigures::ttft_mean || figure == RunFigures::ttft_median;
    constexpr std::array weights = {0.5, 0.15, 0.3, 0.5, 0.5};
    const bool has_twin = figure > 0 && has(figure % 2 == 1 ? figure + 1 : figure - 1);
    if (!has(figure) || (is_ttft && !run.trusts_ttft)) return {nullptr, {}, 0};
    return {&run.topology(), linear_[row].constants,
            weights.at(figure) / (has_twin ? 2 : 1) / std::sqrt(real(runs_of_setup_.at(run.setup))),
            is_ttft ? 3.5 : 1};
  }

  const Runs& runs_;
  const Calibration& start_;
  bool is_afresh_;
  const std::function<void(Index)>& progress_;
  RunServers servers_{runs_};
  std::vector<LinearRun> linear_;
  Named<Index> runs_of_setup_;
  Index passes_ = 0;
};

std::vector<Fold> run_folds(const Runs& runs) {
  std::vector<Fold> folds;
  const auto add = [&](std::string_view by, const auto& key_of) {
    std::vector<std::string> keys(runs.size());
    std::ranges::transform(runs, keys.begin(), key_of);
    add_folds(folds, by, keys, std::vector<std::string>(runs.size()));
  };
  add("model", [](const MeasuredRun& run) { return run.family; });
  add("gpu", [](const MeasuredRun& run) { return run.topology().gpu.name; });
  add("deployment", [](const MeasuredRun& run) { return run.setup; });
  if (folds.empty()) add("run", [](const MeasuredRun& run) { return run.id; });
  return folds;
}

/// What is left of a run's error once that of another of the same deployment and software is known.
double known_deployment_error(const Runs& runs, const std::vector<RunOutcome>& left_out,
                              Figure figure) {
  std::map<std::tuple<std::string, std::chrono::sys_days, std::string_view>, std::vector<double>>
      alike;
  for (const RunOutcome& outcome : left_out) {
    const MeasuredRun& run = runs[outcome.row];
    if (const auto ratio = ratio_to_measured(run, outcome.figures, figure))
      alike[{features_of(run.deployment, figure).subjects[0], run.deployment.software_date,
             outcome.left_out_by}]
          .push_back(std::log(*ratio));
  }
  std::vector<double> gaps;
  for (const auto& group : alike) {
    const std::vector<double>& errors = group.second;
    for (std::size_t i = 0; i < errors.size() && errors.size() > 1; ++i)
      gaps.push_back(
          std::expm1(std::abs(errors[i] - errors[(i + errors.size() / 2) % errors.size()])));
  }
  return quantile(gaps, run_range_level);
}

/// Of all runs, and of each engine on each generation; never of a model.
void add_general_evidence(Calibration& calibration, const Runs& runs,
                          const std::vector<RunOutcome>& left_out, const std::vector<bool>& unseen,
                          Figure figure) {
  Named<std::vector<double>> misses;
  for (std::size_t row = 0; row < runs.size(); ++row) {
    const Features features = features_of(runs[row].deployment, figure);
    for (std::size_t level = 1; level < features.subjects.size() && !unseen[row]; ++level) {
      calibration.coverage[features.subjects[level]].add(features);
      misses[features.subjects[level]];
    }
  }
  for (const RunOutcome& outcome : left_out) {
    const auto miss = miss_of(runs[outcome.row], outcome.figures, figure);
    if (!miss || unseen[outcome.row]) continue;
    const Features features = features_of(runs[outcome.row].deployment, figure);
    for (const std::string& subject : std::span(features.subjects).subspan(1))
      misses[subject].push_back(*miss);
  }
  const std::string all = features_of(runs[0].deployment, figure).subjects.back();
  const double usual = misses[all].size() < enough_runs ? calibration.unmeasured_error
                                                        : quantile(misses[all], run_range_level);
  for (const auto& [subject, own] : misses)
    calibration.coverage[subject].error =
        std::max(quantile(own, run_range_level), own.size() < enough_runs ? usual : 0);
  if (const double error = known_deployment_error(runs, left_out, figure); error > 0)
    calibration.coverage[all + " of a known deployment"] = {std::ssize(runs), error};
}

/// Of the user's own deployments, whose range narrows as much as those of published ones did. No
/// range is narrower than what the fit leaves of its own runs.
void add_own_evidence(Calibration& calibration, const Runs& runs,
                      const std::vector<RunOutcome>& outcomes, Figure figure) {
  const Calibration before = calibration;
  const auto error_of = [&](const std::string& subject) {
    return confidence_in({{subject}}, before).error;
  };
  Named<std::vector<double>> misses;
  for (const RunOutcome& outcome : outcomes) {
    const auto miss = miss_of(runs[outcome.row], outcome.figures, figure);
    if (!miss) continue;
    const Features features = features_of(runs[outcome.row].deployment, figure);
    const std::vector<std::string>& subjects = features.subjects;
    const double narrowed = confidence_in({{subjects[1], subjects[2]}}, before).error *
                            error_of(subjects[2] + " of a known deployment") /
                            error_of(subjects[2]);
    Coverage& coverage = calibration.coverage[subjects[0]];
    coverage.add(features);
    misses[subjects[0]].push_back(*miss);
    coverage.error = std::max(narrowed, quantile(misses[subjects[0]], run_range_level));
  }
}

constexpr std::array ranged_figures = {RunFigures::tpot_mean, RunFigures::ttft_median};

void add_left_out(RunFit& result, RunFitter& fitter, const Runs& runs, const Calibration& start,
                  bool is_afresh) {
  const std::vector<Fold> folds = run_folds(runs);
  std::vector<std::vector<bool>> unseen(folds.size(), std::vector<bool>(runs.size()));
  std::vector<Calibration> fits(folds.size());
  for_each_index(std::ssize(folds), [&](Index fold) {
    for (const Index row : folds[fold].rows) unseen[fold][row] = true;
    fits[fold] = fitter.fit(unseen[fold]);
  });
  std::vector<std::size_t> fold_of;
  for (std::size_t first = 0, end = 0; first < folds.size(); first = end) {
    std::vector<std::size_t> own(runs.size(), first);
    for (end = first; end < folds.size() && folds[end].by == folds[first].by; ++end) {
      for (const Index row : folds[end].rows) own[row] = end;
    }
    const std::vector<RunFigures> figures =
        fitter.predict([&](Index row) -> const Calibration& { return fits[own[row]]; });
    for (Index row = 0; row < std::ssize(runs); ++row) {
      if (!unseen[own[row]][row]) continue;
      result.left_out.push_back({row, figures[row], {}, folds[first].by});
      fold_of.push_back(own[row]);
    }
  }
  std::vector<Calibration> evidence(folds.size(), start);
  for_each_index(is_afresh ? std::ssize(folds) : 0, [&](Index fold) {
    add_general_evidence(evidence[fold], runs, result.left_out, unseen[fold],
                         RunFigures::tpot_mean);
  });
  for (std::size_t i = 0; i < fold_of.size(); ++i) {
    RunOutcome& outcome = result.left_out[i];
    outcome.confidence =
        confidence_in(runs[outcome.row].deployment, RunFigures::tpot_mean, evidence[fold_of[i]]);
  }
}

}  // namespace

RunFit calibrate(const Runs& runs, const Calibration& earlier, const Calibration& defaults,
                 const std::function<void(Index)>& progress) {
  const bool is_afresh =
      runs.size() >= enough_runs && cover_the_sources(runs, earlier, serving_system);
  const Calibration start = is_afresh ? with_system_of(earlier, defaults, serving_system) : earlier;
  RunFitter fitter(runs, start, is_afresh, progress);
  RunFit result{earlier};
  const auto under_the_fit = [&](Index) -> const Calibration& { return result.calibration; };
  const std::vector<bool> none(runs.size());
  std::vector<RunFigures> figures = fitter.predict(under_the_fit);
  for (int round = 0;
       round < max_rounds && (round == 0 || !fitter.is_linear(result.calibration, figures));
       ++round) {
    fitter.linearise(result.calibration, figures);
    result.calibration = fitter.fit(none);
    figures = fitter.predict(under_the_fit);
  }
  for (Index row = 0; row < std::ssize(runs); ++row) {
    result.fitted.push_back({row, figures[row]});
    result.calibration.sources.insert(runs[row].source);
  }
  add_left_out(result, fitter, runs, start, is_afresh);
  for (const Figure figure : ranged_figures) {
    is_afresh ? add_general_evidence(result.calibration, runs, result.left_out, none, figure)
              : add_own_evidence(result.calibration, runs, result.fitted, figure);
  }
  for (RunOutcome& outcome : result.fitted)
    outcome.confidence =
        confidence_in(runs[outcome.row].deployment, RunFigures::tpot_mean, result.calibration);
  return result;
}

}  // namespace tokenyard::sim
