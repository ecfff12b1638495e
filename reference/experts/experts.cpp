#include "reference/experts/experts.h"

#include <cmath>
#include <stdexcept>

#include "reference/arithmetic/activation.h"

namespace tokenyard::reference {
namespace {

struct Clamp {
  double low;
  double high;

  template <class Real>
  Real operator()(Real x) const {
    return static_cast<Real>(std::clamp<double>(x, low, high));
  }
  Bounded operator()(Bounded x) const { return {(*this)(x.value), x.radius}; }

  /// At a limit itself the gradient passes.
  template <class Real>
  Real backward(Real gradient, Real x) const {
    return x < low || x > high ? 0 : gradient;
  }
  Bounded backward(Bounded gradient, Bounded x) const {
    if (!std::isfinite(x.value)) return {0, INFINITY};
    const bool passes = x.value >= low && x.value <= high;
    const double to_limit = std::min(std::fabs(x.value - low), std::fabs(x.value - high));
    if (x.radius == 0 || to_limit > x.radius) return passes ? gradient : Bounded{};
    return {passes ? gradient.value : 0, gradient.radius + std::fabs(gradient.value)};
  }
};

template <class Real>
Real silu(Real gate) {
  return gate * sigmoid(gate);
}

template <class Real>
Real silu_backward(Real gradient, Real gate) {
  const Real share = sigmoid(gate);
  return gradient * share * (1 + gate * (1 - share));
}

/// Libraries' exponentials differ, by more for a larger argument.
double exp_error(Bounded gate) { return 0x1p-20 * (1 + std::fabs(gate.value)); }

/// SiLU's slope is below 1.1. Below -87 FP32's exponential overflows, and the result is flushed.
Bounded silu(Bounded gate) {
  const double value = silu(gate.value);
  const double flushed = gate.value - gate.radius < -87 ? 0x1p-118 : 0;
  return {value, 1.1 * gate.radius + exp_error(gate) * std::fabs(value) + flushed};
}

/// SiLU's second derivative is at most 0.5.
Bounded silu_backward(Bounded gradient, Bounded gate) {
  return gradient * Bounded{silu_backward(1.0, gate.value), 0.5 * gate.radius + exp_error(gate)};
}

}  // namespace

template <class T>
Differentiable<Matrix<T>, MatmulGradients<T>> grouped_matmul(Matrix<T> rows,
                                                             std::vector<Segment> groups,
                                                             const ConstView& weights,
                                                             DType dtype) {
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
  auto backward = [rows = std::move(rows), groups = std::move(groups), weights,
                   dtype](const Matrix<T>& gradient) {
    MatmulGradients<T> result{{rows.rows, rows.columns},
                              {weights.rows() * rows.columns, gradient.columns}};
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
Differentiable<Matrix<T>> swiglu(Matrix<T> rows, const Arithmetic& arithmetic) {
  const DType dtype = arithmetic.values;
  const Clamp clamp_gate{-INFINITY, arithmetic.limit};
  const Clamp clamp_up{-arithmetic.limit, arithmetic.limit};
  const Index width = rows.columns / 2;
  Matrix<T> gates{rows.rows, width};
  Matrix<T> result{rows.rows, width};
  for (Index row = 0; row < rows.rows; ++row) {
    for (Index i = 0; i < width; ++i) {
      gates(row, i) = arithmetic.between_kernels(dtype, silu(clamp_gate(rows(row, i))));
      result(row, i) = narrow(dtype, gates(row, i) * clamp_up(rows(row, width + i)));
    }
  }
  auto backward = [=, rows = std::move(rows), gates = std::move(gates)](const Matrix<T>& gradient) {
    Matrix<T> spread{rows.rows, rows.columns};
    for (Index row = 0; row < rows.rows; ++row) {
      for (Index i = 0; i < width; ++i) {
        const T gate = rows(row, i);
        const T up = rows(row, width + i);
        const T to_silu = arithmetic.between_kernels(dtype, gradient(row, i) * clamp_up(up));
        spread(row, i) =
            clamp_gate.backward(narrow(dtype, silu_backward(to_silu, clamp_gate(gate))), gate);
        spread(row, width + i) =
            clamp_up.backward(narrow(dtype, gradient(row, i) * gates(row, i)), up);
      }
    }
    return spread;
  };
  return {std::move(result), std::move(backward)};
}

template <class T>
Differentiable<Matrix<T>, ExpertGradients<T>> run_experts(Matrix<T> rows,
                                                          const std::vector<Segment>& groups,
                                                          const ExpertWeights& weights,
                                                          const Arithmetic& arithmetic) {
  auto hidden = then(grouped_matmul(std::move(rows), groups, weights.up, arithmetic.values),
                     [&](Matrix<T> wide) { return swiglu(std::move(wide), arithmetic); });
  auto output = grouped_matmul(std::move(hidden.value), groups, weights.down, arithmetic.values);
  auto backward = [early = std::move(hidden.backward),
                   late = std::move(output.backward)](const Matrix<T>& gradient) {
    MatmulGradients<T> down = late(gradient);
    MatmulGradients<T> up = early(down.rows);
    return ExpertGradients<T>{std::move(up.rows), std::move(up.weights), std::move(down.weights)};
  };
  return {std::move(output.value), std::move(backward)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define TOKENYARD_INSTANTIATE(T)                                           \
  template Differentiable<Matrix<T>, MatmulGradients<T>> grouped_matmul(   \
      Matrix<T>, std::vector<Segment>, const ConstView&, DType);           \
  template Differentiable<Matrix<T>> swiglu(Matrix<T>, const Arithmetic&); \
  template Differentiable<Matrix<T>, ExpertGradients<T>> run_experts(      \
      Matrix<T>, const std::vector<Segment>&, const ExpertWeights&, const Arithmetic&);
// NOLINTEND(bugprone-macro-parentheses)
TOKENYARD_INSTANTIATE(float)
TOKENYARD_INSTANTIATE(double)
TOKENYARD_INSTANTIATE(Bounded)
#undef TOKENYARD_INSTANTIATE

}  // namespace tokenyard::reference
