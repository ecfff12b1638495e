// A whole Mixture-of-Experts layer over any number of ranks, forward and backward: gate, dispatch,
// experts, combine and shared experts. In float it rounds as `Arithmetic` says; in double it does
// not; in Bounded the router may round too.
#pragma once

#include "reference/exchange/layout.h"
#include "reference/experts/experts.h"
#include "reference/routing/gate.h"

namespace tokenyard::reference {

/// The tensors are views, and must outlive the result.
struct MoeLayer {
  ConstView router;  ///< [H, E], the same on all ranks. The gate works in FP32.
  Gate gate;         ///< Its `choose` is called for each rank in turn.
  Layout layout;
  std::vector<ExpertWeights> experts;  ///< Each rank's own.
  /// With a first axis of 1. Every rank has all of it, and runs it on its own tokens.
  std::optional<ExpertWeights> shared = {};
  Arithmetic arithmetic = {};
  /// Each rank's balance loss, times this, counts as part of the loss that is differentiated.
  double balance_weight = 0;

  std::optional<ConstView> router_bias = {};  ///< [E]
  /// [H]. The sigmoid of its product with a token scales the shared expert.
  std::optional<ConstView> shared_gate = {};
  float shared_scale = 1;
  std::optional<float> shared_limit = {};  ///< In place of the activation's.
  /// The router's last columns are experts that return their input, and that no rank holds.
  Index zero_experts = 0;
};

/// Those of the router and the shared expert are sums over all ranks.
template <class Real>
struct MoeGradients {
  Matrices<Real> tokens;
  Matrix<Real> router;
  Matrices<Real> up;
  Matrices<Real> down;
  Matrix<Real> shared_up;
  Matrix<Real> shared_down;
  Matrix<Real> router_bias;
  Matrices<Real> up_bias;
  Matrices<Real> down_bias;
  Matrix<Real> shared_gate;

  /// By the name of a member other than `tokens`, with the ranks' experts one after another.
  std::vector<Real> of(std::string_view name) const;
};

template <class Real>
struct MoeResult {
  Differentiable<Matrices<Real>, MoeGradients<Real>> output;
  Routing routing;
  std::vector<Real> balance_losses;
};

/// [tokens, E]
template <class Real>
Differentiable<Matrix<Real>, MatmulGradients<Real>> router_logits(const MoeLayer& layer,
                                                                  const Matrix<Real>& tokens);

/// Is shown each term of a token's sum. The shared expert's slot is -1.
template <class Real>
using TermObserver = std::function<void(const Slot& slot, std::span<const Real> term)>;

/// Each expert's rank weights its results, and adds up those that share a received row. Throws
/// InputError if the shapes do not fit together, or if the gate or the layout refuses.
template <class Real>
MoeResult<Real> run_layer(const MoeLayer& layer, const Matrices<Real>& tokens,
                          const TermObserver<Real>& observe = {});

}  // namespace tokenyard::reference
