// Levenberg-Marquardt on the logarithm of predicted over measured, with Cauchy's loss.
//
// A constant has one shift for all hardware, and may have further ones for a kind of NIC, a
// generation and a GPU. Each is pulled toward zero, the narrower ones harder. So hardware with few
// rows or none takes after its nearest kin.
#include "sim/calibration/fit.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/parallel.h"

namespace tokenyard::sim {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// The error of a good row. The loss starts wider, so that no row is given up on at once.
constexpr double row_noise = 0.07;
constexpr std::array loss_widths = {1.0, 0.3, 0.1};
constexpr int steps_per_width = 12;

/// A shift multiplies by its exponential, except that a share only approaches 1.
double shifted(double value, ConstantKind::Unit unit, double shift) {
  if (unit != ConstantKind::Unit::share || shift <= 0) return value * std::exp(shift);
  return 1 - (1 - value) / (1 + std::expm1(shift) * value / std::max(1 - value, 1e-9));
}

/// How far a constant is expected to shift in a scope at `level` of `scopes_of`; 0 holds it.
double prior_spread(const Constant& constant, std::size_t level, bool is_afresh) {
  // An earlier fit holds every constant about as well as a data sheet holds the hardware's.
  const double prior = constant.kind->prior.at(level);
  return level == 0 && prior > 0 && !is_afresh ? 0.25 : prior;
}

std::set<ConstantId> free_constants(const FitProblem& problem, Index row) {
  std::set<ConstantId> ids;
  for (const LoadedSchedule& schedule : problem.predictions[row].schedules) {
    for (const ConstantId id : schedule.constants) {
      if (!problem.rows[row].scenario.cluster.topology.constants[id].is_stated) ids.insert(id);
    }
  }
  return ids;
}

class Fitter {
 public:
  Fitter(const FitProblem& problem, const std::vector<Index>& fitted)
      : problem_(problem), constants_(problem.rows[0].scenario.cluster.topology.constants) {
    choose_shifts(fitted);
    for (const Index row : fitted) {
      const auto scopes = scopes_of(problem.rows[row].scenario.cluster.topology);
      Row& own = rows_.emplace_back(Row{row, {}});
      for (const ConstantId id : free_constants(problem, row)) {
        own.uses.push_back(
            {id, value_in(problem.start, scopes, constants_[id].name), shifts_in(scopes, id)});
      }
    }
  }

  Calibration solve() const {
    VectorXd shifts = VectorXd::Zero(std::ssize(spreads_));
    for (const double width : loss_widths) descend(shifts, width);
    return calibration_at(shifts);
  }

 private:
  struct Use {
    ConstantId constant;
    double start;
    std::vector<Index> shifts;
  };
  struct Row {
    Index index;
    std::vector<Use> uses;
  };
  struct Residual {
    double value = 0;
    std::vector<double> slopes = {};  ///< By use.
  };

  /// A narrow scope gets a shift only if the rows have another of its kind to set it against.
  void choose_shifts(const std::vector<Index>& fitted) {
    std::map<std::pair<ConstantId, std::size_t>, std::set<std::string>> seen;
    for (const Index row : fitted) {
      const auto scopes = scopes_of(problem_.rows[row].scenario.cluster.topology);
      for (const ConstantId id : free_constants(problem_, row)) {
        for (std::size_t level = 0; level < scopes.size(); ++level)
          seen[{id, level}].insert(scopes[level]);
      }
    }
    for (const auto& [key, scopes] : seen) {
      const auto [id, level] = key;
      const double expected = prior_spread(constants_[id], level, problem_.is_afresh);
      if (expected == 0 || (level > 0 && scopes.size() < 2)) continue;
      for (const std::string& scope : scopes) {
        // The defaults are InfiniBand's.
        if (scope == nic_kinds[0]) continue;
        shift_of_[{scope, id}] = std::ssize(spreads_);
        spreads_.push_back(expected);
      }
    }
  }

  std::vector<Index> shifts_in(const std::vector<std::string>& scopes, ConstantId id) const {
    std::vector<Index> shifts;
    for (const std::string& scope : scopes) {
      if (const auto found = shift_of_.find({scope, id}); found != shift_of_.end()) {
        shifts.push_back(found->second);
      }
    }
    return shifts;
  }

  double value_of(const Use& use, const VectorXd& shifts, double more = 0) const {
    double sum = 0;
    for (const Index shift : use.shifts) sum += shifts[shift];
    // However wrong the rows, no shift goes past 1 plus three times its spread.
    const double most = 3 * prior_spread(constants_[use.constant], 0, problem_.is_afresh) + 1;
    return shifted(use.start, constants_[use.constant].kind->unit,
                   std::clamp(sum + more, -most, most));
  }

