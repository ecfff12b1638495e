#include "reference/experts/experts.h"

#include <stdexcept>

namespace tokenyard::reference {
namespace {

/// Adds each group's row of `bias`, if there is one. The gradient is that of the bias.
template <class T>
std::function<Matrix<T>(const Matrix<T>&)> add_bias(Matrix<T>& rows,
                                                    const std::vector<Segment>& groups,
                                                    const std::optional<ConstView>& bias,
                                                    DType dtype) {
  if (!bias) return [](const Matrix<T>& /*gradient*/) { return Matrix<T>{}; };
  const Matrix<T> terms = load_matrix<T>(*bias);
  for (Index i = 0; i < std::ssize(groups); ++i) {
    for (Index cell = groups[i].start * rows.columns;
         cell < (groups[i].start + groups[i].rows) * rows.columns; ++cell)
      rows.values[cell] = narrow(dtype, rows.values[cell] + terms(i, cell % rows.columns));
  }
  return [groups, dtype](const Matrix<T>& gradient) {
    Matrix<T> sums{std::ssize(groups), gradient.columns};
    for (Index i = 0; i < sums.rows; ++i) {
      const Matrix<T> ones{1, groups[i].rows, std::vector<T>(groups[i].rows, T{1})};
      sums.put(i, narrow(dtype, multiply(ones, gradient.slice(groups[i].start, groups[i].rows))));
    }
    return sums;
  };
}

}  // namespace

template <class T>
Differentiable<Matrix<T>, MatmulGradients<T>> grouped_matmul(Matrix<T> rows,
                                                             std::vector<Segment> groups,
                                                             const ConstView& weights, DType dtype,
                                                             const std::optional<ConstView>& bias) {
  if (weights.shape.size() != 3 || weights.rows() != std::ssize(groups)) {
    throw std::logic_error("each group of rows needs one matrix");
  }
  Matrix<T> product{rows.rows, weights.shape[2]};
  for (Index i = 0; i < std::ssize(groups); ++i) {
    const auto [start, count] = groups[i];
    if (count == 0) continue;
    product.put(start,
                narrow(dtype, multiply(rows.slice(start, count), load_matrix<T>(weights.row(i)))));
  }
  auto to_bias = add_bias(product, groups, bias, dtype);
  auto backward = [rows = std::move(rows), groups = std::move(groups), to_bias = std::move(to_bias),
                   weights, dtype](const Matrix<T>& gradient) {
    MatmulGradients<T> result{{rows.rows, rows.columns},
                              {weights.rows() * rows.columns, gradient.columns},
                              to_bias(gradient)};
    for (Index i = 0; i < std::ssize(groups); ++i) {
      const auto [start, count] = groups[i];
      if (count == 0) continue;
      const Matrix<T> own = gradient.slice(start, count);
      result.rows.put(start,
                      narrow(dtype, multiply(own, transposed(load_matrix<T>(weights.row(i))))));
      result.weights.put(i * rows.columns,
                         narrow(dtype, multiply(transposed(rows.slice(start, count)), own)));
    }
    return result;
  };
  return {std::move(product), std::move(backward)};
}

template <class T>
Differentiable<Matrix<T>, ExpertGradients<T>> run_experts(Matrix<T> rows,
                                                          const std::vector<Segment>& groups,
                                                          const ExpertWeights& weights,
                                                          const Arithmetic& arithmetic) {
  const DType dtype = arithmetic.values;
  auto hidden = then(grouped_matmul(std::move(rows), groups, weights.up, dtype, weights.up_bias),
                     [&](Matrix<T> wide) { return activate(std::move(wide), arithmetic); });
  auto output =
      grouped_matmul(std::move(hidden.value), groups, weights.down, dtype, weights.down_bias);
  auto backward = [early = std::move(hidden.backward),
                   late = std::move(output.backward)](const Matrix<T>& gradient) {
    MatmulGradients<T> down = late(gradient);
    MatmulGradients<T> up = early(down.rows);
    return ExpertGradients<T>{std::move(up.rows), std::move(up.weights), std::move(down.weights),
                              std::move(up.bias), std::move(down.bias)};
  };
  return {std::move(output.value), std::move(backward)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define TOKENYARD_INSTANTIATE(T)                                                                  \
  template Differentiable<Matrix<T>, MatmulGradients<T>> grouped_matmul(                          \
      Matrix<T>, std::vector<Segment>, const ConstView&, DType, const std::optional<ConstView>&); \
  template Differentiable<Matrix<T>, ExpertGradients<T>> run_experts(                             \
      Matrix<T>, const std::vector<Segment>&, const ExpertWeights&, const Arithmetic&);
// NOLINTEND(bugprone-macro-parentheses)
TOKENYARD_INSTANTIATE(float)
TOKENYARD_INSTANTIATE(double)
TOKENYARD_INSTANTIATE(Bounded)
#undef TOKENYARD_INSTANTIATE

}  // namespace tokenyard::reference
