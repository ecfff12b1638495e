// Built on the project's own exp, so that they give the same bits everywhere.
#pragma once

#include "core/portable_math.h"

namespace tokenyard::reference {

template <class Real>
Real exponential(Real x) {
  return static_cast<Real>(portable_exp(x));
}

template <class Real>
Real sigmoid(Real x) {
  return 1 / (1 + exponential(-x));
}

}  // namespace tokenyard::reference
