#include "reference/routing/gate.h"

#include <cmath>

#include "core/require.h"
#include "reference/arithmetic/activation.h"
#include "reference/exchange/plan.h"
#include "reference/routing/ranking.h"

namespace tokenyard::reference {
namespace {

using Score = Gate::Score;

template <class Real>
Real dot(std::span<const Real> a, std::span<const Real> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), Real{0});
}

/// Divides each row by its sum plus `epsilon`.
template <class Real>
Differentiable<Matrix<Real>> normalized(Matrix<Real> rows, Real epsilon) {
  std::vector<Real> sums(rows.rows);
  for (Index row = 0; row < rows.rows; ++row) {
    sums[row] = total<Real>(rows.row(row)) + epsilon;
    // A token with no expert has no weight to share out.
    if (sums[row] == 0) sums[row] = 1;
    for (Real& value : rows.row(row)) value /= sums[row];
  }
  return {rows, [rows, sums](Matrix<Real> gradient) {
            for (Index row = 0; row < rows.rows; ++row) {
              const Real shared = dot<Real>(gradient.row(row), rows.row(row));
              for (Real& value : gradient.row(row)) value = (value - shared) / sums[row];
            }
            return gradient;
          }};
}

/// The row's maximum is subtracted first. It cancels, so it is a constant to the gradient.
template <class Real>
Differentiable<Matrix<Real>> softmax(Matrix<Real> rows) {
  for (Index row = 0; row < rows.rows; ++row) {
    const Real most = std::ranges::max(rows.row(row));
    for (Real& value : rows.row(row)) value = exponential(value - most);
  }
  const auto backward = [rows](const Matrix<Real>& gradient) {
    return elementwise(std::multiplies{}, gradient, rows);
  };
  return then(Differentiable<Matrix<Real>>{rows, backward},
              [](Matrix<Real> powers) { return normalized<Real>(std::move(powers), 0); });
}

template <class Real>
Differentiable<Matrix<Real>> sigmoids(const Matrix<Real>& logits) {
  const Matrix<Real> shares = elementwise(sigmoid<Real>, logits);
  return {shares, [shares](const Matrix<Real>& gradient) {
            return elementwise([](Real of, Real s) { return of * s * (1 - s); }, gradient, shares);
          }};
}

template <class Real>
Differentiable<Matrix<Real>> sqrt_softplus(const Matrix<Real>& logits) {
  const auto root = [](Real x) {
    return static_cast<Real>(std::sqrt(x > 36    ? x
                                       : x < -18 ? portable_exp(x)
                                                 : portable_log(1 + portable_exp(x))));
  };
  return {elementwise(root, logits), [=](const Matrix<Real>& gradient) {
            return elementwise(
                [=](Real of, Real x) { return root(x) == 0 ? 0 : of * sigmoid(x) / (2 * root(x)); },
                gradient, logits);
          }};
}

/// The ids descend by their logits.
template <class Real>
Differentiable<Matrix<Real>> mixer_weights(Matrix<Real> logits, const std::vector<Index>& ids,
                                           Index top_k) {
  Matrix<Real> weights{logits.rows, top_k};
  std::vector<std::function<Matrix<Real>(const Matrix<Real>&)>> through_slots;
  for (Index k = 0; k < top_k; ++k) {
    std::vector<Index> own(logits.rows);
    Matrix<Real> near = logits;
    for (Index token = 0; token < logits.rows; ++token) {
      own[token] = ids[token * top_k + k];
      if (own[token] < 0) continue;
      const Real best = std::exchange(logits(token, own[token]), -INFINITY);
      for (Real& other : near.row(token)) {
        if (best - other > static_cast<Real>(0.02) * std::max(std::fabs(other), best))
          other = -INFINITY;
      }
    }
    auto slot =
        then(softmax(std::move(near)), [&](const Matrix<Real>& all) { return pick(all, own, 1); });
    for (Index token = 0; token < logits.rows; ++token) weights(token, k) = slot.value(token, 0);
    through_slots.push_back(std::move(slot.backward));
  }
  return {
      std::move(weights), [through_slots, columns = logits.columns](const Matrix<Real>& gradient) {
        Matrix<Real> sum{gradient.rows, columns};
        const Matrix<Real> by_slot = transposed(gradient);
        for (Index k = 0; k < by_slot.rows; ++k)
          sum = elementwise(std::plus{}, sum, through_slots[k](transposed(by_slot.slice(k, 1))));
        return sum;
      }};
}

template <class Real>
Differentiable<Matrix<Real>> scaled(const Matrix<Real>& values, Real factor) {
  const auto multiply_all = [=](const Matrix<Real>& matrix) {
    return elementwise([=](Real value) { return value * factor; }, matrix);
  };
  return {multiply_all(values), multiply_all};
}

