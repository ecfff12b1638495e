// The tensors of test cases.
#pragma once

#include "core/random.h"
#include "core/tensor.h"
#include "oracle/test_case.h"
#include "reference/contracts/expected.h"

namespace tokenyard::oracle {

/// Of any floating-point type, or U8. A row is a step along every axis but the last.
Tensor make_values(Values values, DType dtype, const Shape& shape, Index rank, Random random);

}  // namespace tokenyard::oracle
