// The tensors of test cases.
#pragma once

#include <cstdint>
#include <vector>

#include "core/random.h"
#include "core/tensor.h"

namespace tokenyard {

template <class T>
Tensor matrix_of(const std::vector<T>& values, DType dtype, Index columns) {
  return Tensor(
      {std::as_bytes(std::span(values)).data(), dtype, {std::ssize(values) / columns, columns}});
}

/// Has a value that no output is likely to, so that one which a backend leaves alone is caught.
Tensor poisoned(DType dtype, Shape shape);

enum class Values : std::uint8_t {
  activations,  ///< Bell-shaped around 0.
  edges,  ///< Any bit pattern, with many zeros of both signs, subnormals, infinities and NaNs.
};

/// In BF16.
Tensor random_rows(Values values, Index rows, Index columns, Random random);

/// Stands in for a rank's experts: scales each column of the BF16 rows by a factor of its own. In
/// every other column that may be +-2^24, which cancels between ranks and shows the order of a sum.
Tensor scale_columns(const ConstView& rows, Random random);

}  // namespace tokenyard
