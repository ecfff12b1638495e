#include "sim/calibration/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/calibration/least_squares.h"

namespace tokenyard::sim {
namespace {

/// Those that its time depends on, and that its topology does not state.
std::vector<ConstantId> unstated_constants(const FitProblem& problem, Index row) {
  std::vector<ConstantId> ids;
  const Constants& constants = problem.rows[row].topology().constants;
  for (const LoadedSchedule& schedule : problem.predictions[row].schedules) {
    for (const LoadedStage& stage : schedule.stages) {
      for (const ConstantId id : stage.constants) {
        if (!constants[id].is_stated && std::ranges::count(ids, id) == 0) ids.push_back(id);
      }
    }
  }
  return ids;
}

/// Adds what each nudged constant adds to the schedule's time. Only its stages are timed again.
void add_changes(const FitRow& row, const LoadedSchedule& schedule, Rates& rates,
                 const std::vector<double>& nudged, std::vector<double>& changes) {
  for (const LoadedStage& stage : schedule.stages) {
    const Seconds before = duration_of(stage, schedule.fabric, rates);
    for (const ConstantId id : stage.constants) {
      const auto own = std::ranges::find(row.constants, id);
      if (own == row.constants.end() || nudged[id] == rates.constants[id]) continue;
      const double kept = std::exchange(rates.constants[id], nudged[id]);
      changes[own - row.constants.begin()] +=
          (duration_of(stage, schedule.fabric, rates) - before).value;
      rates.constants[id] = kept;
    }
  }
}

Calibration fit_rows(const FitProblem& problem, const Calibration& start,
                     const std::vector<Index>& fitted, const std::vector<bool>& is_held) {
  std::vector<FitRow> rows;
  rows.reserve(fitted.size());
  for (const Index row : fitted)
    rows.push_back({&problem.rows[row].topology(), unstated_constants(problem, row)});
  const auto residual_of = [&](Index i, const std::vector<double>& values,
                               const std::vector<double>& nudged) {
    const Prediction& prediction = problem.predictions[fitted[i]];
    Rates rates = prediction.rates;
    for (const ConstantId id : rows[i].constants) rates.constants[id] = values[id];
    const Seconds time = prediction.time(rates);
    Residual residual{std::log(time / problem.rows[fitted[i]].time.value_or(Seconds{}))};
    if (nudged.empty()) return residual;
    residual.changes.resize(rows[i].constants.size());
    double counted = 0;
    for (const LoadedSchedule& schedule : prediction.schedules) {
      if (!prediction.is_mean && duration_of(schedule, rates) > time) continue;
      add_changes(rows[i], schedule, rates, nudged, residual.changes);
      ++counted;
    }
    for (double& change : residual.changes) change /= counted * time.value;
    return residual;
  };
  // An earlier fit holds every constant about as well as a data sheet holds the hardware's.
  return least_squares(start, problem.is_afresh ? Spreads{} : Spreads{0.25, 0.25}, rows,
                       residual_of, is_held);
}

/// For each row, a constant that stands for all that are tied to its own by any of the rows.
std::vector<ConstantId> families_of(const FitProblem& problem, const std::vector<Index>& rows,
                                    const std::vector<bool>& is_held) {
  const Constants& constants = problem.rows[0].topology().constants;
  std::vector<ConstantId> parent(constants.size() + 1);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root_of = [&](ConstantId id) {
    while (parent[id] != id) id = parent[id] = parent[parent[id]];
    return id;
  };
  const ConstantId none = constants.size();
  std::vector<ConstantId> families(rows.size(), none);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const ConstantId id : unstated_constants(problem, rows[i])) {
      if (is_held[id]) continue;
      const ConstantId root = root_of(constants[id].shared.value_or(id));
      if (families[i] != none) parent[root_of(families[i])] = root;
      families[i] = root;
    }
  }
  for (ConstantId& family : families) family = root_of(family);
  return families;
}

}  // namespace

Calibration fit(const FitProblem& problem, const std::vector<Index>& fitted,
                const std::vector<Index>& wanted) {
  const Constants& constants = problem.rows[0].topology().constants;
  std::vector<Index> communication;
  std::vector<Index> rest;
  for (const Index row : fitted)
    (problem.rows[row].is_communication() ? communication : rest).push_back(row);
  std::vector<bool> is_held(constants.size());
  Calibration calibration = fit_rows(problem, problem.start, communication, is_held);

  for (ConstantId id = 0; id < constants.size(); ++id)
    is_held[id] = constants[id].name == constants[id].kind->name;
  for (const Index row : communication) {
    for (const ConstantId id : unstated_constants(problem, row)) is_held[id] = true;
  }
  const std::size_t count = rest.size();
  rest.insert(rest.end(), wanted.begin(), wanted.end());
  const std::vector<ConstantId> families = families_of(problem, rest, is_held);
  for (const ConstantId family :
       std::set(families.begin() + static_cast<Index>(count), families.end())) {
    std::vector<Index> own;
    for (std::size_t i = 0; i < count; ++i) {
      if (families[i] == family) own.push_back(rest[i]);
    }
    calibration = fit_rows(problem, calibration, own, is_held);
  }
  return calibration;
}

Seconds predict(const FitProblem& problem, Index row, const Calibration& calibration) {
  const Topology& topology = problem.rows[row].topology();
  const std::vector<std::string> scopes = scopes_of(topology);
  Rates rates = problem.predictions[row].rates;
  for (const ConstantId id : unstated_constants(problem, row)) {
    rates.constants[id] = value_in(calibration, scopes, topology.constants, id);
  }
  return problem.predictions[row].time(rates);
}

}  // namespace tokenyard::sim
