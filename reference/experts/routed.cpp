#include "reference/experts/routed.h"

#include "reference/exchange/matrix_exchange.h"

namespace tokenyard::reference {
namespace {

/// A cast between equal types loses nothing, and so must not widen a bound.
template <class T>
T cast(T value, DType from, DType to) {
  return from == to ? value : narrow(to, std::move(value));
}

/// Each received row times the weight of its slot.
template <class T>
Differentiable<Matrices<T>, CombineGradients<T>> weighted_rows(std::shared_ptr<const Plan> plan,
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
  auto backward = [=, plan = std::move(plan), rows = std::move(rows)](const Matrices<T>& gradient) {
    CombineGradients<T> result{gradient, {}};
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
  return {std::move(products), std::move(backward)};
}

template <class T>
Differentiable<Matrices<T>> summed(const std::shared_ptr<const Plan>& plan, const Matrices<T>& rows,
                                   const Arithmetic& arithmetic) {
  return {combine(*plan, rows, arithmetic.weights, arithmetic.may_be_atomic),
          [plan](const Matrices<T>& gradient) { return dispatch(*plan, gradient); }};
}

}  // namespace

template <class T>
Differentiable<Matrices<T>, CombineGradients<T>> weighted_combine(std::shared_ptr<const Plan> plan,
                                                                  Matrices<T> rows,
                                                                  const Matrices<T>& weights,
                                                                  const Arithmetic& arithmetic) {
  return then(weighted_rows(plan, std::move(rows), weights, arithmetic),
              [&](const Matrices<T>& products) { return summed(plan, products, arithmetic); });
}

template <class T>
Differentiable<Matrices<T>, RoutedGradients<T>> routed_experts(
    const std::shared_ptr<const Plan>& plan, const Matrices<T>& tokens, const Matrices<T>& weights,
    std::span<const ExpertWeights> experts, const Arithmetic& arithmetic,
    const RowObserver<T>& observe) {
  using Weighted = Differentiable<Matrices<T>, CombineGradients<T>>;
  const auto weighted_if = [&](bool applies, Matrices<T> rows) -> Weighted {
    if (applies) return weighted_rows(plan, std::move(rows), weights, arithmetic);
    return {std::move(rows),
            [](const Matrices<T>& gradient) { return CombineGradients<T>{gradient, {}}; }};
  };
  Weighted inputs = weighted_if(arithmetic.weighs_inputs, dispatch(*plan, tokens));
  Matrices<T> rows = std::move(inputs.value);
  std::vector<std::function<ExpertGradients<T>(const Matrix<T>&)>> through_experts;
  for (std::size_t rank = 0; rank < rows.size(); ++rank) {
    if (arithmetic.weighs_inputs)
      rows[rank] = cast(std::move(rows[rank]), arithmetic.weights, arithmetic.values);
    auto own =
        run_experts(std::move(rows[rank]), plan->ranks[rank].segments, experts[rank], arithmetic);
    rows[rank] = std::move(own.value);
    through_experts.push_back(std::move(own.backward));
  }
  Weighted combined = then(weighted_if(!arithmetic.weighs_inputs, std::move(rows)),
                           [&](const Matrices<T>& products) {
                             if (observe) observe(*plan, products);
                             return summed(plan, products, arithmetic);
                           });
  auto backward = [plan, arithmetic, through_experts = std::move(through_experts),
                   through_inputs = std::move(inputs.backward),
                   through_combine = std::move(combined.backward)](const Matrices<T>& gradient) {
    CombineGradients<T> late = through_combine(gradient);
    RoutedGradients<T> result;
    for (std::size_t rank = 0; rank < late.rows.size(); ++rank) {
      ExpertGradients<T> own = through_experts[rank](late.rows[rank]);
      late.rows[rank] = std::move(own.rows);
      result.up.push_back(std::move(own.up));
      result.down.push_back(std::move(own.down));
      result.up_bias.push_back(std::move(own.up_bias));
      result.down_bias.push_back(std::move(own.down_bias));
    }
    CombineGradients<T> early = through_inputs(late.rows);
    result.weights = std::move(arithmetic.weighs_inputs ? early.weights : late.weights);
    result.tokens = combine(*plan, early.rows, arithmetic.values, true);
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
      std::span<const ExpertWeights>, const Arithmetic&, const RowObserver<T>&);
// NOLINTEND(bugprone-macro-parentheses)
TOKENYARD_INSTANTIATE(float)
TOKENYARD_INSTANTIATE(double)
TOKENYARD_INSTANTIATE(Bounded)
#undef TOKENYARD_INSTANTIATE

}  // namespace tokenyard::reference
