// One rank's experts, forward and backward, in float, double or Bounded.
#pragma once

#include "reference/exchange/plan.h"
#include "reference/experts/activation.h"

namespace tokenyard::reference {

/// Where an expert layer rounds, and what it clamps. In double nothing is rounded.
struct Arithmetic {
  DType values = DType::f32;   ///< Of tokens, activations and the experts' matrices.
  DType weights = DType::f32;  ///< Of the routing weights, and of the weighted sum.
  /// Fused kernels keep some intermediates in FP32, which separate ones round to those types.
  bool fused = false;
  Activation activation = {};
  bool weighs_inputs = false;  ///< A routing weight scales an expert's input, as in Llama 4.
  bool may_be_atomic = false;  ///< A bound allows the weighted sum to be rounded at each step.

  template <class T>
  T between_kernels(DType dtype, T value) const {
    return narrow(fused ? DType::f32 : dtype, value);
  }
};

template <class T>
struct MatmulGradients {
  Matrix<T> rows;
  Matrix<T> weights;  ///< [groups x A, B]; zeros for a group without rows.
  Matrix<T> bias;     ///< [groups, B], if there is one.
};

/// Multiplies each group of rows by its own matrix of `weights`, [groups, A, B], which must outlive
/// the result. Rows outside the groups give zeros.
template <class T>
Differentiable<Matrix<T>, MatmulGradients<T>> grouped_matmul(
    Matrix<T> rows, std::vector<Segment> groups, const ConstView& weights, DType dtype,
    const std::optional<ConstView>& bias = {});

template <class T>
Differentiable<Matrix<T>> activate(Matrix<T> rows, const Arithmetic& arithmetic) {
  return activate(std::move(rows), arithmetic.activation, arithmetic.values,
                  arithmetic.fused ? DType::f32 : arithmetic.values);
}

struct ExpertWeights {
  ConstView up;    ///< [experts, H, 2 I], or without a gate [experts, H, I]
  ConstView down;  ///< [experts, I, H]
  std::optional<ConstView> up_bias = {};
  std::optional<ConstView> down_bias = {};
};

template <class T>
struct ExpertGradients {
  Matrix<T> rows;
  Matrix<T> up;    ///< [experts x H, 2 I]
  Matrix<T> down;  ///< [experts x I, H]
  Matrix<T> up_bias;
  Matrix<T> down_bias;
};

/// Matmul, activation, matmul, with one group of rows for each expert.
template <class T>
Differentiable<Matrix<T>, ExpertGradients<T>> run_experts(Matrix<T> rows,
                                                          const std::vector<Segment>& groups,
                                                          const ExpertWeights& weights,
                                                          const Arithmetic& arithmetic);

}  // namespace tokenyard::reference
