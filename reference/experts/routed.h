// The experts of all ranks between a dispatch and a weighted combine, forward and backward. The
// plan has a row for each slot and a segment for each expert, as `by_expert` makes it.
#pragma once

#include <memory>

#include "reference/experts/experts.h"

namespace tokenyard::reference {

template <class T>
struct CombineGradients {
  Matrices<T> rows;
  Matrices<T> weights;  ///< [tokens, top_k]; 0 for a slot that went nowhere.
};

/// Each token's rows times its `weights`, [tokens, top_k], each product rounded, and added up.
template <class T>
Differentiable<Matrices<T>, CombineGradients<T>> weighted_combine(std::shared_ptr<const Plan> plan,
                                                                  Matrices<T> rows,
                                                                  const Matrices<T>& weights,
                                                                  const Arithmetic& arithmetic);

/// The gradients of an expert's matrices are sums over the rows of all ranks, not means.
template <class T>
struct RoutedGradients {
  Matrices<T> tokens;
  Matrices<T> weights;
  Matrices<T> up;
  Matrices<T> down;
  Matrices<T> up_bias;
  Matrices<T> down_bias;
};

/// Is shown the experts' weighted rows before they are added up.
template <class T>
using RowObserver = std::function<void(const Plan& plan, const Matrices<T>& rows)>;

template <class T>
Differentiable<Matrices<T>, RoutedGradients<T>> routed_experts(
    const std::shared_ptr<const Plan>& plan, const Matrices<T>& tokens, const Matrices<T>& weights,
    std::span<const ExpertWeights> experts, const Arithmetic& arithmetic,
    const RowObserver<T>& observe = {});

}  // namespace tokenyard::reference