template <class Real>
Differentiable<Matrix<Real>> scores_of(Score score, const Matrix<Real>& logits) {
  if (score == Score::softmax) return softmax(logits);
  if (score == Score::sqrt_softplus) return sqrt_softplus(logits);
  return score == Score::sigmoid ? sigmoids(logits) : scaled<Real>(logits, 1);
}

template <class Real>
Real epsilon_of(Score score) {
  return score == Score::sigmoid || score == Score::sqrt_softplus ? static_cast<Real>(1e-20) : 0;
}

/// Short rows are filled up with -1.
template <class Real>
std::vector<Index> own_choice(const Gate& gate, const Matrix<Real>& scores) {
  const Matrix<Index> chosen =
      gate.choose({scores.rows, scores.columns, {scores.values.begin(), scores.values.end()}});
  check_choice(chosen, scores.rows, gate.top_k, scores.columns);
  std::vector<Index> ids(scores.rows * gate.top_k, -1);
  for (Index token = 0; token < scores.rows; ++token)
    std::ranges::copy(chosen.row(token), ids.begin() + token * gate.top_k);
  return ids;
}

}  // namespace

template <class Real>
void check_logits(Score score, const Matrix<Real>& logits) {
  const auto is_nan = [](Real value) { return std::isnan(value); };
  for (Index token = 0; token < logits.rows; ++token) {
    const std::span<const Real> row = logits.row(token);
    require(std::ranges::none_of(row, is_nan), "token {} has a logit that is NaN", token);
    require(score == Score::sigmoid || std::isfinite(std::ranges::max(row)),
            "the largest logit of token {} is infinite, so it has no softmax", token);
  }
}

template <class Real>
Matrix<Real> scores_for(Score score, const Matrix<Real>& logits) {
  return scores_of(score, logits).value;
}

void check_choice(const Matrix<Index>& ids, Index tokens, Index top_k, Index experts) {
  require(ids.rows == tokens && ids.columns >= 1 && ids.columns <= top_k,
          "the ids have the shape [{}, {}]; each of the {} tokens needs a row of 1 to {} experts",
          ids.rows, ids.columns, tokens, top_k);
  for (Index token = 0; token < tokens; ++token) {
    const std::span<const Index> row = ids.row(token);
    for (const Index id : row) {
      require(id >= -1 && id < experts,
              "token {} has the id {}; the experts are 0 to {}, and -1 is none", token, id,
              experts - 1);
      require(id == -1 || std::ranges::count(row, id) == 1,
              "token {} has expert {} more than once; a slot that is not used takes -1", token, id);
    }
  }
}

template <class Real>
std::vector<Real> keys_of(const Gate& gate, std::span<const Real> logits) {
  const Matrix<Real> row{1, std::ssize(logits), {logits.begin(), logits.end()}};
  std::vector<Real> keys =
      gate.keys_are_logits ? row.values : scores_of(gate.score, row).value.values;
  for (std::size_t expert = 0; expert < gate.bias.size(); ++expert)
    keys[expert] += gate.bias[expert];
  return keys;
}

template <class Real>
std::vector<Real> group_values(const Gate& gate, std::span<const Real> keys) {
  const Index size = std::ssize(keys) / gate.groups;
  std::vector<Real> values(gate.groups);
  for (Index group = 0; group < gate.groups; ++group) {
    const std::span<const Real> own = keys.subspan(group * size, size);
    for (const Index best : top(own, gate.group_keys)) values[group] += own[best];
    if (gate.group_value_dtype != DType::f32) {
      values[group] = round_to(gate.group_value_dtype, static_cast<float>(values[group]));
    }
  }
  return values;
}

template <class Real>
std::vector<Index> best_experts(const Gate& gate, std::span<const Real> keys, Index count) {
  const Index size = std::ssize(keys) / gate.groups;
  if (gate.groups == 1) return top(keys, std::min(count, size));
  std::vector<std::pair<bool, Real>> kept_first(keys.size());
  for (const Index group : top<Real>(group_values(gate, keys), gate.top_groups)) {
    for (Index id = group * size; id < (group + 1) * size; ++id) kept_first[id] = {true, keys[id]};
  }
  return top<std::pair<bool, Real>>(kept_first, std::min(count, gate.top_groups * size));
}

