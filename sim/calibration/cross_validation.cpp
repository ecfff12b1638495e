#include "sim/calibration/cross_validation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace tokenyard::sim {
namespace {

constexpr Index max_folds = 10;
constexpr double range_level = 0.9;
// With fewer left-out rows of its own, a subject's range is at least that of its whole table.
constexpr std::size_t enough_rows = 30;

struct Fold {
  std::string_view by;
  std::vector<Index> rows;
};

using Key = std::string (*)(const Measurement& row);

std::string ranks_of(const Measurement& row) {
  return fmt::format("{:5}", row.scenario.cluster.ranks());
}
std::string system_of(const Measurement& row) { return row.system; }
std::string shape_key(const Measurement& row) {
  const Model& model = row.scenario.model;
  return fmt::format("{:7} {:5} {:2} {:7}", model.moe_latent_size, model.experts, model.top_k,
                     model.expert_intermediate);
}
std::string id_of(const Measurement& row) { return row.id; }

/// A fold leaves out every row with one of its keys, but not where that is most of a subject's
/// rows: what remained would say nothing of a fit that has them.
void add_folds(std::vector<Fold>& folds, std::string_view by, Key key,
               const std::vector<Measurement>& rows, const std::vector<Index>& among) {
  std::map<std::string, Index> fold_of;
  Named<Index> rows_of;
  for (const Index row : among) {
    fold_of[key(rows[row])];
    ++rows_of[rows[row].subject()];
  }
  Index count = 0;
  for (auto& entry : fold_of) entry.second = count++ % max_folds;
  std::map<std::pair<Index, std::string>, std::vector<Index>> groups;
  for (const Index row : among)
    groups[{fold_of[key(rows[row])], rows[row].subject()}].push_back(row);

  std::map<Index, Fold> own;
  for (const auto& [group, members] : groups) {
    if (2 * std::ssize(members) > rows_of[group.second]) continue;
    Fold& fold = own.try_emplace(group.first, Fold{by, {}}).first->second;
    fold.rows.insert(fold.rows.end(), members.begin(), members.end());
  }
  for (auto& entry : own) folds.push_back(std::move(entry.second));
}

std::vector<Fold> folds_of(const std::vector<Measurement>& rows, const std::vector<Index>& all) {
  std::vector<Fold> folds;
  add_folds(folds, "ranks", ranks_of, rows, all);
  add_folds(folds, "shape", shape_key, rows, all);
  add_folds(folds, "system", system_of, rows, all);
  std::set<std::string> tried;
  for (const Fold& fold : folds) {
    for (const Index row : fold.rows) tried.insert(rows[row].subject());
  }
  std::vector<Index> rest = all;
  std::erase_if(rest, [&](Index row) { return tried.contains(rows[row].subject()); });
  add_folds(folds, "row", id_of, rows, rest);
  return folds;
}

/// By what share the longer of the two times exceeds the shorter.
double miss(const Measurement& row, Seconds predicted) {
  const double ratio = predicted / row.time.value_or(predicted);
  return std::max(ratio, 1 / ratio) - 1;
}

/// The error that a range for the subject of `like` must allow, from the outcomes of other rows
/// than those in `unseen`.
double range_error(const FitProblem& problem, const std::vector<Outcome>& left_out,
                   const Measurement& like, const std::vector<bool>& unseen) {
  std::vector<double> own;
  std::vector<double> table;
  for (const Outcome& outcome : left_out) {
    const Measurement& row = problem.rows[outcome.row];
    if (unseen[outcome.row] || row.table != like.table) continue;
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

/// Adds the rows that are not `unseen` to the evidence.
void add_coverage(Calibration& calibration, const FitProblem& problem,
                  const std::vector<Outcome>& left_out, const std::vector<bool>& unseen) {
  std::set<std::string> judged;
  Named<std::vector<double>> unfitted;
  for (Index index = 0; index < std::ssize(problem.rows); ++index) {
    if (unseen[index]) continue;
    const Measurement& row = problem.rows[index];
    Coverage& coverage = calibration.coverage[row.subject()];
    coverage.add(row.features);
    if (judged.insert(row.subject()).second)
      coverage.error = range_error(problem, left_out, row, unseen);
    calibration.sources.insert(row.source);
    if (problem.is_afresh)
      unfitted[row.subject()].push_back(miss(row, predict(problem, index, problem.start)));
  }
  if (!unfitted.empty()) calibration.unmeasured_error = 0;
  for (const auto& subject : unfitted) {
    calibration.unmeasured_error =
        std::max(calibration.unmeasured_error, quantile(subject.second, range_level));
  }
}

}  // namespace

double quantile(std::vector<double> values, double level) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  const double position = level * real(std::ssize(values) - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - std::floor(position));
}

CalibrationResult calibrate(const FitProblem& problem,
                            const std::function<void(Index, Index)>& progress) {
  std::vector<Index> all(problem.rows.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<Fold> folds = folds_of(problem.rows, all);
  std::vector<std::vector<bool>> unseen(folds.size(), std::vector<bool>(all.size()));
  CalibrationResult result;
  for (Index fold = 0; fold < std::ssize(folds); ++fold) {
    progress(fold, std::ssize(folds) + 1);
    for (const Index row : folds[fold].rows) unseen[fold][row] = true;
    std::vector<Index> kept = all;
    std::erase_if(kept, [&](Index row) { return unseen[fold][row]; });
    const Calibration without = fit(problem, kept);
    for (const Index row : folds[fold].rows) {
      result.left_out.push_back({row, predict(problem, row, without), {}, folds[fold].by, fold});
    }
  }
  for (Index fold = 0; fold < std::ssize(folds); ++fold) {
    Calibration without = problem.start;
    add_coverage(without, problem, result.left_out, unseen[fold]);
    for (Outcome& outcome : result.left_out) {
      if (outcome.fold == fold)
        outcome.confidence = confidence_in(problem.rows[outcome.row].features, without);
    }
  }

  result.calibration = fit(problem, all);
  std::vector<bool> is_outlier(all.size());
  std::vector<Index> sound;
  for (const Index row : all) {
    is_outlier[row] = miss(problem.rows[row], predict(problem, row, result.calibration)) > 1;
    (is_outlier[row] ? result.outliers : sound).push_back(row);
  }
  if (!result.outliers.empty()) result.calibration = fit(problem, sound);
  progress(std::ssize(folds) + 1, std::ssize(folds) + 1);
  // No range is narrower than what the fit leaves of its own rows.
  Named<std::vector<double>> misses;
  for (const Index row : all) {
    const Seconds time = predict(problem, row, result.calibration);
    result.fitted.push_back({row, time});
    if (!is_outlier[row])
      misses[problem.rows[row].subject()].push_back(miss(problem.rows[row], time));
  }
  add_coverage(result.calibration, problem, result.left_out, is_outlier);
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
