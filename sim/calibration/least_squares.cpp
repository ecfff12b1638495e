// Levenberg-Marquardt on the logarithm of predicted over measured, with Cauchy's loss.
//
// A constant has one shift for all hardware, and may have further ones for a kind of NIC, a
// generation and a GPU. Each is pulled toward zero, the narrower ones harder. So hardware with few
// rows or none takes after its nearest kin. An engine's constant has the shifts of the shared one,
// and its own.
#include "sim/calibration/least_squares.h"

#include <Eigen/SparseCholesky>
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
constexpr double nudge = 1e-5;

/// A shift multiplies by its exponential, except that a share only approaches 1.
double shifted(double value, ConstantKind::Unit unit, double shift) {
  if (unit != ConstantKind::Unit::share || shift <= 0) return value * std::exp(shift);
  return 1 - (1 - value) / (1 + std::expm1(shift) * value / std::max(1 - value, 1e-9));
}

/// How far a constant is expected to shift in a scope at `level` of `scopes_of`; 0 holds it.
double prior_spread(const Constant& constant, std::size_t level, Spreads limits) {
  const ConstantKind::Prior& prior = constant.kind->prior;
  const double for_all = prior[0] > 0 ? std::clamp(prior[0], limits.least, limits.most) : 0;
  if (constant.shared) return for_all * constant.kind->by_engine.at(level);
  return level == 0 ? for_all : prior.at(level);
}

class Fitter {
 public:
  Fitter(const Calibration& start, Spreads limits, std::vector<FitRow> rows,
         const ResidualOf& residual_of, const std::vector<bool>& is_held)
      : start_(start),
        limits_(limits),
        residual_of_(residual_of),
        constants_(rows[0].topology->constants) {
    std::map<std::vector<std::string>, std::size_t> site_of;
    for (FitRow& row : rows) {
      const auto scopes = scopes_of(*row.topology);
      const auto [entry, is_new] = site_of.try_emplace(scopes, sites_.size());
      if (is_new) sites_.push_back({scopes, std::vector<Index>(constants_.size(), -1)});
      Site& site = sites_[entry->second];
      Row& own = rows_.emplace_back(Row{std::move(row), entry->second});
      for (const ConstantId id : own.constants) {
        if (site.use_of[id] >= 0) continue;
        site.use_of[id] = std::ssize(site.uses);
        site.uses.push_back({id, value_in(start, scopes, constants_, id)});
      }
    }
    choose_shifts(is_held);
    for (Site& site : sites_) {
      for (Use& use : site.uses) use.shifts = shifts_in(site.scopes, use.constant);
    }
  }

  Calibration solve() const {
    VectorXd shifts = VectorXd::Zero(std::ssize(spreads_));
    if (spreads_.empty()) return start_;
    for (const double width : loss_widths) descend(shifts, width);
    return calibration_at(shifts);
  }

 private:
  struct Use {
    ConstantId constant;
    double start;
    std::vector<Index> shifts = {};
  };
  /// The hardware of some rows, on which each constant has one value.
  struct Site {
    std::vector<std::string> scopes;
    std::vector<Index> use_of;  ///< By constant.
    std::vector<Use> uses = {};
  };
  struct Row : FitRow {
    std::size_t site;
  };
  /// By site, and then by constant.
  using Values = std::vector<std::vector<double>>;

  /// A narrow scope gets a shift only if the rows have another of its kind to set it against.
  void choose_shifts(const std::vector<bool>& is_held) {
    std::map<std::pair<ConstantId, std::size_t>, std::set<std::string>> seen;
    for (const Site& site : sites_) {
      for (const Use& use : site.uses) {
        if (is_held[use.constant]) continue;
        for (std::size_t level = 0; level < site.scopes.size(); ++level) {
          for (const ConstantId id : with_shared(use.constant))
            seen[{id, level}].insert(site.scopes[level]);
        }
      }
    }
    for (const auto& [key, scopes] : seen) {
      const auto [id, level] = key;
      const double expected = prior_spread(constants_[id], level, limits_);
      if (expected == 0 || (level > 0 && scopes.size() < 2)) continue;
      for (const std::string& scope : scopes) {
        // The defaults are InfiniBand's.
        if (scope == nic_kinds[0]) continue;
        shift_of_[{scope, id}] = std::ssize(spreads_);
        spreads_.push_back(expected);
      }
    }
  }

  std::set<ConstantId> with_shared(ConstantId id) const {
    return {id, constants_[id].shared.value_or(id)};
  }

  std::vector<Index> shifts_in(const std::vector<std::string>& scopes, ConstantId constant) const {
    std::vector<Index> shifts;
    for (const std::string& scope : scopes) {
      for (const ConstantId id : with_shared(constant)) {
        if (const auto found = shift_of_.find({scope, id}); found != shift_of_.end())
          shifts.push_back(found->second);
      }
    }
    return shifts;
  }

  double value_of(const Use& use, const VectorXd& shifts, double more = 0) const {
    double sum = 0;
    for (const Index shift : use.shifts) sum += shifts[shift];
    // However wrong the rows, no shift goes past 1 plus three times its spread.
    const Constant& shared = constants_[constants_[use.constant].shared.value_or(use.constant)];
    const double most = 3 * prior_spread(shared, 0, limits_) + 1;
    return shifted(use.start, shared.kind->unit, std::clamp(sum + more, -most, most));
  }

