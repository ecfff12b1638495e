// A gate on logits that are known only within bounds.
#include <cmath>

#include "reference/routing/gate.h"
#include "reference/routing/ranking.h"

namespace tokenyard::reference {
namespace {

using Score = Gate::Score;

/// Of FP32's exponential and of a sum over the experts, and of three roundings.
double own_share(DType dtype, Index experts) {
  return 2 * unit_roundoff(dtype) + real(experts + 16) * 0x1p-24;
}

Bounded with_noise(double value, double noise) {
  return {value, noise_factor * std::sqrt(noise), noise};
}

/// The sums of the magnitudes: of the weights times their gradients, and of the weights.
std::array<double, 2> sizes_of(std::span<const double> weights, std::span<const Bounded> gradient) {
  std::array<double, 2> sums = {0, 1e-300};
  for (std::size_t k = 0; k < weights.size(); ++k) {
    sums[0] += std::fabs(weights[k] * gradient[k].value);
    sums[1] += std::fabs(weights[k]);
  }
  return sums;
}

}  // namespace

Differentiable<Matrix<Bounded>> gate_weights(const Gate& gate, const Matrix<Bounded>& logits,
                                             const std::vector<Index>& ids, DType dtype) {
  const Matrix<double> plain = elementwise(&Bounded::value, logits);
  const auto exact = gate_weights(gate, plain, ids);
  const Index top_k = gate.top_k;
  const double own = std::pow(own_share(dtype, logits.columns), 2);
  // For each slot, its weight's slope to each logit.
  Matrices<double> slopes;
  Matrix<Bounded> weights{logits.rows, top_k};
  std::vector<double> shares(logits.rows, own);
  for (Index k = 0; k < top_k; ++k) {
    Matrix<double> unit{logits.rows, top_k};
    for (Index token = 0; token < logits.rows; ++token) unit(token, k) = 1;
    const Matrix<double>& slope = slopes.emplace_back(exact.backward(unit));
    for (Index token = 0; token < logits.rows; ++token) {
      const double weight = exact.value(token, k);
      double noise = own * weight * weight + std::pow(underflow_error(dtype), 2);
      for (Index id = 0; id < logits.columns; ++id)
        noise += slope(token, id) * slope(token, id) * logits(token, id).noise;
      weights(token, k) = with_noise(weight, noise);
      shares[token] = std::max(shares[token], own + logits(token, ids[token * top_k + k]).noise);
    }
  }
  const Matrix<double> spill = gate.score == Score::softmax
                                   ? scores_for(gate.score, plain)
                                   : Matrix<double>{plain.rows, plain.columns};
  // The slopes are differences, so their errors go by the weights and not by their own size.
  const auto backward = [=, values = exact.value](const Matrix<Bounded>& gradient) {
    Matrix<Bounded> result{spill.rows, spill.columns};
    for (Index token = 0; token < result.rows; ++token) {
      const auto [all, sum] = sizes_of(values.row(token), gradient.row(token));
      for (Index id = 0; id < result.columns; ++id) {
        Bounded total;
        double size = spill(token, id) * all;
        for (Index k = 0; k < top_k; ++k) {
          total = total + Bounded{slopes[k](token, id)} * gradient(token, k);
          if (ids[token * top_k + k] == id)
            size += std::fabs(values(token, k)) * (std::fabs(gradient(token, k).value) + all / sum);
        }
        result(token, id) = with_noise(total.value, total.noise + shares[token] * size * size);
      }
    }
    return result;
  };
  return {std::move(weights), backward};
}

bool is_near_tie(const Gate& gate, std::span<const Bounded> logits, DType dtype) {
  std::vector<double> plain(logits.size());
  std::ranges::transform(logits, plain.begin(), &Bounded::value);
  const std::vector<double> keys = keys_of<double>(gate, plain);
  const std::vector<double> scores =
      scores_for(gate.score, Matrix<double>{1, std::ssize(plain), plain}).values;
  const bool by_logits = gate.keys_are_logits || gate.score == Score::sparse_mixer ||
                         gate.score == Score::softmax_of_chosen;
  // Each key is moved as far as it could be, towards where it would change the choice.
  const auto moved = [&](const auto& is_in) {
    std::vector<double> other = keys;
    for (Index id = 0; id < std::ssize(keys); ++id) {
      const double score = by_logits ? plain[id] : scores[id];
      const double slope = by_logits                      ? 1
                           : gate.score == Score::sigmoid ? score * (1 - score)
                                                          : std::min(score, 1.0);
      const double error =
          1.5 * slope * logits[id].spread() + 0x1p-120 +
          (unit_roundoff(dtype) + 0x1p-20) * (std::fabs(score) + std::fabs(keys[id]));
      other[id] += is_in(id) ? -error : error;
    }
    return other;
  };
  const auto best_groups = [&](const std::vector<double>& of) {
    std::vector<Index> kept = top<double>(group_values<double>(gate, of), gate.top_groups);
    std::ranges::sort(kept);
    return kept;
  };
  const Index size = std::ssize(keys) / gate.groups;
  const std::vector<Index> kept = best_groups(keys);
  if (kept != best_groups(moved([&](Index id) { return std::ranges::count(kept, id / size) > 0; })))
    return true;
  const std::vector<Index> best = best_experts<double>(gate, keys, gate.top_k + 1);
  const auto chosen = std::span(best).first(gate.top_k);
  const auto is_chosen = [&](Index id) { return std::ranges::count(chosen, id) > 0; };
  const std::vector<double> worst = moved(is_chosen);
  const double least = worst[std::ranges::min(chosen, {}, [&](Index id) { return worst[id]; })];
  for (Index id = 0; id < std::ssize(keys); ++id) {
    if (worst[id] >= least && !is_chosen(id) && std::ranges::count(kept, id / size) > 0)
      return true;
  }
  for (std::size_t k = 1; gate.score == Score::sparse_mixer && k < best.size(); ++k) {
    const double upper = plain[best[k - 1]];
    const double lower = plain[best[k]];
    if (upper - lower <= 0.02 * std::max(std::fabs(lower), upper) + logits[best[k - 1]].spread() +
                             logits[best[k]].spread())
      return true;
  }
  return false;
}

}  // namespace tokenyard::reference
