#pragma once

#include <functional>
#include <utility>

#include "reference/arithmetic/matrix.h"

namespace tokenyard::reference {

/// A result, and the way back from its gradient to the gradients of what it was made from.
template <class Value, class Gradients = Value>
struct Differentiable {
  Value value;
  std::function<Gradients(const Value& gradient)> backward;
};

/// Feeds a result to one more step.
template <class Value, class Gradients, class Step>
Differentiable<Value, Gradients> then(Differentiable<Value, Gradients> first, const Step& step) {
  Differentiable<Value> second = step(std::move(first.value));
  return {std::move(second.value),
          [early = std::move(first.backward), late = std::move(second.backward)](
              const Value& gradient) { return early(late(gradient)); }};
}

/// [rows, `count`]: the columns of each row that `ids` names, and 0 for a negative id. The
/// gradients of a column that is named twice are added in `dtype`.
template <class T>
Differentiable<Matrix<T>> pick(const Matrix<T>& from, std::vector<Index> ids, Index count,
                               DType dtype = DType::f32) {
  Matrix<T> picked{from.rows, count};
  for (Index cell = 0; cell < std::ssize(ids); ++cell) {
    if (ids[cell] >= 0) picked.values[cell] = from(cell / count, ids[cell]);
  }
  return {std::move(picked),
          [ids = std::move(ids), count, dtype, columns = from.columns](const Matrix<T>& gradient) {
            Matrix<T> spread{gradient.rows, columns};
            for (Index cell = 0; cell < std::ssize(ids); ++cell) {
              const Index row = cell / count;
              std::vector<T> terms;
              for (Index k = 0; k < count; ++k) {
                if (ids[row * count + k] == ids[cell]) terms.push_back(gradient(row, k));
              }
              if (ids[cell] >= 0) spread(row, ids[cell]) = total<T>(terms, dtype);
            }
            return spread;
          }};
}

}  // namespace tokenyard::reference
