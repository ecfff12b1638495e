// What stands between an expert's two matrices.
#pragma once

#include <limits>

#include "reference/arithmetic/differentiable.h"

namespace tokenyard::reference {

/// f(gate) x (up + `up_offset`), or without a gate f(up).
struct Activation {
  enum class Kind : std::uint8_t { silu, gelu_tanh, relu2 };

  /// The gate is clamped from above, and the other half on both sides.
  float limit = std::numeric_limits<float>::infinity();
  Kind kind = Kind::silu;
  bool gated = true;
  float alpha = 1;  ///< SiLU is x sigmoid(alpha x).
  float up_offset = 0;
  bool limits_result = false;  ///< f(gate) is clamped, in place of the gate.
};

/// A gated row has the gate's half first. What a fused kernel would keep in FP32 is rounded to
/// `between`, and the result to `dtype`.
template <class T>
Differentiable<Matrix<T>> activate(Matrix<T> rows, const Activation& activation, DType dtype,
                                   DType between);

}  // namespace tokenyard::reference
