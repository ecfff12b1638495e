// Matrices of float, double or Bounded.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "reference/arithmetic/bounded.h"

namespace tokenyard::reference {

template <class T>
struct Matrix {
  Index rows = 0;
  Index columns = 0;
  std::vector<T> values = std::vector<T>(rows * columns);

  T& operator()(Index row, Index column) { return values[row * columns + column]; }
  const T& operator()(Index row, Index column) const { return values[row * columns + column]; }
  std::span<T> row(Index row) { return std::span(values).subspan(row * columns, columns); }
  std::span<const T> row(Index row) const {
    return std::span(values).subspan(row * columns, columns);
  }

  Matrix slice(Index first_row, Index count) const {
    const auto first = values.begin() + first_row * columns;
    return {count, columns, {first, first + count * columns}};
  }
  /// Overwrites rows, from `first_row` on.
  void put(Index first_row, const Matrix& part) {
    std::ranges::copy(part.values, values.begin() + first_row * columns);
  }
};

/// One for each rank.
template <class T>
using Matrices = std::vector<Matrix<T>>;

template <class T>
Matrix<T> load_matrix(const ConstView& view) {
  if constexpr (std::is_same_v<T, Bounded>) {
    Matrix<T> bounded_values{view.rows(), view.row_size()};
    std::ranges::transform(load<double>(view), bounded_values.values.begin(),
                           [](double value) { return Bounded{value}; });
    return bounded_values;
  } else {
    return {view.rows(), view.row_size(), load<T>(view)};
  }
}

template <class T>
Matrices<T> load_matrices(std::span<const ConstView> views) {
  Matrices<T> matrices(views.size());
  std::ranges::transform(views, matrices.begin(), load_matrix<T>);
  return matrices;
}

/// Applies `function` to the elements at each place of one or more matrices of one shape.
template <class Function, class First, class... Rest>
auto elementwise(const Function& function, const Matrix<First>& first,
                 const Matrix<Rest>&... rest) {
  Matrix<std::decay_t<std::invoke_result_t<Function, First, Rest...>>> result{first.rows,
                                                                              first.columns};
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    result.values[i] = std::invoke(function, first.values[i], rest.values[i]...);
  }
  return result;
}

template <class T>
Matrix<T> narrow(DType dtype, Matrix<T> matrix) {
  for (T& value : matrix.values) value = narrow(dtype, value);
  return matrix;
}

template <class T>
Matrix<T> transposed(const Matrix<T>& matrix) {
  Matrix<T> result{matrix.columns, matrix.rows};
  for (Index row = 0; row < matrix.rows; ++row) {
    for (Index column = 0; column < matrix.columns; ++column)
      result(column, row) = matrix(row, column);
  }
  return result;
}

/// Each element starts from +0 and adds its products by ascending inner index, each one rounded. So
/// the bits are the same on every instruction set and thread count.
Matrix<float> multiply(const Matrix<float>& a, const Matrix<float>& b);
Matrix<double> multiply(const Matrix<double>& a, const Matrix<double>& b);
Matrix<Bounded> multiply(const Matrix<Bounded>& a, const Matrix<Bounded>& b);

}  // namespace tokenyard::reference
