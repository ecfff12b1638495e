#include "reference/experts/activation.h"

#include <cmath>

#include "reference/arithmetic/activation.h"

namespace tokenyard::reference {
namespace {

using Kind = Activation::Kind;

struct Clamp {
  double low;
  double high;

  template <class Real>
  Real operator()(Real x) const {
    return static_cast<Real>(std::clamp<double>(x, low, high));
  }
  Bounded operator()(Bounded x) const {
    const bool is_cut = x.value - x.spread() > high || x.value + x.spread() < low;
    return {(*this)(x.value), x.radius, is_cut ? 0 : x.noise};
  }

  /// At a limit itself the gradient passes.
  template <class Real>
  Real backward(Real gradient, Real x) const {
    return x < low || x > high ? 0 : gradient;
  }
  Bounded backward(Bounded gradient, Bounded x) const {
    if (!std::isfinite(x.value)) return {0, INFINITY};
    const bool passes = x.value >= low && x.value <= high;
    const double to_limit = std::min(std::fabs(x.value - low), std::fabs(x.value - high));
    if (x.radius == 0 || to_limit > x.spread()) return passes ? gradient : Bounded{};
    return {passes ? gradient.value : 0, gradient.radius + std::fabs(gradient.value),
            gradient.noise + gradient.value * gradient.value / 4};
  }
};

/// The function f. SiLU and GELU's tanh form are both x sigmoid(z(x)).
struct Curve {
  Kind kind;
  float alpha;
  DType between;

  /// z, and x times its slope.
  template <class Real>
  std::pair<Real, Real> argument(Real x) const {
    if (kind == Kind::silu) return {alpha * x, alpha * x};
    const auto linear = static_cast<Real>(1.5957691216057308) * x;
    const auto cubic = static_cast<Real>(0.044715) * linear * x * x;
    return {linear + cubic, linear + 3 * cubic};
  }

  template <class Real>
  Real operator()(Real x) const {
    return kind == Kind::relu2 ? x * std::max(x, Real{0}) : x * sigmoid(argument(x).first);
  }
  template <class Real>
  Real backward(Real gradient, Real x) const {
    if (kind == Kind::relu2) return gradient * 2 * std::max(x, Real{0});
    const auto [z, growth] = argument(x);
    const Real share = sigmoid(z);
    return gradient * share * (1 + growth * (1 - share));
  }

  /// The most that the second derivative is.
  double curvature() const {
    return kind == Kind::silu ? 0.5 * alpha : kind == Kind::relu2 ? 2 : 0.8;
  }
  /// As a share. Libraries' exponentials differ, by more for a larger argument. With an alpha, the
  /// argument and the sigmoid may each be rounded.
  double own_error(double x) const {
    const double z = argument(x).first;
    return 0x1p-20 * (1 + std::fabs(z)) +
           (alpha == 1 ? 0 : unit_roundoff(between) * (1 + std::max(-z, 0.5)));
  }

  /// Below -87 FP32's exponential overflows, and the result is flushed; 1 + tanh cancels long
  /// before.
  Bounded operator()(Bounded x) const {
    const double value = (*this)(x.value);
    const double flushed = kind == Kind::gelu_tanh              ? 0x1p-22 * std::fabs(x.value)
                           : alpha * (x.value - x.radius) < -87 ? 0x1p-118
                                                                : 0;
    const double own = own_error(x.value) * std::fabs(value) + flushed;
    const auto slope = [&](double within) {
      const double most = std::fabs(backward(1.0, x.value)) + curvature() * within;
      return kind == Kind::relu2 ? most : std::min(most, 1.13);
    };
    return {value, slope(x.radius) * x.radius + own,
            std::pow(slope(x.spread()), 2) * x.noise + own * own};
  }
  Bounded backward(Bounded gradient, Bounded x) const {
    const double own = alpha == 1 ? own_error(x.value)
                                  : 2 * own_error(0) * (1 + std::min(std::fabs(x.value), 4.0)) +
                                        0x1p-20 * std::fabs(x.value);
    return gradient * Bounded{backward(1.0, x.value), curvature() * x.radius + own,
                              curvature() * curvature() * x.noise + own * own};
  }
};

}  // namespace

template <class T>
Differentiable<Matrix<T>> activate(Matrix<T> rows, const Activation& activation, DType dtype,
                                   DType between) {
  const Clamp none{-INFINITY, INFINITY};
  const Clamp above{-INFINITY, activation.limit};
  const Clamp before = activation.limits_result ? none : above;
  const Clamp after = activation.limits_result ? above : none;
  const Clamp clamp_up{-activation.limit, activation.limit};
  const Curve curve{activation.kind, activation.alpha, between};
  const bool gated = activation.gated;
  const auto factor = [=, offset = activation.up_offset](T up) {
    return offset == 0 ? clamp_up(up) : narrow(between, clamp_up(up) + T{offset});
  };
  const Index width = gated ? rows.columns / 2 : rows.columns;
  Matrix<T> gates{rows.rows, width};
  Matrix<T> result{rows.rows, width};
  for (Index cell = 0; cell < std::ssize(result.values); ++cell) {
    const std::span<const T> row = rows.row(cell / width);
    const T gate = gates.values[cell] = narrow(between, curve(before(row[cell % width])));
    result.values[cell] =
        narrow(dtype, gated ? after(gate) * factor(row[width + cell % width]) : after(gate));
  }
  auto backward = [=, rows = std::move(rows), gates = std::move(gates)](const Matrix<T>& gradient) {
    Matrix<T> spread{rows.rows, rows.columns};
    for (Index cell = 0; cell < std::ssize(gradient.values); ++cell) {
      const Index row = cell / width;
      const Index i = cell % width;
      T to_curve = gradient(row, i);
      if (gated) {
        const T up = rows(row, width + i);
        spread(row, width + i) =
            clamp_up.backward(narrow(dtype, to_curve * after(gates(row, i))), up);
        to_curve = narrow(between, to_curve * factor(up));
      }
      to_curve = after.backward(to_curve, gates(row, i));
      spread(row, i) = before.backward(
          narrow(dtype, curve.backward(to_curve, before(rows(row, i)))), rows(row, i));
    }
    return spread;
  };
  return {std::move(result), std::move(backward)};
}

template Differentiable<Matrix<float>> activate(Matrix<float>, const Activation&, DType, DType);
template Differentiable<Matrix<double>> activate(Matrix<double>, const Activation&, DType, DType);
template Differentiable<Matrix<Bounded>> activate(Matrix<Bounded>, const Activation&, DType, DType);

}  // namespace tokenyard::reference
