#include "sim/calibration/training_fit.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "core/quantile.h"
#include "sim/calibration/folds.h"
#include "sim/calibration/least_squares.h"

namespace tokenyard::sim {
namespace {

constexpr std::size_t enough_training_runs = 30;

using TrainingRuns = std::vector<TrainingRun>;

class TrainingFitter {
 public:
  TrainingFitter(TrainingRuns& runs, const Calibration& start, bool is_afresh)
      : runs_(runs), start_(start), is_afresh_(is_afresh) {
    for (std::optional<TimedRun>& timed : time_runs(runs)) {
      if (const std::optional<InputError>& fault = runs[timed_.size()].fault)
        throw InputError(*fault);
      if (timed) timed_.push_back(std::move(*timed));
    }
  }

  /// To all runs but those.
  Calibration fit(const std::vector<Index>& unseen) const {
    std::vector<Index> seen;
    Named<double> alike;
    for (Index row = 0; row < std::ssize(runs_); ++row) {
      if (std::ranges::count(unseen, row) > 0) continue;
      seen.push_back(row);
      ++alike[runs_[row].layout()];
    }
    // The runs of one layout share much of their error.
    std::vector<FitRow> rows;
    rows.reserve(seen.size());
    for (const Index row : seen) {
      rows.push_back({&runs_[row].topology(), training_constants_of(runs_[row].scenario),
                      1 / std::sqrt(alike[runs_[row].layout()]), 1.5});
    }
    const auto residual_of = [&](Index i, const std::vector<double>& values,
                                 const std::vector<double>& nudged) {
      const TimedRun& run = timed_[seen[i]];
      const auto with_nudged = [&](std::optional<ConstantId> moved) {
        const TrainingCosts costs(
            run.scenario, [&](ConstantId id) { return id == moved ? nudged[id] : values[id]; });
        return std::log(runs_[seen[i]].tokens_per_second_per_gpu.value_or(1) /
                        run.tokens_per_second_per_gpu(costs));
      };
      Residual residual{with_nudged(std::nullopt)};
      for (const ConstantId id : nudged.empty() ? std::vector<ConstantId>{} : rows[i].constants)
        residual.changes.push_back(with_nudged(id) - residual.value);
      return residual;
    };
    // One stack may be as far from the mean one as the next release is.
    return least_squares(start_, {is_afresh_ ? 0 : 0.25}, rows, residual_of,
                         std::vector<bool>(runs_[0].topology().constants.size()));
  }

  TrainingOutcome outcome(Index row, const Calibration& calibration) const {
    return outcome_of(row, timed_[row], calibration);
  }

 private:
  const TrainingRuns& runs_;
  const Calibration& start_;
  bool is_afresh_;
  std::vector<TimedRun> timed_;
};

std::vector<Fold> training_folds(const TrainingRuns& runs) {
  std::vector<Fold> folds;
  const auto add = [&](std::string_view by, const auto& key_of) {
    std::vector<std::string> keys(runs.size());
    std::ranges::transform(runs, keys.begin(), key_of);
    add_folds(folds, by, keys, std::vector<std::string>(runs.size()));
  };
  add("model", &TrainingRun::family);
  add("gpu", [](const TrainingRun& run) { return run.topology().gpu.name; });
  add("layout", &TrainingRun::layout);
  return folds;
}

/// Nine in ten of the outcomes of the runs that are not `unseen` lie within it. A user's own runs
/// do not narrow the range that the published ones gave.
void add_evidence(Calibration& calibration, const TrainingRuns& runs,
                  const std::vector<TrainingOutcome>& outcomes, const std::vector<Index>& unseen) {
  const auto is_seen = [&](Index row) { return std::ranges::count(unseen, row) == 0; };
  Coverage& coverage = calibration.coverage[std::string(training_subject)];
  for (Index row = 0; row < std::ssize(runs); ++row) {
    if (is_seen(row)) coverage.add(training_features(runs[row].scenario));
  }
  std::vector<double> misses;
  for (const TrainingOutcome& outcome : outcomes) {
    const double ratio = outcome.tokens_per_second_per_gpu.value_or(1) /
                         runs[outcome.row].tokens_per_second_per_gpu.value_or(1);
    if (is_seen(outcome.row)) misses.push_back(std::max(ratio, 1 / ratio) - 1);
  }
  coverage.error = std::max(coverage.error, quantile(misses, 0.9));
}

}  // namespace

TrainingFit calibrate(TrainingRuns runs, const Calibration& earlier, const Calibration& defaults) {
  const bool is_afresh =
      runs.size() >= enough_training_runs && cover_the_sources(runs, earlier, training_system);
  const Calibration start =
      is_afresh ? with_system_of(earlier, defaults, training_system) : earlier;
  const TrainingFitter fitter(runs, start, is_afresh);
  const std::vector<Fold> folds = training_folds(runs);
  std::vector<Calibration> fits(folds.size());
  for_each_index(std::ssize(folds), [&](Index fold) { fits[fold] = fitter.fit(folds[fold].rows); });
  const auto predict_left_out = [&] {
    std::vector<TrainingOutcome> outcomes;
    for (std::size_t fold = 0; fold < folds.size(); ++fold) {
      for (const Index row : folds[fold].rows)
        outcomes.emplace_back(fitter.outcome(row, fits[fold])).left_out_by = folds[fold].by;
    }
    return outcomes;
  };
  TrainingFit result{fitter.fit({})};
  const auto predict_all = [&] {
    std::vector<TrainingOutcome> outcomes(runs.size());
    for (Index row = 0; row < std::ssize(runs); ++row)
      outcomes[row] = fitter.outcome(row, result.calibration);
    return outcomes;
  };
  // The times do not depend on the evidence, which they give. Their ranges do.
  const std::vector<TrainingOutcome> errors = folds.empty() ? predict_all() : predict_left_out();
  add_evidence(result.calibration, runs, errors, {});
  for (std::size_t fold = 0; fold < folds.size(); ++fold)
    add_evidence(fits[fold], runs, errors, folds[fold].rows);
  for (const TrainingRun& run : runs) result.calibration.sources.insert(run.source);
  result.fitted = predict_all();
  result.left_out = predict_left_out();
  return result;
}

}  // namespace tokenyard::sim
