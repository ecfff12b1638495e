// One rank's experts, forward and backward, in float, double or Bounded.
#pragma once

#include <limits>

#include "reference/arithmetic/differentiable.h"
#include "reference/exchange/plan.h"

namespace tokenyard::reference {

/// Where an expert layer rounds, and what it clamps. In double nothing is rounded.
struct Arithmetic {
  DType values = DType::f32;   ///< Of tokens, activations and the experts' matrices.
  DType weights = DType::f32;  ///< Of the routing weights, and of the weighted sum.
  /// Fused kernels keep some intermediates in FP32, which separate ones round to those types.
  bool fused = false;
  /// SwiGLU's gate is clamped from above, and its other half on both sides.
  float limit = std::numeric_limits<float>::infinity();

  template <class T>
  T between_kernels(DType dtype, T value) const {
    return narrow(fused ? DType::f32 : dtype, value);
  }
};

template <class T>
struct MatmulGradients {
  Matrix<T> rows;
  Matrix<T> weights;  ///< [groups x A, B]; zeros for a group without rows.
};

/// Multiplies each group of rows by its own matrix of `weights`, [groups, A, B], which must outlive
/// the result. Rows outside the groups give zeros.
template <class T>
Differentiable<Matrix<T>, MatmulGradients<T>> grouped_matmul(Matrix<T> rows,
                                                             std::vector<Segment> groups,
                                                             const ConstView& weights, DType dtype);

/// SiLU of the first half of each row, times the second half.
template <class T>
Differentiable<Matrix<T>> swiglu(Matrix<T> rows, const Arithmetic& arithmetic);

struct ExpertWeights {
  ConstView up;    ///< [experts, H, 2 I]
  ConstView down;  ///< [experts, I, H]
};

template <class T>
struct ExpertGradients {
  Matrix<T> rows;
  Matrix<T> up;    ///< [experts x H, 2 I]
  Matrix<T> down;  ///< [experts x I, H]
};

/// Matmul, SwiGLU, matmul, with one group of rows for each expert.
template <class T>
Differentiable<Matrix<T>, ExpertGradients<T>> run_experts(Matrix<T> rows,
                                                          const std::vector<Segment>& groups,
                                                          const ExpertWeights& weights,
                                                          const Arithmetic& arithmetic);

}  // namespace tokenyard::reference
