#pragma once

#include <algorithm>
#include <utility>

#include "core/view.h"

namespace tokenyard {

/// Owns what a view looks at. A new tensor has all bits zero.
class Tensor {
 public:
  Tensor() : Tensor(DType::f32, {0}) {}
  Tensor(DType dtype, Shape shape)
      : dtype_(dtype), shape_(std::move(shape)), bytes_(byte_size(dtype_, shape_)) {}
  explicit Tensor(const ConstView& source) : Tensor(source.dtype, source.shape) {
    std::ranges::copy(source.bytes(), bytes_.begin());
  }

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  View view() { return {bytes_.data(), dtype_, shape_}; }
  ConstView view() const { return {bytes_.data(), dtype_, shape_}; }

  bool operator==(const Tensor&) const = default;

 private:
  DType dtype_;
  Shape shape_;
  std::vector<std::byte> bytes_;
};

}  // namespace tokenyard