  std::vector<Residual> residuals_at(const VectorXd& shifts, bool with_slopes) const {
    constexpr double nudge = 1e-5;
    std::vector<Residual> residuals(rows_.size());
    for_each_index(std::ssize(rows_), [&](Index i) {
      const Prediction& prediction = problem_.predictions[rows_[i].index];
      const Seconds measured = problem_.rows[rows_[i].index].time.value_or(Seconds{});
      Rates rates = prediction.rates;
      const auto residual = [&] { return std::log(prediction.time(rates) / measured); };
      for (const Use& use : rows_[i].uses) rates.constants[use.constant] = value_of(use, shifts);
      residuals[i].value = residual();
      if (!with_slopes) return;
      for (const Use& use : rows_[i].uses) {
        const double kept =
            std::exchange(rates.constants[use.constant], value_of(use, shifts, nudge));
        residuals[i].slopes.push_back((residual() - residuals[i].value) / nudge);
        rates.constants[use.constant] = kept;
      }
    });
    return residuals;
  }

  VectorXd pulls() const {
    return Eigen::Map<const VectorXd>(spreads_.data(), std::ssize(spreads_))
        .array()
        .square()
        .inverse();
  }

  double loss_at(const VectorXd& shifts, double width) const {
    double loss = shifts.dot(pulls().cwiseProduct(shifts));
    for (const Residual& row : residuals_at(shifts, false)) {
      loss += std::pow(width / row_noise, 2) * std::log1p(std::pow(row.value / width, 2));
    }
    return loss;
  }

  /// Half the loss's curvature and gradient, with each row weighted as the loss has it.
  std::pair<MatrixXd, VectorXd> normal_equations(const VectorXd& shifts, double width) const {
    MatrixXd curvature = pulls().asDiagonal();
    VectorXd gradient = pulls().cwiseProduct(shifts);
    const std::vector<Residual> residuals = residuals_at(shifts, true);
    std::vector<std::pair<Index, double>> slopes;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Residual& row = residuals[i];
      const double weight = 1 / (row_noise * row_noise * (1 + std::pow(row.value / width, 2)));
      slopes.clear();
      for (std::size_t use = 0; use < row.slopes.size(); ++use) {
        for (const Index shift : rows_[i].uses[use].shifts)
          slopes.emplace_back(shift, row.slopes[use]);
      }
      for (const auto& [shift, slope] : slopes) {
        gradient[shift] += weight * slope * row.value;
        for (const auto& [other, its_slope] : slopes)
          curvature(shift, other) += weight * slope * its_slope;
      }
    }
    return {curvature, gradient};
  }

  void descend(VectorXd& shifts, double width) const {
    double damping = 10;
    double loss = loss_at(shifts, width);
    for (int step = 0; step < steps_per_width; ++step) {
      const auto [curvature, gradient] = normal_equations(shifts, width);
      const double before = loss;
      while (loss == before && damping < 1e8) {
        const MatrixXd damped = curvature + MatrixXd((damping * pulls()).asDiagonal());
        const VectorXd next = shifts - damped.llt().solve(gradient);
        const double next_loss = loss_at(next, width);
        damping *= next_loss < loss ? 0.3 : 5;
        if (next_loss < loss) std::tie(shifts, loss) = std::pair(next, next_loss);
      }
      if (loss > before * (1 - 1e-4)) return;
    }
  }

  Calibration calibration_at(const VectorXd& shifts) const {
    Calibration fitted = problem_.start;
    for (const auto& [key, shift] : shift_of_) {
      // A smaller shift is not worth a constant of its own.
      if (std::abs(shifts[shift]) > 0.01) fitted.constants[key.first][constants_[key.second].name];
    }
    for (auto& [scope, values] : fitted.constants) {
      std::vector<std::string> scopes = {"all"};
      for (const std::string& part : {scope.substr(0, scope.find('/')), scope}) {
        if (part != scopes.back()) scopes.push_back(part);
      }
      for (auto& [name, value] : values) {
        const ConstantId id = find_constant(constants_, name).value_or(0);
        value =
            value_of({id, value_in(problem_.start, scopes, name), shifts_in(scopes, id)}, shifts);
      }
    }
    return fitted;
  }

  const FitProblem& problem_;
  const Constants& constants_;
  std::map<std::pair<std::string, ConstantId>, Index> shift_of_;
  std::vector<double> spreads_;
  std::vector<Row> rows_;
};

}  // namespace

Calibration fit(const FitProblem& problem, const std::vector<Index>& fitted) {
  return Fitter(problem, fitted).solve();
}

Seconds predict(const FitProblem& problem, Index row, const Calibration& calibration) {
  const Topology& topology = problem.rows[row].scenario.cluster.topology;
  const std::vector<std::string> scopes = scopes_of(topology);
  Rates rates = problem.predictions[row].rates;
  for (const ConstantId id : free_constants(problem, row)) {
    rates.constants[id] = value_in(calibration, scopes, topology.constants[id].name);
  }
  return problem.predictions[row].time(rates);
}

}  // namespace tokenyard::sim