void validate(const Gate& gate, Index experts) {
  require(gate.groups >= 1 && experts % gate.groups == 0, "{} experts do not make {} equal groups",
          experts, gate.groups);
  require(gate.top_groups >= 1 && gate.top_groups <= gate.groups, "{} of {} groups cannot be kept",
          gate.top_groups, gate.groups);
  const Index size = experts / gate.groups;
  require(gate.top_k >= 1 && gate.top_k <= gate.top_groups * size,
          "top-{} cannot be chosen from {} experts", gate.top_k, gate.top_groups * size);
  require(gate.group_keys >= 0 && gate.group_keys <= size,
          "a group is valued by {} experts, but it has only {}", gate.group_keys, size);
  require(gate.bias.empty() || std::ssize(gate.bias) == experts,
          "the bias has {} values for {} experts", gate.bias.size(), experts);
  require(std::ranges::all_of(gate.bias, [](float bias) { return std::isfinite(bias); }),
          "the bias is not finite");
}

template <class Real>
std::vector<Index> choose_experts(const Gate& gate, const Matrix<Real>& logits) {
  validate(gate, logits.columns);
  check_logits(gate.score, logits);
  if (gate.choose) return own_choice(gate, scores_for(gate.score, logits));
  std::vector<Index> ids;
  for (Index token = 0; token < logits.rows; ++token) {
    std::ranges::copy(best_experts<Real>(gate, keys_of(gate, logits.row(token)), gate.top_k),
                      std::back_inserter(ids));
  }
  return ids;
}

template <class Real>
Differentiable<Matrix<Real>> gate_weights(const Gate& gate, const Matrix<Real>& logits,
                                          const std::vector<Index>& ids) {
  auto weights = gate.score == Score::sparse_mixer
                     ? mixer_weights(logits, ids, gate.top_k)
                     : then(scores_of(gate.score, logits), [&](const Matrix<Real>& scores) {
                         return pick(scores, ids, gate.top_k);
                       });
  if (gate.score == Score::softmax_of_chosen) weights = then(std::move(weights), softmax<Real>);
  if (gate.renormalize) {
    weights = then(std::move(weights), [&](Matrix<Real> chosen) {
      return normalized(std::move(chosen), epsilon_of<Real>(gate.score));
    });
  }
  return then(std::move(weights), [&](const Matrix<Real>& plain) {
    return scaled(plain, static_cast<Real>(gate.scale));
  });
}

template <class Real>
Differentiable<Real, Matrix<Real>> balance_loss(const Gate& gate, const Matrix<Real>& logits,
                                                const std::vector<Index>& ids) {
  const auto to_shares = [&](Matrix<Real> scores) {
    return normalized(std::move(scores), epsilon_of<Real>(gate.score));
  };
  auto probabilities =
      gate.score == Score::sigmoid ? then(sigmoids(logits), to_shares) : softmax(logits);
  const std::vector<Index> loads = histogram(ids, logits.columns);
  const Real unit = static_cast<Real>(logits.columns) /
                    (static_cast<Real>(ids.size()) * static_cast<Real>(logits.rows));
  Matrix<Real> slopes{logits.rows, logits.columns};
  for (Index i = 0; i < std::ssize(slopes.values); ++i) {
    slopes.values[i] = unit * static_cast<Real>(loads[i % logits.columns]);
  }
  const Real loss = dot<Real>(probabilities.value.values, slopes.values);
  return {loss, [slopes = std::move(slopes), back = std::move(probabilities.backward)](
                    Real gradient) { return back(scaled(slopes, gradient).value); }};
}

void update_bias(std::span<float> bias, std::span<const Index> loads, float rate) {
  require(bias.size() == loads.size(), "the bias has {} values for {} experts", bias.size(),
          loads.size());
  const Index all = std::accumulate(loads.begin(), loads.end(), Index{0});
  for (std::size_t expert = 0; expert < bias.size(); ++expert) {
    const Index excess = loads[expert] * std::ssize(loads) - all;
    if (excess != 0) bias[expert] += excess < 0 ? rate : -rate;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): Real is a type.
#define TOKENYARD_INSTANTIATE(Real)                                                          \
  template void check_logits(Score, const Matrix<Real>&);                                    \
  template Matrix<Real> scores_for(Score, const Matrix<Real>&);                              \
  template std::vector<Real> keys_of(const Gate&, std::span<const Real>);                    \
  template std::vector<Real> group_values(const Gate&, std::span<const Real>);               \
  template std::vector<Index> best_experts(const Gate&, std::span<const Real>, Index);       \
  template std::vector<Index> choose_experts(const Gate&, const Matrix<Real>&);              \
  template Differentiable<Matrix<Real>> gate_weights(const Gate&, const Matrix<Real>&,       \
                                                     const std::vector<Index>&);             \
  template Differentiable<Real, Matrix<Real>> balance_loss(const Gate&, const Matrix<Real>&, \
                                                           const std::vector<Index>&);
// NOLINTEND(bugprone-macro-parentheses)
TOKENYARD_INSTANTIATE(float)
TOKENYARD_INSTANTIATE(double)
#undef TOKENYARD_INSTANTIATE

}  // namespace tokenyard::reference