  Values values_at(const VectorXd& shifts, double more) const {
    Values values(sites_.size(), std::vector<double>(constants_.size()));
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      for (const Use& use : sites_[site].uses)
        values[site][use.constant] = value_of(use, shifts, use.shifts.empty() ? 0 : more);
    }
    return values;
  }

  std::vector<Residual> residuals_at(const VectorXd& shifts, bool with_changes) const {
    const Values values = values_at(shifts, 0);
    const Values nudged = with_changes ? values_at(shifts, nudge) : Values(sites_.size());
    std::vector<Residual> residuals(rows_.size());
    for_each_index(std::ssize(rows_), [&](Index i) {
      residuals[i] = residual_of_(i, values[rows_[i].site], nudged[rows_[i].site]);
      for (double& change : residuals[i].changes) change /= nudge;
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
    const std::vector<Residual> residuals = residuals_at(shifts, false);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const double own = width * rows_[i].scatter;
      loss += rows_[i].weight * std::pow(own / row_noise, 2) *
              std::log1p(std::pow(residuals[i].value / own, 2));
    }
    return loss;
  }

  static void add_to_shifts(const MatrixXd& by_use, const std::vector<Use>& uses, MatrixXd& sum) {
    for (Index one = 0; one < std::ssize(uses); ++one) {
      for (Index other = 0; other < std::ssize(uses); ++other) {
        if (by_use(other, one) == 0) continue;
        for (const Index column : uses[one].shifts) {
          for (const Index row : uses[other].shifts) sum(row, column) += by_use(other, one);
        }
      }
    }
  }

  /// Half the loss's curvature and gradient, with each row weighted as the loss has it.
  std::pair<Eigen::SparseMatrix<double>, VectorXd> normal_equations(const VectorXd& shifts,
                                                                    double width) const {
    MatrixXd curvature = pulls().asDiagonal();
    VectorXd gradient = pulls().cwiseProduct(shifts);
    const std::vector<Residual> residuals = residuals_at(shifts, true);
    // The rows of a site are summed by constant first, as each constant has several shifts.
    std::vector<MatrixXd> by_use;
    by_use.reserve(sites_.size());
    for (const Site& site : sites_)
      by_use.emplace_back(MatrixXd::Zero(std::ssize(site.uses), std::ssize(site.uses)));
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const auto& [value, slopes] = residuals[i];
      const Site& site = sites_[rows_[i].site];
      const double weight =
          rows_[i].weight /
          (row_noise * row_noise * (1 + std::pow(value / (width * rows_[i].scatter), 2)));
      for (std::size_t one = 0; one < slopes.size(); ++one) {
        const Index use = site.use_of[rows_[i].constants[one]];
        for (const Index shift : site.uses[use].shifts)
          gradient[shift] += weight * slopes[one] * value;
        for (std::size_t other = 0; other < slopes.size(); ++other) {
          by_use[rows_[i].site](site.use_of[rows_[i].constants[other]], use) +=
              weight * slopes[one] * slopes[other];
        }
      }
    }
    for (std::size_t site = 0; site < sites_.size(); ++site)
      add_to_shifts(by_use[site], sites_[site].uses, curvature);
    return {curvature.sparseView(), gradient};
  }

  void descend(VectorXd& shifts, double width) const {
    double damping = 10;
    double loss = loss_at(shifts, width);
    for (int step = 0; step < steps_per_width; ++step) {
      const auto [curvature, gradient] = normal_equations(shifts, width);
      Eigen::SimplicialLLT<Eigen::SparseMatrix<double>> solver;
      solver.analyzePattern(curvature);
      const double before = loss;
      while (loss == before && damping < 1e8) {
        Eigen::SparseMatrix<double> damped = curvature;
        damped.diagonal() += damping * pulls();
        solver.factorize(damped);
        const VectorXd next = shifts - solver.solve(gradient);
        const double next_loss = loss_at(next, width);
        damping *= next_loss < loss ? 0.3 : 5;
        if (next_loss < loss) std::tie(shifts, loss) = std::pair(next, next_loss);
      }
      if (loss > before * (1 - 1e-4)) return;
    }
  }

  Calibration calibration_at(const VectorXd& shifts) const {
    Calibration fitted = start_;
    for (const auto& [key, shift] : shift_of_) {
      // A smaller shift is not worth a constant of its own.
      if (std::abs(shifts[shift]) > 0.01)
        fitted.constants[key.first][std::string(constants_[key.second].name)];
    }
    for (auto& [scope, values] : fitted.constants) {
      std::vector<std::string> scopes = {"all"};
      for (const std::string& part : {scope.substr(0, scope.find('/')), scope}) {
        if (part != scopes.back()) scopes.push_back(part);
      }
      for (auto& [name, value] : values) {
        const ConstantId id = find_constant(constants_, name).value_or(0);
        value =
            value_of({id, value_in(start_, scopes, constants_, id), shifts_in(scopes, id)}, shifts);
      }
    }
    return fitted;
  }

  const Calibration& start_;
  Spreads limits_;
  const ResidualOf& residual_of_;
  const Constants& constants_;
  std::map<std::pair<std::string, ConstantId>, Index> shift_of_;
  std::vector<double> spreads_;
  std::vector<Site> sites_;
  std::vector<Row> rows_;
};

}  // namespace

Calibration least_squares(const Calibration& start, Spreads limits, std::vector<FitRow> rows,
                          const ResidualOf& residual_of, const std::vector<bool>& is_held) {
  return rows.empty() ? start
                      : Fitter(start, limits, std::move(rows), residual_of, is_held).solve();
}

}  // namespace tokenyard::sim
