#include "sim/calibration/cross_validation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "core/parallel.h"
#include "core/quantile.h"
#include "sim/calibration/folds.h"

namespace tokenyard::sim {
namespace {

constexpr double range_level = 0.9;
// With fewer left-out rows of its own, a subject's range is at least that of its whole table.
constexpr std::size_t enough_rows = 30;

std::vector<Fold> folds_of(const std::vector<Measurement>& rows) {
  const auto column = [&](const auto& cell_of) {
    std::vector<std::string> cells(rows.size());
    std::ranges::transform(rows, cells.begin(), cell_of);
    return cells;
  };
  const auto ranks_of = [](const Measurement& row) {
    return row.ranks == 0 ? "" : fmt::format("{:5}", row.ranks);
  };
  const std::vector<std::string> subjects = column(&Measurement::subject);
  std::vector<Fold> folds;
  add_folds(folds, "ranks", column(ranks_of), subjects);
  add_folds(folds, "shape", column(&Measurement::shape), subjects);
  add_folds(folds, "system", column(&Measurement::system), subjects);
  if (folds.empty()) add_folds(folds, "row", column(&Measurement::id), subjects);
  return folds;
}

/// By what share the longer of the two times exceeds the shorter.
double miss(const Measurement& row, Seconds predicted) {
  const double ratio = predicted / row.time.value_or(predicted);
  return std::max(ratio, 1 / ratio) - 1;
}

/// The error that a range for the subject of `like` must allow, from the outcomes of other rows
/// than those in `unseen`. An unmeasured call has a wider range, so those do not count.
double range_error(const FitProblem& problem, const std::vector<Outcome>& left_out,
                   const Measurement& like, const std::vector<bool>& unseen) {
  std::vector<double> own;
  std::vector<double> table;
  for (const Outcome& outcome : left_out) {
    const Measurement& row = problem.rows[outcome.row];
    if (unseen[outcome.row] || row.table != like.table ||
        outcome.confidence.basis == Confidence::Provenance::unmeasured)
      continue;
    table.push_back(miss(row, outcome.time));
    if (row.subject() == like.subject()) own.push_back(table.back());
  }
  const double error = quantile(own, range_level);
  if (own.size() >= enough_rows) return error;
  if (table.size() >= enough_rows) return std::max(error, quantile(table, range_level));
  const auto earlier = problem.start.coverage.find(like.subject());
  return std::max(error, earlier == problem.start.coverage.end() ? problem.start.unmeasured_error
                                                                 : earlier->second.error);
}

/// Adds the rows that are not `unseen` to the evidence, but for its errors.
void add_coverage(Calibration& calibration, const FitProblem& problem,
                  const std::vector<bool>& unseen) {
  for (Index index = 0; index < std::ssize(problem.rows); ++index) {
    if (unseen[index]) continue;
    const Measurement& row = problem.rows[index];
    calibration.coverage[row.subject()].add(row.features);
    calibration.sources.insert(row.source);
  }
}

/// `unfitted` has each row's miss under the defaults, if the fit starts from those.
void add_errors(Calibration& calibration, const FitProblem& problem,
                const std::vector<Outcome>& left_out, const std::vector<double>& unfitted,
                const std::vector<bool>& unseen) {
  std::set<std::string> judged;
  std::map<Measurement::Table, std::vector<double>> by_table;
  for (Index index = 0; index < std::ssize(problem.rows); ++index) {
    if (unseen[index]) continue;
    const Measurement& row = problem.rows[index];
    if (judged.insert(row.subject()).second)
      calibration.coverage[row.subject()].error = range_error(problem, left_out, row, unseen);
    if (problem.is_afresh) by_table[row.table].push_back(unfitted[index]);
  }
  if (!by_table.empty()) calibration.unmeasured_error = 0;
  for (const auto& table : by_table) {
    calibration.unmeasured_error =
        std::max(calibration.unmeasured_error, quantile(table.second, range_level));
  }
}

}  // namespace

CalibrationResult calibrate(const FitProblem& problem,
                            const std::function<void(Index, Index)>& progress) {
  std::vector<Index> all(problem.rows.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<Fold> folds = folds_of(problem.rows);
  std::vector<std::vector<bool>> unseen(folds.size(), std::vector<bool>(all.size()));
  std::vector<Calibration> evidence(folds.size(), problem.start);
  std::vector<std::vector<Outcome>> outcomes(folds.size());
  std::mutex turn;
  Index done = 0;
  progress(done, std::ssize(folds) + 1);
  for_each_index(std::ssize(folds), [&](Index fold) {
    for (const Index row : folds[fold].rows) unseen[fold][row] = true;
    std::vector<Index> kept = all;
    std::erase_if(kept, [&](Index row) { return unseen[fold][row]; });
    const Calibration without = fit(problem, kept, folds[fold].rows);
    add_coverage(evidence[fold], problem, unseen[fold]);
    for (const Index row : folds[fold].rows) {
      outcomes[fold].push_back({row, predict(problem, row, without),
                                confidence_in(problem.rows[row].features, evidence[fold]),
                                folds[fold].by, fold});
    }
    const std::scoped_lock lock(turn);
    progress(++done, std::ssize(folds) + 1);
  });
  CalibrationResult result;
  for (const std::vector<Outcome>& own : outcomes)
    result.left_out.insert(result.left_out.end(), own.begin(), own.end());
  std::vector<double> unfitted(all.size());
  for (const Index row : all)
    unfitted[row] = miss(problem.rows[row], predict(problem, row, problem.start));
  for (Index fold = 0; fold < std::ssize(folds); ++fold)
    add_errors(evidence[fold], problem, result.left_out, unfitted, unseen[fold]);
  for (Outcome& outcome : result.left_out)
    outcome.confidence = confidence_in(problem.rows[outcome.row].features, evidence[outcome.fold]);

  result.calibration = fit(problem, all, all);
  std::vector<bool> is_outlier(all.size());
  std::vector<Index> sound;
  for (const Index row : all) {
    is_outlier[row] = miss(problem.rows[row], predict(problem, row, result.calibration)) > 1;
    (is_outlier[row] ? result.outliers : sound).push_back(row);
  }
  if (!result.outliers.empty()) result.calibration = fit(problem, sound, sound);
  progress(std::ssize(folds) + 1, std::ssize(folds) + 1);
  // No range is narrower than what the fit leaves of its own rows.
  Named<std::vector<double>> misses;
  for (const Index row : all) {
    const Seconds time = predict(problem, row, result.calibration);
    result.fitted.push_back({row, time});
    if (!is_outlier[row])
      misses[problem.rows[row].subject()].push_back(miss(problem.rows[row], time));
  }
  add_coverage(result.calibration, problem, is_outlier);
  add_errors(result.calibration, problem, result.left_out, unfitted, is_outlier);
  for (const auto& [subject, own] : misses) {
    double& error = result.calibration.coverage[subject].error;
    error = std::max(error, quantile(own, range_level));
  }
  for (Outcome& outcome : result.fitted) {
    outcome.confidence = confidence_in(problem.rows[outcome.row].features, result.calibration);
  }
  return result;
}

}  // namespace tokenyard::sim
