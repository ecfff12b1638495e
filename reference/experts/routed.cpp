#include "reference/experts/routed.h"

#include "reference/exchange/matrix_exchange.h"

namespace tokenyard::reference {
namespace {

/// A cast between equal types loses nothing, and so must not widen a bound.
template <class T>
T cast(T value, DType from, DType to) {
  return from == to ? value : narrow(to, std::move(value));
}

}  // namespace

template <class T>
Differentiable<Matrices<T>, CombineGradients<T>> weighted_combine(std::shared_ptr<const Plan> plan,
                                                                  Matrices<T> rows,
                                                                  const Matrices<T>& weights,
                                                                  const Arithmetic& arithmetic) {
  const DType wide = arithmetic.weights;
  Matrices<T> products;
  for (Index rank = 0; rank < std::ssize(rows); ++rank) {
    rows[rank] = cast(std::move(rows[rank]), arithmetic.values, wide);
    products.push_back(rows[rank]);
    plan->for_each_row(rank, [&](Index row, const Slot& slot) {
      for (T& value : products[rank].row(row)) {
        value = arithmetic.between_kernels(wide, value * weights[slot.rank](slot.token, slot.k));
      }
    });
  }
  Matrices<T> sums = combine(*plan, products, wide);
  auto backward = [=, plan = std::move(plan), rows = std::move(rows)](const Matrices<T>& gradient) {
    CombineGradients<T> result{dispatch(*plan, gradient), {}};
    for (const Matrix<T>& own : weights) result.weights.push_back({own.rows, own.columns});
    for (Index rank = 0; rank < std::ssize(rows); ++rank) {
      std::vector<T> terms(rows[rank].columns);
      plan->for_each_row(rank, [&](Index row, const Slot& slot) {
        const T weight = weights[slot.rank](slot.token, slot.k);
        for (Index i = 0; i < std::ssize(terms); ++i) {
          T& value = result.rows[rank](row, i);
          terms[i] = arithmetic.between_kernels(wide, value * rows[rank](row, i));
          value = cast(narrow(wide, value * weight), wide, arithmetic.values);
        }
        result.weights[slot.rank](slot.token, slot.k) = narrow(wide, total<T>(terms));
      });
    }
    return result;
  };
  return {std::move(sums), std::move(backward)};
}

template <class T>
Differentiable<Matrices<T>, RoutedGradients<T>> routed_experts(
    const std::shared_ptr<const Plan>& plan, const Matrices<T>& tokens, const Matrices<T>& weights,
    std::span<const ExpertWeights> experts, const Arithmetic& arithmetic) {
  Matrices<T> rows = dispatch(*plan, tokens);
  std::vector<std::function<ExpertGradients<T>(const Matrix<T>&)>> through_experts;
  for (std::size_t rank = 0; rank < rows.size(); ++rank) {
    auto own =
        run_experts(std::move(rows[rank]), plan->ranks[rank].segments, experts[rank], arithmetic);
    rows[rank] = std::move(own.value);
    through_experts.push_back(std::move(own.backward));
  }
  auto combined = weighted_combine(plan, std::move(rows), weights, arithmetic);
  auto backward = [plan, arithmetic, through_experts = std::move(through_experts),
                   through_combine = std::move(combined.backward)](const Matrices<T>& gradient) {
    CombineGradients<T> late = through_combine(gradient);
    RoutedGradients<T> result{{}, std::move(late.weights), {}, {}};
    for (std::size_t rank = 0; rank < late.rows.size(); ++rank) {
      ExpertGradients<T> own = through_experts[rank](late.rows[rank]);
      late.rows[rank] = std::move(own.rows);
      result.up.push_back(std::move(own.up));
      result.down.push_back(std::move(own.down));
    }
    result.tokens = combine(*plan, late.rows, arithmetic.values, true);
    return result;
  };
  return {std::move(combined.value), std::move(backward)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define TOKENYARD_INSTANTIATE(T)                                                        \
  template Differentiable<Matrices<T>, CombineGradients<T>> weighted_combine(           \
      std::shared_ptr<const Plan>, Matrices<T>, const Matrices<T>&, const Arithmetic&); \
  template Differentiable<Matrices<T>, RoutedGradients<T>> routed_experts(              \
      const std::shared_ptr<const Plan>&, const Matrices<T>&, const Matrices<T>&,       \
      std::span<const ExpertWeights>, const Arithmetic&);
// NOLINTEND(bugprone-macro-parentheses)
TOKENYARD_INSTANTIATE(float)
TOKENYARD_INSTANTIATE(double)
TOKENYARD_INSTANTIATE(Bounded)
#undef TOKENYARD_INSTANTIATE

}  // namespace tokenyard::reference
